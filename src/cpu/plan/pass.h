/* A transform as plain data: a list of passes, each a nest of loops around the work on one tile, which is a few short
 * transforms side by side in the lanes of vectors. Strides and offsets count bytes. */
#ifndef BRIM_CPU_PLAN_PASS_H
#define BRIM_CPU_PLAN_PASS_H

#include "core/integers.h"
#include "core/problem.h"
#include "core/roots.h"
#include "cpu/kernels/sets.h"
#include "cpu/kernels/signed_indices.h"
#include "cpu/plan/costs.h"
#include "cpu/plan/radices.h"

/* A long axis is factored, as by Cooley and Tukey, with a pass for each factor. */
enum { MAX_FACTORS = 6, MAX_LOOPS = 2 * BRIM_MAX_RANK + 3 * MAX_FACTORS + 2, NO_AXIS = -1 };

typedef enum buffer {
    BUFFER_IN,
    BUFFER_OUT,
    BUFFER_ITEM,        /* workspace: a batch item between two axes */
    BUFFER_LINE,        /* workspace: a line, or a tile's width of them, between two passes of one axis */
    BUFFER_CHANNELS,    /* workspace: interleaved lines, each in a row of its own */
    BUFFER_SECOND_ITEM, /* workspace: small items again, as reals beside a pass of steps or beside a ragged column */
    BUFFER_BINS,        /* workspace: their bins, between a pass of steps and PASS_MIRROR */
    BUFFER_COUNT
} buffer;

static inline bool holds_items(buffer b)
{
    return b == BUFFER_ITEM || b == BUFFER_SECOND_ITEM || b == BUFFER_BINS;
}

/* What a schedule gives up for a cap on its workspace. Each level includes the one before. */
typedef enum thrift { THRIFT_NONE, THRIFT_BUFFERS, THRIFT_TILES } thrift;

typedef enum side { FROM, TO, SIDE_COUNT } side;

typedef struct loop {
    int64_t count;
    ptrdiff_t stride[SIDE_COUNT];
    int axis;                         /* or batch dimension, as plan/steps.h numbers them for the steps */
    int64_t index_stride[SIDE_COUNT]; /* how far each iteration moves that index */
    int64_t exponent;                 /* and the exponent of the twiddles */
    bool follows_batch;               /* a call with a smaller batch changes the count */
    int64_t per_item;                 /* the count is then this times that batch */
    int64_t batch_step;               /* if not 0, it counts blocks of that many, each a batch to the loops inside */
    ptrdiff_t ahead_stride;           /* of its pass's lookahead */
    ptrdiff_t multipliers_stride;     /* and of the spectrum that it multiplies by */
    int64_t channels; /* if not 0, lanes come in groups of the whole batch, of which a smaller one leaves gaps */
} loop;

/* A real transform of odd length n is a complex one that does not compute what symmetry gives. */
typedef enum symmetry {
    SYMMETRY_NONE,
    SYMMETRY_REAL,      /* loading: there are no imaginary parts */
    SYMMETRY_HERMITIAN, /* storing: a bin k beyond n/2 is the conjugate of bin n - k */
    /* C2R is R2C of re - im over the whole Hermitian spectrum; of that, re + im is output k and re - im output n - k */
    SYMMETRY_HARTLEY
} symmetry;

typedef enum layout {
    LAYOUT_PADDED, /* the lanes are adjacent, in vectors as a tile holds them */
    LAYOUT_RUNS,   /* the lanes are adjacent complex numbers */
    LAYOUT_ROWS    /* the elements are */
} layout;

/* A side's steps, if they are so few that a line's first or last kernel can do them in its registers. */
typedef enum register_step {
    STEP_NONE,
    STEP_WINDOW,
    STEP_INT16, /* with a window or without */
    STEP_POWER
} register_step;

