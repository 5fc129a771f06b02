/* What a program does around a bare transform when it has no fused steps: plain loops over packed arrays. */
#ifndef BENCH_STEPS_STAGES_H
#define BENCH_STEPS_STAGES_H

#include <brimstone.h>
#include <stdbool.h>

/* The batch, and then the axes. */
typedef struct array {
    brim_precision precision;
    bool complex;
    int rank;
    int64_t shape[BRIM_MAX_RANK + 1];
    char *data;
} array;

/* The input or the output of a packed transform, without its data. */
array array_of(const brim_fft *fft, bool output);

/* Gives an array data, which is random. */
array allocated(array a);
void array_free(array *a);

size_t element_bytes(const array *a);
size_t array_bytes(const array *a);
double scalar_at(const array *a, size_t i);

/* The relative L2 distance. */
double difference(const array *a, const array *b);

/* `by` has the same rank, and broadcasts along dimensions of length 1. The product may be `from` itself. */
void multiply(const array *from, const array *by, const array *to);

/* fftshift, or with `back` ifftshift, along the first `axes` axes. */
void shift(const array *from, int axes, bool back, const array *to);

void take_power(const array *from, const array *to);

/* Between halved spectra of two sizes: copies the frequencies below the smaller Nyquist bin, and clears the rest. */
void copy_modes(const array *from, const array *to);

#endif
