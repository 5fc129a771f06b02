/* A transform as plain data: a list of passes, each a nest of loops around the work on one tile. Strides and offsets
 * count bytes. */
#ifndef BRIM_CPU_PLAN_SCHEDULE_H
#define BRIM_CPU_PLAN_SCHEDULE_H

#include "core/integers.h"
#include "core/problem.h"
#include "cpu/isa.h"
#include "cpu/plan/costs.h"
#include "cpu/plan/recipe.h"

/* A long axis is a number with several digits, and each digit's transform is a pass. */
enum { MAX_DIGITS = 6, MAX_LOOPS = 2 * BRIM_MAX_RANK + 3 * MAX_DIGITS + 2, NO_AXIS = -1 };

typedef enum buffer {
    BUFFER_IN,
    BUFFER_OUT,
    BUFFER_ITEM, /* workspace: a batch item between two axes */
    BUFFER_LINE, /* workspace: a line, or a tile's width of them, between two passes of one axis */
    BUFFER_COUNT
} buffer;

typedef enum side { FROM, TO, SIDE_COUNT } side;

typedef struct loop {
    int64_t count;
    ptrdiff_t stride[SIDE_COUNT];
    int axis;                 /* of the problem, whose index the load and store steps may need */
    int64_t step[SIDE_COUNT]; /* how far each turn moves that index */
    int64_t exponent;         /* and the exponent of the twiddles */
    bool follows_batch;       /* a call with a smaller batch changes the count */
    bool over_tiles;          /* it walks the pass's lanes, a tile at a time */
} loop;

/* A real transform of odd length n is a complex one that does not compute what symmetry gives. */
typedef enum symmetry {
    SYMMETRY_NONE,
    SYMMETRY_REAL,   /* loading: there are no imaginary parts */
    SYMMETRY_MIRROR, /* storing: a bin k beyond n/2 is the conjugate of bin n - k */
    /* C2R is R2C of re - im over the whole Hermitian spectrum; of that, re + im is output k and re - im output n - k */
    SYMMETRY_HARTLEY
} symmetry;

typedef enum layout {
    LAYOUT_PADDED, /* the lanes are adjacent, in vectors as a tile holds them */
    LAYOUT_RUNS,   /* the lanes are adjacent complex numbers */
    LAYOUT_ROWS    /* the elements are */
} layout;

/* Where a pass loads or stores. */
typedef struct port {
    buffer buffer;
    ptrdiff_t offset;
    layout layout;
    bool staged; /* the layout is that of a copy in scratch, to or from which the numbers are converted */
    bool steps;  /* that conversion includes the problem's own steps */
    symmetry symmetry;
    int64_t folded; /* if not 0, the line lies as run/fold.c says, and its transformed digits have this product */
    ptrdiff_t mirror_stride; /* along the real axis */
    int64_t mirror_period;   /* bins at its multiples are computed along with their mirror images */
    bool far;                /* the next tile's numbers are worth prefetching */
} port;

typedef enum pass_kind {
    PASS_BUTTERFLIES,
    /* The others run along a line, which takes the place of the lanes. */
    PASS_COPY,
    PASS_TANGLE,
    PASS_CHIRP,   /* multiplies by Bluestein's chirp for `period` points, and pads with zeros beyond `valid` */
    PASS_CONVOLVE /* multiplies by the spectrum that goes with that chirp */
} pass_kind;

/* The step between real and complex, where a pass has it. */
typedef enum tangling { TANGLE_NONE, TANGLE_FROM_REAL, TANGLE_TO_REAL } tangling;

/* A contiguous line that a pass prefetches, each tile its share, because a later one will need it. */
typedef struct lookahead {
    buffer buffer;
    ptrdiff_t offset;
    ptrdiff_t lane_bytes; /* the share for each lane; 0 for no line */
    ptrdiff_t stride[MAX_LOOPS];
} lookahead;

/* The last tile of a pass takes what lanes are left. */
typedef enum tile_kind { ORDINARY_TILE, LAST_TILE, TILE_KINDS } tile_kind;

typedef struct pass {
    pass_kind kind;
    const kernel_set *kernels;
    int sign;
    double scale;
    port port[SIDE_COUNT];
    bool in_place;

    loop elements; /* of one transform */
    loop lanes;
    int64_t tile_vectors; /* the last tile may have one more */
    int64_t loaded;       /* elements; real transforms load or store about half, or one more */
    int64_t stored;
    recipe recipe;
    tangling tangling;

    /* If not 0, element k is stored times the root of this order, to the power of k times the loops' exponent. */
    int64_t period;
    bool turned; /* the lanes add to that exponent, and change places with the elements */
    int64_t valid;
    int64_t digit_lengths[MAX_DIGITS]; /* of its whole line, where that is folded */

    int loop_count;
    int joined;    /* how many of the outermost loops run around the pass before as well */
    int tile_loop; /* which one is over_tiles */
    loop loops[MAX_LOOPS];

    lookahead lookahead;
    double tile_cycles; /* a guess */
    size_t line_bytes;  /* of BUFFER_LINE that its axis uses */

    /* Made with the plan. */
    const stages *stages;
    const struct root_table *roots;
    const char *table[TILE_KINDS];
    bool whole_table; /* it has every lane of a turned pass, not just one tile's */
    const struct route *route[TILE_KINDS];
} pass;

typedef struct schedule {
    pass *passes;
    int pass_count;
    size_t item_bytes;
    /* From a real part to its imaginary one, or from a real number to the next. 0 where only a call can tell. */
    ptrdiff_t imaginary[BUFFER_COUNT];
} schedule;

/* Free `passes` afterwards, even if this fails. */
brim_status schedule_problem(const problem *p, const isa *widest, bool low_memory, schedule *s);

/* The scale usually goes into a table of twiddles. It is a store step where it would take those out of range, and for
 * decibels, whose range is wider than any scaled bin's. */
bool scales_on_storing(const problem *p);

/* The butterflies of a lone stage can turn their outputs while those are still in registers. */
static inline bool turns_in_butterflies(const pass *p)
{
    return p->whole_table && p->recipe.count == 1 && p->recipe.stage[0].codelet && p->stored == p->elements.count;
}

static inline bool has_spread_table(const pass *p)
{
    return turns_in_butterflies(p) && p->recipe.stage[0].codelet->variants[TURNING_SPREAD] &&
           2 * p->period * complex_bytes(p->kernels) <= SPREAD_TABLE_BYTES;
}

/* A partial vector overlaps the one before it, so the two stay in one tile. */
static inline int64_t tile_count(const pass *p, int64_t lanes)
{
    return max64(1, divide_up(lanes / p->kernels->lanes, p->tile_vectors));
}

static inline int64_t tile_lanes(const pass *p)
{
    return p->tile_vectors * p->kernels->lanes;
}

static inline int64_t last_tile_lanes(const pass *p, int64_t lanes)
{
    return lanes - (tile_count(p, lanes) - 1) * tile_lanes(p);
}

/* The most vectors that an element of any tile has. */
static inline int64_t tile_capacity(const pass *p)
{
    const bool ragged = p->lanes.follows_batch || p->lanes.count % p->kernels->lanes != 0;

    return min64(p->tile_vectors + ragged, divide_up(p->lanes.count, p->kernels->lanes));
}

#endif
