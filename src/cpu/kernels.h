/* What one instruction set does in one precision. kernels/ implements it once, for every vector width.
 *
 * Each lane of a vector belongs to a separate transform. A *pair* is `lanes` complex numbers in two vectors: zipped
 * (real and imaginary parts alternate, as in a caller's array) or unzipped (a vector of each, in the lane order that
 * is cheapest to unzip into). Strides and offsets count bytes. */
#ifndef BRIM_CPU_KERNELS_H
#define BRIM_CPU_KERNELS_H

#include "brimstone.h"
#include "core/roots.h"

#include <stdbool.h>

struct stage;

/* A run of pairs for each element of a transform. */
typedef struct span {
    char *data;
    ptrdiff_t pitch; /* between elements */
    ptrdiff_t last;  /* where a zipped run's last pair starts: it steps back rather than overrun the lanes */
    ptrdiff_t ahead; /* from here to what is worth prefetching */
    bool zipped;
} span;

/* A run of zipped elements for each lane. */
typedef struct rows {
    char *data;
    ptrdiff_t pitch; /* between lanes */
    ptrdiff_t count;
} rows;

/* The butterflies of one stage: `groups` sets of twiddles, each used on a run of `pairs`. */
typedef struct butterflies {
    const struct stage *stage;
    ptrdiff_t groups;
    ptrdiff_t pairs;
    span in;             /* its pitch leads from group to group */
    span out;            /* likewise */
    ptrdiff_t in_leg;    /* between the inputs of one butterfly */
    ptrdiff_t out_first; /* from output 0 to output 1; an inverse butterfly is a forward one stored backwards */
    ptrdiff_t out_leg;
    char *scratch;
} butterflies;

typedef void butterfly_kernel(const butterflies *b);

/* Bits of an index into `codelet.variants`. Only a first stage reads zipped pairs, and it has no twiddles. */
enum { ZIPPED_OUT = 1, ZIPPED_IN = 2, TWIDDLED = 4, BUTTERFLY_VARIANTS = 6 };

typedef struct codelet {
    int radix;
    int operations;
    butterfly_kernel *variants[BUTTERFLY_VARIANTS];
} codelet;

/* Outputs that the kernel for odd primes sums at once: more reuse each load, fewer leave less of the last block idle.
 */
enum { ODD_BLOCK = 4 };

/* A transposition with twiddles: lane j of element k goes to element j, lane k, times table[j][k] * factors[k]. */
typedef struct turn {
    span from;
    span to;
    ptrdiff_t lanes;     /* of `from`; this and `elements` fill a vector at least */
    ptrdiff_t elements;  /* of `from` */
    const char *table;   /* a run of unzipped pairs for each j */
    const char *factors; /* NULL, or zipped */
} turn;

/* The step between a real transform and a complex one of half its length, in either direction. With a = in[k] and
 * b = conj(in[half - k]), out[k] is s + t and out[half - k] is conj(s - t), where s = weight * (a + b) and
 * t = twiddle(k) * (a - b). `out` may be `in`. */
typedef struct tangle {
    const char *in;
    char *out;
    ptrdiff_t half;
    bool from_real; /* bins 0 to `half` come out; otherwise they go in */
    double weight;
    const char *twiddles;
} tangle;

/* Complex numbers whose two parts may lie anywhere. */
typedef struct strand {
    char *data;
    ptrdiff_t stride;
    ptrdiff_t imaginary; /* from the real part */
    ptrdiff_t count;
} strand;

/* How numbers are converted on their way in: (x - zero) * weight * window. */
typedef struct intake {
    brim_input type;
    double zero;
    int parts;          /* 2; 1 where there is no imaginary part to read; 0 for padding */
    double weight[2];   /* for each part */
    const char *window; /* NULL, or a weight for each part of each number */
    ptrdiff_t window_stride;
} intake;

/* What is stored of a complex number on its way out. */
typedef enum yield { YIELD_BOTH, YIELD_POWER, YIELD_DECIBELS, YIELD_SUM, YIELD_DIFFERENCE } yield;

typedef struct step_kernels {
    /* Between layouts, for `elements` elements of a tile. `factors` is NULL, or a complex number for each element. */
    void (*copy)(const span *from, const span *to, ptrdiff_t elements, ptrdiff_t pairs, const char *factors);
    void (*gather)(const rows *from, const span *to, ptrdiff_t elements);
    void (*scatter)(const span *from, const rows *to, ptrdiff_t elements);
    void (*turn)(const turn *t);

    /* In place on a tile, whose elements are `pairs` long; `twiddles` has a complex number for each k from 1. */
    void (*tangle_tile)(const tangle *t, ptrdiff_t pairs);
    /* On a zipped line, for `count` values of k from `first`, at least a vector of them. `twiddles` has unzipped pairs
     * for them, which are multiplied by `factor` unless `first` is 1. That call does k = 0 too. */
    void (*tangle_line)(const tangle *t, ptrdiff_t first, ptrdiff_t count, complex_double factor);

    /* Between a strand and packed complex numbers. */
    void (*import)(const strand *from, const intake *how, char *to);
    void (*export)(const char *from, yield what, const strand *to);

    /* On packed complex numbers: out[j] = in[j] * factors[j], and (re, im) = (re + b * im, c * im). */
    void (*multiply)(const char *in, const char *factors, ptrdiff_t factor_stride, char *out, ptrdiff_t count);
    void (*shear)(char *numbers, ptrdiff_t count, int b, int c);

    butterfly_kernel *prime; /* any variant of a radix that has no codelet */

    /* `count` elements from `x`, of a call whose own count is ignored. */
    void (*scale)(const brim_scaling *scaling, char *x, ptrdiff_t count);
} step_kernels;

typedef struct kernel_set {
    int lanes;
    int real_bytes;
    int registers;
    const codelet *codelets; /* by falling radix, ended by radix 0 */
    const step_kernels *steps;
} kernel_set;

/* Shuffles stay inside chunks of this size, where they are cheap on every instruction set. */
enum { CHUNK_BYTES = 16 };

/* Which of a pair's complex numbers an unzipped vector holds in `lane`. */
static inline int number_in_lane(int lane, int lanes, int real_bytes)
{
    const int chunk = CHUNK_BYTES / real_bytes;
    const int half = chunk / 2;

    return lane % chunk / half * (lanes / 2) + lane / chunk * half + lane % half;
}

/* The first of `count` numbers that pair `index` holds. The last pair overlaps the one before it, so none is partial.
 */
static inline ptrdiff_t pair_start(ptrdiff_t index, ptrdiff_t count, int lanes)
{
    const ptrdiff_t last = count > lanes ? count - lanes : 0;

    return index * lanes < last ? index * lanes : last;
}

static inline ptrdiff_t complex_bytes(const kernel_set *kernels)
{
    return 2 * (ptrdiff_t)kernels->real_bytes;
}

/* How many pairs hold `count` numbers. */
static inline ptrdiff_t pairs_for(const kernel_set *kernels, ptrdiff_t count)
{
    return (count + kernels->lanes - 1) >> __builtin_ctz((unsigned)kernels->lanes);
}

static inline ptrdiff_t pair_bytes(const kernel_set *kernels)
{
    return complex_bytes(kernels) * kernels->lanes;
}

#endif