/* Where a pass loads or stores. */
typedef struct endpoint {
    buffer buffer;
    ptrdiff_t offset;
    layout layout;
    bool staged;           /* the layout is that of a copy in scratch, to or from which the numbers are converted */
    bool steps;            /* that conversion includes the problem's own steps */
    bool needs_index;      /* it differs from one number to the next */
    bool packs;            /* or the numbers are packed from a real-to-real line as they are loaded */
    register_step step;    /* what its kernel does, where nothing is staged */
    symmetry symmetry;     /* what staging makes of an odd real transform */
    symmetry of_rows;      /* or what kernels make of its whole rows, which staging then leaves in the array's form */
    int64_t halfcomplex;   /* if the line is half-complex: the product of the factors transformed so far */
    ptrdiff_t bin_stride;  /* along the real axis */
    int64_t paired_period; /* bin n - k is computed too where k is a multiple of this */
    int64_t woven;         /* if not 0, its elements lie in this many parts, and number j is in part j % this */
    double absent;         /* the share of a line that the array lacks: its padding, or the modes that are dropped */
    bool cold;             /* stores would miss the first cache level, and gain from a prefetch just before */
    bool far;              /* the next tile's numbers are worth prefetching */
} endpoint;

typedef enum pass_kind {
    PASS_BUTTERFLIES,
    PASS_R2R,    /* whole real-to-real transforms, on a tile of reals */
    PASS_ROWS,   /* whole transforms of short packed rows, with no tile in scratch */
    PASS_MIRROR, /* real processing of whole items, whose layers are planes and elements rows: see mirroring.h */
    /* The others run along a line, which takes the place of the lanes. */
    PASS_COPY,
    PASS_CHANNELS, /* separates interleaved lines, which are its elements, or interleaves them */
    PASS_REAL,
    PASS_PACK, /* its lanes are the groups of a packing, and its elements the line's reals */
    PASS_UNPACK,
    PASS_MULTIPLY /* by a table, and pads with zeros beyond `valid` */
} pass_kind;

/* What such a table holds: Bluestein's chirp for `period` points, or the spectrum that goes with that chirp. */
typedef enum multiplier_kind { BY_CHIRP, BY_CHIRP_SPECTRUM } multiplier_kind;

/* A real transform of even length is a complex one of half that, with a step after it (R2C) or before it (C2R). */
typedef enum real_processing { REAL_NONE, REAL_POSTPROCESS, REAL_PREPROCESS } real_processing;

/* A contiguous line that a pass prefetches, each tile its share, because a later one will need it. */
typedef struct lookahead {
    buffer buffer;
    ptrdiff_t offset;
    ptrdiff_t lane_bytes; /* the share for each lane; 0 for no line */
    bool is_part;         /* it is a whole item or plane instead */
    int64_t rows;         /* if not 0, it is a group of that many rows, of which each tile takes the same share */
    ptrdiff_t row_pitch;
} lookahead;

/* The last tile of a pass takes what lanes are left. Where it peels, the other two take that one's place. */
typedef enum tile_kind { ORDINARY_TILE, LAST_TILE, SHORTENED_TILE, EDGE_TILE, TILE_KINDS } tile_kind;

/* Arrays with less alignment are rare, and are not peeled. */
enum { EDGE_PIECE_BYTES = 16 };

/* A real-to-real transform along a pass's elements, or along its layers. */
typedef struct r2r_axis {
    problem_axis axis;
    radix_sequence radices; /* of PASS_R2R */

    /* Made with the plan. */
    const stages *stages;
    const packing *packing[SIDE_COUNT];
} r2r_axis;

enum { MAX_TILE_AXES = 2 };

