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

/* How a tile's numbers lie: as a run of pairs for each element, or as a row of zipped elements for each lane. */
typedef struct span {
    ptrdiff_t pitch; /* between runs or rows */
    ptrdiff_t last;  /* where a zipped run's last pair starts: it steps back rather than overrun the lanes */
    bool zipped;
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
    int lines; /* for each butterfly, or each chunk of a row that is gathered */
    ptrdiff_t offset;
    ptrdiff_t run_bytes;
    ptrdiff_t pitch;
    bool soon; /* they are needed so soon that the first cache level can hold them until then */
} hint;

enum { CACHE_LINE_BYTES = 64 };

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
    ptrdiff_t run_bytes; /* of the pairs that hold those */
    const char *table;
    bool factored; /* multiply by the frame's factors too */

    /* Butterflies. An inverse one is a forward one that is stored backwards. */
    ptrdiff_t in_leg;    /* between the inputs of one */
    ptrdiff_t out_first; /* from output 0 to output 1 */
    ptrdiff_t out_leg;
    const int32_t *order; /* with twiddles: where each group's inputs lie */
    const struct stage *stage;
    hint hint;

    /* Tangles. */
    bool from_real; /* bins 0 to `elements` come out; otherwise they go in */
    double weight;
};

static inline void run_moves(const move *m, const move *end, const frame *f)
{
    for (; m < end; m++)
        m->run(m, f->slot[m->from], f->slot[m->to], f);
}

/* Bits of an index into `codelet.variants`. Only a first stage reads zipped pairs, and it has no twiddles. */
enum { ZIPPED_OUT = 1, ZIPPED_IN = 2, TWIDDLED = 4, BUTTERFLY_VARIANTS = 6 };

typedef struct codelet {
    int radix;
    int operations;
    move_kernel *variants[BUTTERFLY_VARIANTS];
} codelet;

/* Outputs of a prime that are summed at once: more reuse each load, fewer leave less of the last block idle. */
enum { ODD_BLOCK = 4 };

/* Rows of complex numbers whose two parts may lie anywhere, and a zipped copy of them in scratch. */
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
    brim_input type;
    double zero;
    int parts;          /* 2; 1 where there is no imaginary part to read; 0 for padding */
    double weight[2];   /* for each part */
    const char *window; /* NULL, or a weight for each part of each number */
    ptrdiff_t window_stride;
    ptrdiff_t window_pitch;
} intake;

/* What is stored of a complex number on its way out. */
typedef enum yield { YIELD_BOTH, YIELD_POWER, YIELD_DECIBELS, YIELD_SUM, YIELD_DIFFERENCE } yield;

typedef struct step_kernels {
    move_kernel *prime;  /* any variant of a radix that has no codelet */
    move_kernel *copy;   /* between runs */
    move_kernel *gather; /* from rows to unzipped runs */
    move_kernel *scatter;

    /* A transposition from unzipped runs, whose lanes and elements each fill a vector: lane j of element k goes to
     * lane k of element j, times a twiddle. For each pair of j, the table has for each pair of k a pair for each of
     * those j. Without factors it starts at the pass's first lane, and otherwise at the tile's. */
    move_kernel *turn;

    /* The step between a real transform and a complex one of `elements` points, in either direction; it may work in
     * place. With a = in[k] and b = conj(in[elements - k]), out[k] is s + t and out[elements - k] is conj(s - t), where
     * s = weight * (a + b) and t = twiddle * (a - b). On unzipped runs, the table has a twiddle for each k from 1. */
    move_kernel *tangle_tile;
    /* The same on a zipped line, whose lanes are at least a vector of k, from 1 more than the first lane. The table has
     * unzipped pairs. The first tile does k = 0 too, and the others multiply the table by the first factor. */
    move_kernel *tangle_line;

    /* To a patch's staging, from it, and (re, im) = (re + b * im, c * im) within it. */
    void (*import)(const patch *p, const intake *how);
    void (*export)(const patch *p, yield what);
    void (*shear)(const patch *p, int b, int c);

    /* On zipped numbers: out[j] = in[j] * factors[j]. */
    void (*multiply)(const char *in, const char *factors, ptrdiff_t factor_stride, char *out, ptrdiff_t count);

    /* `count` elements from `x`, of a call whose own count is ignored. */
    void (*scale)(const brim_scaling *scaling, char *x, ptrdiff_t count);
} step_kernels;

typedef struct kernel_set {
    int lanes;
    int chunk_lanes; /* shuffles stay inside chunks of a vector; loads and stores do what would cross them */
    int real_bytes;
    int registers;
    const codelet *codelets; /* by falling radix, ended by radix 0 */
    const step_kernels *steps;
} kernel_set;

/* Which of a pair's complex numbers an unzipped vector holds in `lane`. */
static inline int number_in_lane(int lane, int lanes, int chunk_lanes)
{
    const int half = chunk_lanes / 2;

    return lane % chunk_lanes / half * (lanes / 2) + lane / chunk_lanes * half + lane % half;
}

/* The first of `count` numbers that pair `index` holds. The last overlaps the one before, so none is partial. */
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
