/* What one instruction set does in one precision. kernels/ implements it once, for every vector width.
 *
 * A vector has `lanes` complex numbers, with their parts side by side as in a caller's array, and each lane belongs to
 * a separate transform. Strides and offsets count bytes. */
#ifndef BRIM_CPU_KERNELS_H
#define BRIM_CPU_KERNELS_H

#include "core/problem.h"
#include "core/roots.h"

#include <stdbool.h>

struct stage;

/* How a tile's numbers lie: as a run of vectors for each element, or as a row of elements for each lane. Where lanes do
 * not fill a run's last vector, it repeats some of the one before it. */
typedef struct span {
    ptrdiff_t pitch; /* between runs or rows */
    ptrdiff_t back;  /* how far that vector steps back to overlap the other; 0 if the run is padded for it */
} span;

typedef enum slot {
    SLOT_FROM, /* a tile's two ends */
    SLOT_TO,
    SLOT_AHEAD, /* its share of a line that a later pass works on */
    SLOT_FIRST, /* the rest are in a thread's scratch: two tiles, */
    SLOT_SECOND,
    SLOT_FACTORS, /* a complex number for each element, */
    SLOT_PRIMES,  /* and room for the butterflies of primes */
    SLOT_COUNT
} slot;

/* Runs of memory that a stage prefetches a little at a time, so that waiting for memory overlaps with arithmetic. */
typedef struct hint {
    slot slot;
    int strokes; /* at each of the kernel's stops */
    ptrdiff_t offset;
    ptrdiff_t run_bytes;
    ptrdiff_t pitch;
    ptrdiff_t runs;
    bool soon; /* they are needed so soon that the first cache level can hold them until then */
} hint;

/* A stroke prefetches two lines. A long burst of strokes would stall a butterfly, so it stops for a few each time that
 * it has worked through `STOP_BYTES`, and likewise while it turns. A gather stops for each chunk of its rows. */
enum { CACHE_LINE_BYTES = 64, STROKE_BYTES = 2 * CACHE_LINE_BYTES, STOP_BYTES = 512 };

static inline int butterfly_stops(ptrdiff_t radix, ptrdiff_t vector_bytes)
{
    return (int)((radix * vector_bytes + STOP_BYTES - 1) / STOP_BYTES);
}

/* All that differs from one tile of a pass to the next. */
typedef struct frame {
    char *slot[SLOT_COUNT];
    ptrdiff_t first_lane;
} frame;

typedef struct move move;
typedef void move_kernel(const move *m, const char *from, char *to, const frame *f);

/* One kernel's work on a tile, with everything that can be known before the tile's address is. */
struct move {
    move_kernel *run;
    slot from;
    slot to;
    span in;
    span out;
    ptrdiff_t elements; /* or groups of butterflies, each with its own twiddles and a pitch from the next */
    ptrdiff_t lanes;
    ptrdiff_t run_bytes; /* of the vectors that hold those */
    const char *table;
    bool factored; /* multiply by the frame's factors too */

    /* Butterflies. */
    int sign;
    ptrdiff_t in_leg;       /* between the inputs of one */
    ptrdiff_t out_leg;      /* between its outputs, or the runs that they are turned into */
    ptrdiff_t ragged_bytes; /* a vector's, if a run's last one steps back */
    ptrdiff_t in_overlap;   /* the lanes that it repeats */
    const int32_t *order;   /* with twiddles: where each group's inputs lie */
    const struct stage *stage;
    hint hint;

    /* Tangles. */
    ptrdiff_t half; /* the complex transform's length */
    bool from_real; /* bins 0 to `half` come out; otherwise they go in */
    double weight;
};

static inline void run_moves(const move *m, const move *end, const frame *f)
{
    for (; m < end; m++)
        m->run(m, f->slot[m->from], f->slot[m->to], f);
}

/* A first stage is plain, and the others start with twiddles. A lone one may end with the work of `turn`, whose
 * table may be spread: each vector of it is then a `factor`. */
typedef enum butterfly_variant { PLAIN, TWIDDLED, TURNING, TURNING_SPREAD, BUTTERFLY_VARIANTS } butterfly_variant;

typedef struct codelet {
    int radix;
    int operations;
    move_kernel *variants[BUTTERFLY_VARIANTS]; /* NULL for those that the radix does not suit */
} codelet;

/* Larger radices have only the plain variant and the turning one. */
enum { MAX_CODELETS = 32, LARGEST_COMMON_RADIX = 32 };