typedef struct pass {
    pass_kind kind;
    const kernel_set *kernels;
    ptrdiff_t unit;   /* the size of a complex number, or of a real if the pass is real-to-real */
    int vector_lanes; /* how many of those a vector holds */
    int sign;
    double scale;
    endpoint endpoint[SIDE_COUNT];
    bool in_place;
    bool peels; /* if its array is not aligned: see run/peeling.h */

    loop elements; /* of one transform */
    loop layers;   /* a second axis, if a tile has small real-to-real blocks whole; otherwise its count is 1 */
    loop lanes;
    int64_t tile_vectors; /* the last tile may have one more */
    int64_t loaded;       /* elements; real transforms load or store about half, or one more */
    int64_t stored;
    radix_sequence radices;
    tile_kernel *row_kernel; /* of PASS_ROWS, or of a copy that needs no staging */
    brim_kind row_kind;
    real_processing real_processing;
    int r2r_count;
    r2r_axis r2r[MAX_TILE_AXES];

    /* If not 0, element k is stored times the root of this order, to the power of k times the loops' exponent. */
    int64_t period;
    bool transposed;             /* the lanes add to that exponent, and change places with the elements */
    bool whole_line;             /* and then its butterflies go on to transform those elements too */
    int64_t first_negative_lane; /* if not 0, the pass before transposed in butterflies: see first_negative_bin() */
    bool centers[SIDE_COUNT];    /* its twiddles, or else those of its last stage, centre that side of the axis */
    ptrdiff_t multiplier_bytes;  /* if not 0, its last stage applies the spectrum: see multipliers.h */
    bool shares_multipliers;     /* between its lanes */
    multiplier_kind multiplier;
    int64_t valid;
    bool conjugates; /* the numbers, before it multiplies them */
    int repeats;     /* if not 0, it is the same as the pass this many before, and shares its tables */
    int64_t factor_lengths[MAX_FACTORS]; /* of its whole line, where that is half-complex */

    int loop_count;
    int joined;       /* how many of the outermost loops run around the pass before as well */
    int tile_loop;    /* which one walks the lanes, a tile at a time */
    loop *loops;      /* they follow those of the pass before */
    bool takes_turns; /* the innermost is over lines that share cache lines, which each do a tile in turn */

    lookahead lookahead;
    double tile_cycles; /* a guess */
    size_t line_bytes;  /* of BUFFER_LINE that its axis uses */

    /* Made with the plan. */
    const stages *stages;
    root_table roots;
    const char *multipliers;
    const char *window; /* see register_steps.h */
    ptrdiff_t window_step;
    const char *table[TILE_KINDS];
    const char *tile_twiddles; /* see tile_twiddles.h; NULL if each tile computes its own */
    bool whole_table;          /* it has every lane of a transposing pass, not just one tile's */
    const struct kernel_list *list[TILE_KINDS];
} pass;

typedef struct schedule {
    pass *passes;
    int pass_count;
    loop *loops;
    size_t bytes[BUFFER_COUNT]; /* of the workspace's buffers for one thread; each pass has its own of BUFFER_LINE */
    bool wants_spectrum;        /* its last butterflies are to multiply by one, if they can */
    uint32_t centered_axes[SIDE_COUNT]; /* a bit for each whose twiddles centre that side */
    /* From a real part to its imaginary one, or from a real number to the next. 0 where only a call can tell. */
    ptrdiff_t imaginary[BUFFER_COUNT];
} schedule;

static inline bool multiplies_spectrum(const schedule *s)
{
    return s->passes[s->pass_count - 1].multiplier_bytes > 0;
}

/* Whether that side's steps are done in a kernel's registers. */
static inline bool has_register_step(const schedule *s, side end)
{
    return s->passes[end == FROM ? 0 : s->pass_count - 1].endpoint[end].step != STEP_NONE;
}

/* Where the loops of a further pass would go. */
static inline loop *loops_end(const schedule *s)
{
    return s->pass_count ? s->passes[s->pass_count - 1].loops + s->passes[s->pass_count - 1].loop_count : s->loops;
}

/* Shifting one side by half of its length alternates the signs of the other. */
static inline double centering_sign(const bool *centers, int64_t in_index, int64_t out_index)
{
    return ((centers[TO] & in_index) ^ (centers[FROM] & out_index)) ? -1 : 1;
}

/* Of an R2C or a C2R. */
static inline bool is_real_side(const problem *p, side s)
{
    return problem_kind(p) == (s == FROM ? BRIM_R2C : BRIM_C2R);
}

/* For the areas before AREA_FIRST. */
static inline buffer buffer_at(const pass *p, area a)
{
    return a == AREA_AHEAD ? p->lookahead.buffer : p->endpoint[a == AREA_FROM ? FROM : TO].buffer;
}

static inline bool works_on_reals(const pass *p)
{
    return p->unit == p->kernels->real_bytes;
}

/* Whether that end of the pass, or its staging, has a real for each number. */
static inline bool ends_in_reals(const pass *p, side s)
{
    return works_on_reals(p) || p->endpoint[s].of_rows == (s == FROM ? SYMMETRY_REAL : SYMMETRY_HARTLEY);
}

static inline ptrdiff_t unit_at(const pass *p, side s)
{
    return ends_in_reals(p, s) ? p->kernels->real_bytes : p->unit;
}

/* How many of those a lane has there. */
static inline int64_t numbers_at(const pass *p, side s)
{
    if (p->endpoint[s].of_rows == SYMMETRY_HARTLEY)
        return s == FROM ? p->elements.count / 2 + 1 : p->elements.count;
    return s == FROM ? p->loaded : p->stored;
}

