/* What one instruction set does in one precision. This folder implements it once, for every vector width.
 *
 * A vector has `lanes` complex numbers, with their parts side by side as in a caller's array, and each lane belongs to
 * a separate transform. A tile is a few vectors' worth of short transforms. Strides and offsets count bytes. */
#ifndef BRIM_CPU_KERNELS_KERNELS_H
#define BRIM_CPU_KERNELS_KERNELS_H

#include "cpu/kernels/tiny_scale.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* How a tile's numbers lie: as a run of vectors for each element, or as a row of elements for each lane. Where lanes do
 * not fill a run's last vector, it repeats some of the one before it. */
typedef struct span {
    ptrdiff_t pitch; /* between runs or rows */
    ptrdiff_t back;  /* how far that vector steps back to overlap the other; 0 if the run is padded for it */
} span;

typedef enum area {
    AREA_FROM, /* a tile's two ends */
    AREA_TO,
    AREA_AHEAD, /* its share of a line that a later pass works on */
    AREA_FIRST, /* the rest are in a thread's scratch: two tiles, */
    AREA_SECOND,
    AREA_TWIDDLES, /* a complex number or a vector for each element, */
    AREA_PRIMES,   /* and room for the butterflies of primes */
    AREA_COUNT
} area;

/* Runs of memory that a stage prefetches a little at a time, so that waiting for memory overlaps with arithmetic. */
typedef struct hint {
    area area;
    int line_pairs; /* prefetched at once */
    ptrdiff_t offset;
    ptrdiff_t run_bytes;
    ptrdiff_t pitch;
    ptrdiff_t runs;
    bool soon;      /* they are needed so soon that the first cache level can hold them until then */
    int more_lines; /* by which its lines lie further ahead than the next, where a kernel does several */
    area end; /* a WHOLE_LINE kernel has no other stage to share with, and prefetches its next lines at this end too */
} hint;

/* A long burst of prefetches would stall a butterfly, so it issues a few for each PREFETCH_INTERVAL_BYTES that it
 * works through, and likewise while it transposes. A gather does so for each chunk of its rows. */
enum { CACHE_LINE_BYTES = 64, LINE_PAIR_BYTES = 2 * CACHE_LINE_BYTES, PREFETCH_INTERVAL_BYTES = 512 };

static inline int prefetch_points(ptrdiff_t radix, ptrdiff_t vector_bytes)
{
    return (int)((radix * vector_bytes + PREFETCH_INTERVAL_BYTES - 1) / PREFETCH_INTERVAL_BYTES);
}

/* All that differs from one tile of a pass to the next. */
typedef struct tile_state {
    char *area[AREA_COUNT];
    ptrdiff_t first_lane;
    const char *multipliers; /* of the tile's results; an earlier kernel of its list points at them */
} tile_state;

/* Indices from below 0 wrap around to the end of an array, so butterflies may treat the upper part of each run
 * otherwise than the lower. See stages.c. */
typedef struct wrapping {
    ptrdiff_t upper_bytes; /* of a run; 0 or less for none */
    ptrdiff_t lane_bytes;  /* how many more for each lane before the tile */
    ptrdiff_t groups;      /* the upper part may also be whole runs, from this one on */
    ptrdiff_t in_wrap;     /* there, this takes the place of the op's, */
    ptrdiff_t out_shift;   /* a lone stage's outputs move by this, */
    ptrdiff_t out_wrap;    /* and the first of them by this more */
    ptrdiff_t by_shift;    /* likewise for their multipliers */
    ptrdiff_t by_wrap;
} wrapping;

typedef struct tile_op tile_op;
typedef void tile_kernel(const tile_op *op, const char *from, char *to, const tile_state *tile);

/* One kernel's work on a tile, with everything that can be known before the tile's address is. */
struct tile_op {
    tile_kernel *run;
    area from;
    area to;
    span in;
    span out;
    ptrdiff_t elements; /* or groups of butterflies, each with its own twiddles and a pitch from the next */
    ptrdiff_t lanes;
    ptrdiff_t run_bytes; /* of the vectors that hold those */
    const char *table;
    bool twiddled; /* multiply each element by its own of the tile's multipliers too */

