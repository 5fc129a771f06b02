/* What the planner believes about a processor: the cycles that each kind of work takes for a vector, and the sizes at
 * which it changes its ways. The cycles need only rank the choices. Those that do not depend on the width of a vector
 * are beside the code that uses them. */
#ifndef BRIM_CPU_PLAN_COSTS_H
#define BRIM_CPU_PLAN_COSTS_H

#include "cpu/kernels/kernels.h"

#include <math.h>

enum {
    /* Sizes that data must stay under to be in each level of a typical core's cache. */
    FIRST_CACHE_BYTES = 24 << 10,
    SECOND_CACHE_BYTES = 384 << 10,
    SHARED_CACHE_BYTES = 4 << 20,
    /* A line up to this size can be prefetched into the first level without crowding out the one before it. */
    SOON_LINE_BYTES = FIRST_CACHE_BYTES / 3,
    /* Up to this size, two lines in and two lines out fit the second. */
    SHORT_LINE_BYTES = 128 << 10,
    /* Very short lines go through each pass this many bytes at a time: more spares calls, and fewer stay nearer. */
    LINE_GROUP_BYTES = 4 << 10,
    /* Transposing twiddles are kept with each part doubled if they then fit in this, which saves two loads a vector. */
    SPREAD_TABLE_BYTES = 8 << 10,
};

typedef struct costs {
    /* A stage. */
    double operation;     /* one arithmetic instruction */
    double stage;         /* its load and its store */
    double butterfly;     /* the loop around one, for all of its vectors together */
    double spill;         /* each time that a butterfly's values fill the registers over again */
    double twiddle;       /* after the first stage */
    double crowded_load;  /* where its inputs outnumber the first cache level's ways, for each register's worth */
    double crowded_store; /* likewise */
    double copy;          /* through scratch, to spare it that */

    /* Transposing. */
    double transpose;          /* between rows and runs */
    double twiddled_transpose; /* with twiddles from a whole table */
    double fused_transpose;    /* the same at the end of a butterfly */

    /* A pass. */
    double second_cache;  /* each stage of a tile that has outgrown the first cache level */
    double far;           /* through main memory, in long runs */
    double far_tile;      /* each doubling of such a tile beyond `far_tile_bytes` */
    double far_run;       /* each halving of its runs */
    double far_transpose; /* each doubling of what a transposition writes, beyond the first cache level */
    double far_rows;      /* the hardware prefetches many interleaved rows less well than one */

    int ways;                 /* of a set of the first cache level, less those that other data takes */
    int near_tile_bytes;      /* such a tile stays in that level, along with its source and its destination */
    int far_tile_bytes;       /* and such a one leaves the second level room for the next */
    int near_line_bytes;      /* beyond this, a line's own passes go through distant memory */
    int whole_table_bytes;    /* up to this, a transposition has a twiddle for every number, saving a product */
    int resident_line_bytes;  /* up to this, a line lies in its destination between passes, crowded or not */
    int unhinted_bytes;       /* prefetching costs time in arrays up to this size, where the hardware keeps up */
    int unhinted_short_bytes; /* the same for lines up to SOON_LINE_BYTES */
} costs;

const costs *costs_of(const kernel_set *kernels);

/* Unlike fmin(), this needs no call. */
static inline double lesser(double a, double b)
{
    return a < b ? a : b;
}

/* How often `small` must double to reach `large`. */
static inline double doublings(int64_t small, int64_t large)
{
    return small < large ? log2((double)large / (double)small) : 0;
}

#endif