/* Outputs of a prime that are summed at once: more reuse each load, fewer leave less of the last block idle. */
enum { ODD_BLOCK = 4 };

/* Rows of complex numbers whose two parts may lie anywhere, and a packed copy of them in scratch. */
typedef struct patch {
    char *data;
    ptrdiff_t stride;    /* along a row */
    ptrdiff_t pitch;     /* between rows */
    ptrdiff_t imaginary; /* from the real part */
    ptrdiff_t count;
    ptrdiff_t rows;
    char *staging;
    ptrdiff_t staging_pitch;
} patch;

/* How numbers are converted on their way in: (x - zero) * weight * window. */
typedef struct intake {
    scalar_type type;
    double zero;
    int parts;          /* 2; 1 where there is no imaginary part to read; 0 for padding */
    double weight[2];   /* for each part */
    const char *window; /* NULL, or a weight for each part of each number */
    ptrdiff_t window_stride;
    ptrdiff_t window_pitch;
} intake;

/* What is stored of a complex number on its way out. */
typedef enum yield { YIELD_BOTH, YIELD_POWER, YIELD_DECIBELS, YIELD_SUM, YIELD_DIFFERENCE } yield;

/* A factor of mantissa * 2^exponent, which may lie far outside the range of the kernels' precision. */
typedef struct wide_factor {
    double mantissa;
    int exponent;
} wide_factor;

/* `count` elements from `x`, which may be only a part of the call's. */
typedef void scale_kernel(const brim_scaling *scaling, char *x, ptrdiff_t count);

typedef struct step_kernels {
    move_kernel *prime;  /* plain or twiddled, for a radix that has no codelet */
    move_kernel *copy;   /* between runs */
    move_kernel *gather; /* from rows to padded runs */
    move_kernel *scatter;

    /* A transposition from padded runs, whose lanes and elements each fill a vector: lane j of element k goes to
     * lane k of element j, times a twiddle. For each vector of j, the table has a vector for each k. Without factors it
     * starts at the pass's first lane, and otherwise at the tile's. */
    move_kernel *turn;

    /* The step between a real transform and a complex one of `half` points, in either direction; it may work in
     * place. With a = in[k] and b = conj(in[half - k]), out[k] is s + t and out[half - k] is conj(s - t), where
     * s = weight * (a + b) and t = twiddle * (a - b). On padded runs, the table has a twiddle for each k from 1. */
    move_kernel *tangle_tile;
    /* The same on each element, which is a line whose lanes are at least a vector of k, from 1 more than the first
     * lane. The table has a run. The first tile does k = 0 too, and the others multiply the table by the first factor.
     */
    move_kernel *tangle_line;

    /* To a patch's staging, from it, and (re, im) = (a * re + b * im, c * im) within it. Decibels are those of the
     * power times `gain`. */
    void (*import)(const patch *p, const intake *how);
    void (*export)(const patch *p, yield what, wide_factor gain);
    void (*shear)(const patch *p, double a, double b, double c);

    /* On packed numbers: out[j] = in[j] * factors[j]. */
    void (*multiply)(const char *in, const char *factors, ptrdiff_t factor_stride, char *out, ptrdiff_t count);

    scale_kernel *scale;
} step_kernels;

typedef struct kernel_set {
    int lanes;
    int chunk_lanes; /* shuffles stay inside chunks of a vector; loads and stores do what would cross them */
    int real_bytes;
    int registers;
    const codelet *codelets; /* by falling radix, ended by radix 0 */
    const step_kernels *steps;
} kernel_set;

/* The first of `count` numbers that vector `index` holds. The last overlaps the one before, so none is partial. */
static inline ptrdiff_t vector_start(ptrdiff_t index, ptrdiff_t count, int lanes)
{
    const ptrdiff_t last = count > lanes ? count - lanes : 0;

    return index * lanes < last ? index * lanes : last;
}

static inline ptrdiff_t complex_bytes(const kernel_set *kernels)
{
    return 2 * (ptrdiff_t)kernels->real_bytes;
}

/* How many vectors hold `count` numbers. */
static inline ptrdiff_t vectors_for(const kernel_set *kernels, ptrdiff_t count)
{
    return (count + kernels->lanes - 1) >> __builtin_ctz((unsigned)kernels->lanes);
}

static inline ptrdiff_t vector_bytes(const kernel_set *kernels)
{
    return complex_bytes(kernels) * kernels->lanes;
}

#endif
