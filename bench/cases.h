/* What to measure: problem strings, and scaling cases such as "sscal 4096". */
#ifndef BENCH_CASES_H
#define BENCH_CASES_H

#include "numbers.h"

#include <brimstone.h>
#include <stdbool.h>

typedef struct bench_case {
    char name[128];
    bool is_scaling;
    brim_fft fft;
    brim_scaling scaling;
    number_type numbers; /* of both arrays */
    bool in_place;
    size_t in_bytes;
    size_t out_bytes;
} bench_case;

typedef struct case_list {
    bench_case *cases;
    int count;
} case_list;

/* Each of these ends the program on a bad case. `in_double` makes the case double precision, whatever it says. */
void cases_add(case_list *list, const char *text, bool in_double);

/* One case a line, up to the first tab. Blank lines and those that start with # are skipped. */
void cases_add_file(case_list *list, const char *path, bool in_double);

/* A random number below `choices`. */
int64_t draw_below(uint64_t *state, int64_t choices);

/* Within a factor of two of 2^bits. Of eight, three are powers of two, four are smooth and one is arbitrary. */
int64_t draw_length(uint64_t *state, int bits);

/* Shapes of every kind, rank 1 to 3, mostly smooth, with a batch that brings each to about `points` points. */
void cases_add_random(case_list *list, int count, uint64_t seed, int64_t points, bool in_double);

static inline bool is_narrow(const bench_case *c)
{
    return number_size(c->numbers) < sizeof(float);
}

/* Whether the case is a transform in a direction that the peers have: none has inverse R2C or forward C2R. */
static inline bool is_usual_transform(const bench_case *c)
{
    return !c->is_scaling &&
           (c->fft.kind == BRIM_C2C || (c->fft.kind == BRIM_C2R) == (c->fft.direction == BRIM_INVERSE));
}

/* Elements from one packed row (the last axis) to the next, in the input or the output of `fft`. */
static inline int64_t row_pitch(const brim_fft *fft, bool output)
{
    const int64_t n = fft->n[fft->rank - 1];
    if (fft->kind == BRIM_C2C || fft->kind == BRIM_R2R)
        return n;
    if (output == (fft->kind == BRIM_R2C))
        return n / 2 + 1;
    return fft->flags & BRIM_IN_PLACE ? 2 * (n / 2 + 1) : n;
}

/* Elements from one index of `axis` to the next. */
static inline int64_t axis_stride(const brim_fft *fft, int axis, bool output)
{
    int64_t stride = 1;
    for (int inner = axis + 1; inner < fft->rank; inner++)
        stride *= inner == fft->rank - 1 ? row_pitch(fft, output) : fft->n[inner];
    return stride;
}

/* Elements from one batch item to the next. */
static inline int64_t item_pitch(const brim_fft *fft, bool output)
{
    return axis_stride(fft, -1, output);
}

#endif