/* Whether each lane's elements are adjacent there, rather than each element's lanes. */
static inline bool is_by_lanes(const pass *p, side s)
{
    return p->endpoint[s].layout == LAYOUT_ROWS || (s == TO && p->transposed);
}

static inline bool is_staged_anywhere(const pass *p)
{
    return p->endpoint[FROM].staged || p->endpoint[TO].staged;
}

static inline bool has_fixed_lanes(const pass *p)
{
    return !p->lanes.follows_batch && p->lanes.channels == 0;
}

/* One that can multiply its outputs, all of which are kept. */
static inline bool ends_with_codelet(const pass *p)
{
    const int count = p->radices.count;
    const codelet *last = count > 0 ? p->radices.stage[count - 1].codelet : NULL;

    return last && last->variants[count > 1 ? TWIDDLED_MULTIPLYING : MULTIPLYING] && p->stored == p->elements.count;
}

/* The butterflies of a lone stage can transpose their outputs while those are still in registers. */
static inline bool transposes_in_butterflies(const pass *p)
{
    return p->whole_line || (p->transposed && p->radices.count == 1 && ends_with_codelet(p));
}

/* Among the outputs of a pass that transposes. */
static inline int64_t first_negative_output(const pass *p)
{
    return transposes_in_butterflies(p) ? first_negative_bin(p->stored, p->kernels->lanes) : p->stored;
}

/* Without a transposition, the last stage can apply the twiddles as it stores. */
static inline bool twiddles_in_butterflies(const pass *p)
{
    return p->period && !p->transposed && !p->radices.copies_out && ends_with_codelet(p);
}

static inline bool stores_in_halves(const pass *p)
{
    return vector_bytes(p->kernels) == CACHE_LINE_BYTES && costs_of(p->kernels)->stored_parts > 1;
}

static inline bool has_spread_table(const pass *p)
{
    if (p->whole_line)
        return true;
    return p->whole_table && transposes_in_butterflies(p) && p->endpoint[FROM].step == STEP_NONE &&
           p->radices.stage[0].codelet->variants[TRANSPOSING_SPREAD] &&
           p->period <= costs_of(p->kernels)->spread_table_points;
}

/* Whether one kernel goes from the source to the destination, and needs no scratch. */
static inline bool is_direct(const pass *p)
{
    const bool overlaps = p->in_place && p->lanes.count % p->vector_lanes != 0;

    if (p->kind != PASS_BUTTERFLIES || p->radices.count != 1 || !p->radices.stage[0].codelet || p->radices.copies_in ||
        p->endpoint[FROM].woven || p->endpoint[TO].woven || p->real_processing != REAL_NONE || !has_fixed_lanes(p) ||
        p->lanes.count < p->vector_lanes || is_staged_anywhere(p) || p->endpoint[FROM].layout == LAYOUT_ROWS)
        return false;
    if (p->period)
        return p->whole_table && transposes_in_butterflies(p);
    return p->endpoint[TO].layout != LAYOUT_ROWS && !p->radices.copies_out && p->stored == p->elements.count &&
           !overlaps;
}

static inline bool is_prefetched_soon(const pass *p)
{
    return !p->lookahead.is_part && p->lookahead.lane_bytes * p->lanes.count <= costs_of(p->kernels)->soon_line_bytes;
}

/* A partial vector overlaps the one before it, so the two stay in one tile. */
static inline int64_t tile_count(const pass *p, int64_t lanes)
{
    return max64(1, divide_up(lanes / p->vector_lanes, p->tile_vectors));
}

static inline int64_t tile_lanes(const pass *p)
{
    return p->tile_vectors * p->vector_lanes;
}

static inline int64_t last_tile_lanes(const pass *p, int64_t lanes)
{
    return lanes - (tile_count(p, lanes) - 1) * tile_lanes(p);
}

/* The most vectors that an element of any tile has. */
static inline int64_t tile_capacity(const pass *p)
{
    const bool ragged = p->lanes.follows_batch || p->lanes.count % p->vector_lanes != 0;

    return min64(max64(p->tile_vectors + ragged, divide_up(p->lanes.channels, p->vector_lanes)),
                 divide_up(p->lanes.count, p->vector_lanes));
}

#endif
