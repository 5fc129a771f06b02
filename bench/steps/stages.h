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

typedef void row_product(const void *x, const void *by, void *out, int64_t count);

/* The loops that multiply an array by a factor, worked out once, as a program written for that shape would have them.
 */
typedef struct product {
    row_product *row; /* NULL for no factor */
    int64_t count;
    size_t row_bytes;
    int rank; /* of the loops around a row */
    int64_t shape[BRIM_MAX_RANK];
    size_t factor_pitch[BRIM_MAX_RANK];
    const char *factor;
} product;

/* `by` has the same rank, and broadcasts along dimensions of length 1. */
product product_of(const array *a, const array *by);

/* `to` may be `from`. */
void multiply(const product *p, const char *from, char *to);

/* fftshift, or with `back` ifftshift, along the first `axes` axes. */
void shift(const array *from, int axes, bool back, const array *to);

void take_power(const array *from, bool decibels, const array *to);

/* Random ones, for each scalar of the array. free() them. */
int16_t *new_integers(const array *like);
void convert_integers(const int16_t *from, const array *to);

/* Between halved spectra of two sizes: copies the frequencies below the smaller Nyquist bin, and clears the rest. */
void copy_modes(const array *from, const array *to);

#endif