    /* Butterflies have the sign +1, and take their inputs backwards for the other. */
    int sign;               /* only the kernels of whole lines go by this */
    ptrdiff_t in_stride;    /* between the inputs of one */
    ptrdiff_t in_start;     /* where that stride starts, */
    ptrdiff_t in_wrap;      /* and from there to input 0 of a first stage */
    ptrdiff_t out_stride;   /* between its outputs, or the runs that they are transposed into */
    ptrdiff_t ragged_bytes; /* a vector's, if a run's last one steps back */
    ptrdiff_t in_overlap;   /* the lanes that it repeats */
    const int32_t *order;   /* with twiddles: where each group's inputs lie */
    const struct stage *stage;
    wrapping wrapping;
    hint hint;
    bool stores_cold;       /* a last stage prefetches its outputs, if they are not aligned */
    bool spares_shuffles;   /* a transposition stores each vector in parts */
    ptrdiff_t next_out;     /* if not 0, transpositions, real processing and short rows prefetch this far past stores */
    ptrdiff_t next_in;      /* and short rows past their loads */
    tiny_scale scale;       /* of short rows */
    bool has_adjacent_rows; /* they have no gaps and no prefetches, and fill the lanes */

    /* MULTIPLYING butterflies find the tile's multipliers as they do their outputs, but with these distances. */
    span by;
    ptrdiff_t by_stride;
    ptrdiff_t by_step;  /* along a run: a vector's bytes, or 0 if one vector serves the whole run */
    ptrdiff_t by_ahead; /* if not 0, they lie in order, and each butterfly prefetches those that are this far on */
    bool by_soon;       /* into the first level */
    bool squares;       /* a whole line's kernel stores powers, which it can if its radix has WINDOWING_LINE */

    /* First butterflies that do the load steps have a vector of weights for each input, in order. */
    const char *window;
    ptrdiff_t window_step; /* from one butterfly's to the next, or 0 */

    /* Real pre- and post-processing. */
    ptrdiff_t half; /* the complex transform's length */
    bool from_real; /* bins 0 to `half` come out; otherwise they go in */
    double weight;

    /* Real-to-real kernels repeat their work for each layer, `in_stride` and `out_stride` from the one before. */
    ptrdiff_t layers;

    const struct pass *pass; /* for a transposition of channels */
};

/* How many bytes of each of the tile's runs are in the upper part. */
static inline ptrdiff_t upper_bytes_of(const tile_op *op, const tile_state *tile)
{
    const ptrdiff_t beyond = op->wrapping.upper_bytes + tile->first_lane * op->wrapping.lane_bytes;

    return beyond < op->run_bytes ? beyond : op->run_bytes;
}

static inline void run_ops(const tile_op *op, const tile_op *end, const tile_state *tile)
{
    for (; op < end; op++)
        op->run(op, tile->area[op->from], tile->area[op->to], tile);
}

/* A first stage is plain, and the others start with twiddles. A lone one may end with twiddles and a transposition.
 * Their table may be spread: a vector of real parts, each twice, and then one of imaginary parts. If a line has only
 * one vector of such butterflies, its second factor can follow while it is still in registers. A last stage
 * may multiply its outputs as it stores them.
 *
 * The commonest radices also do the commonest steps, which spares a trip through the cache. */
typedef enum butterfly_variant {
    PLAIN,
    TWIDDLED,
    TRANSPOSING,
    TRANSPOSING_SPREAD,
    WHOLE_LINE,
    MULTIPLYING,
    TWIDDLED_MULTIPLYING,
    WINDOWING, /* TRANSPOSING, of the inputs times a window */
    WINDOWING_LINE,
    CONVERTING, /* the same for inputs of 16-bit integers */
    CONVERTING_LINE,
    SQUARING, /* a last stage that stores the power of its outputs */
    TWIDDLED_SQUARING,
    BUTTERFLY_VARIANTS
} butterfly_variant;

static inline __attribute__((always_inline)) bool starts_with_twiddles(butterfly_variant variant)
{
    return variant == TWIDDLED || variant == TWIDDLED_MULTIPLYING || variant == TWIDDLED_SQUARING;
}

typedef struct codelet {
    int radix;
    int operations;
    tile_kernel *variants[BUTTERFLY_VARIANTS]; /* NULL for those that the radix does not suit */
} codelet;

enum { MAX_CODELETS = 32 };

/* Outputs of a prime that are summed at once: more reuse each load, fewer leave less of the last block idle. */
enum { ODD_BLOCK = 4 };

typedef struct kernel_set {
    int lanes;
    int chunk_lanes; /* shuffles stay inside chunks of a vector; loads and stores do what would cross them */
    int real_bytes;
    int registers;
    const codelet *codelets; /* by falling radix, ended by radix 0 */
    const struct tile_kernels *tile;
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
