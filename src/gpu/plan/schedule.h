/* A GPU schedule: plain data that says what each kernel does.
 *
 * A Cooley-Tukey split makes sub-transforms of a long axis. A pass is one trip through memory: each block or cluster
 * does a few sub-transforms on one tile of the data, and all other dimensions are loops. In a tile each length is split
 * again, into factors. A stage transforms along factors in place in shared memory, by decimation in frequency, so one
 * barrier separates two stages, and the last one undoes the digit reversal as it stores. */
#ifndef BRIM_GPU_PLAN_SCHEDULE_H
#define BRIM_GPU_PLAN_SCHEDULE_H

#include "core/convolution.h"
#include "core/overlap_add.h"
#include "core/text.h"
#include "gpu/plan/limits.h"

enum {
    MAX_SUBTRANSFORMS = 2 * BRIM_MAX_RANK,
    MAX_DIMS = MAX_SUBTRANSFORMS + BRIM_MAX_RANK,
    MAX_PASS_SUBTRANSFORMS = 4,
    MAX_KERNEL_PASSES = 3,
    MAX_FACTORS = 20,
    MAX_INNER_FACTORS = 5,
    MAX_STAGE_FACTORS = 2,
    MAX_RUN_BINS = 32, /* that a thread keeps of each spectrum, in a run of terms */
    MAX_STAGES = 24,
    MAX_ITEM_POINTS = 128,  /* a real line, which takes half the registers of as many complex values */
    UNIT_COUNTER_BYTES = 8, /* in the workspace, for each unit of fused passes */
    NO_INDEX = -1
};

/* Before and after a transform. */
typedef enum side { SIDE_IN, SIDE_OUT, SIDE_COUNT } side;

/* Bytes into the plan's one block of tables. */
typedef int64_t table_offset;

/* The Cooley-Tukey split of an axis. */
typedef struct axis_split {
    int count;
    int64_t end_length; /* of the first sub-transform, with the others as even as they can be; or 0 if all are */
    bool at_last_end;   /* it is that of the last instead */
    bool convolved;     /* Bluestein's method over the whole axis: the sub-transforms are those of its padded length */
    bool stretched;     /* as in r2r_is_direct() */
    bool transposes_last; /* a work array keeps the order of the input, and not of the output */
    bool beside_rows;     /* no other axis is transformed between this one and the last */
    /* The second of two applies the twiddles as it loads. The pass of the first then needs none of the other's indices,
     * and takes ragged rows as one long, aligned run. */
    bool twiddles_late;
} axis_split;

/* ---- All that planning knows of the problem's load and store steps. codegen/steps.c fills it in ---- */

typedef struct step_needs {
    bool centered[SIDE_COUNT][BRIM_MAX_RANK];
    bool moves[SIDE_COUNT]; /* whether they move elements in another way, so that passes cannot meet in that array */
    int64_t nyquist_gap;    /* nonzero if they add two bins of a complex axis, which lie this far apart */
    int64_t window_step;    /* between the weights that the last axis takes from its window */
} step_needs;

/* ---- A convolution plan. Its problem is a C2C between the caller's arrays, with the lengths of one block ---- */

typedef enum filtering_role { FILTERING_NONE, FILTERING_PREPARES, FILTERING_APPLIES } filtering_role;

/* Along one axis, element j of block b is input offset + b * hop + j - lead. From j = lead on it gives output
 * b * hop + j - lead, of `span` before decimation. */
typedef struct gpu_blocks {
    int64_t count; /* in one slice */
    int64_t slices;
    int64_t hop;
    int64_t lead;
    int64_t offset;
    int64_t span;
} gpu_blocks;

/* A batch dimension that the host loops over. */
typedef struct gpu_batch_loop {
    iodim dim;
    int64_t filter_stride;
} gpu_batch_loop;

typedef struct gpu_filtering {
    filtering_role role;
    bool circular;
    bool conjugate; /* the input */
    int64_t step;   /* of the decimation */
    gpu_blocks blocks[BRIM_MAX_RANK];
    problem_array filter;
    /* Those of the first schedule, or zeros until that is made. Bins lie in the filter as the sub-transforms leave them
     * in place, so an axis of several has just those in every other schedule too. */
    axis_split splits[BRIM_MAX_RANK];
    /* Nonzero if the problem is one slice of the job. The last loop steps by the problem's first batch dimension, and
     * the others by one. */
    int loop_count;
    gpu_batch_loop loops[BRIM_MAX_RANK];
    /* With terms, the one pass transforms these taps itself. */
    term_run run;
    problem_array taps;
    bool conjugate_taps;
} gpu_filtering;

/* ---- An inverse STFT as one pass. Its problem is the transform of each item's first frame ---- */

/* A block takes a run of one item's frames, tile after tile. */
typedef struct gpu_frame_runs {
    overlap_add sums;
    int64_t count; /* in an item; 0 in any other schedule */
    int64_t rows;  /* that a run stores */
    int64_t carry; /* bytes into shared memory, of the sums that pass from one tile to the next */
    table_offset table;
} gpu_frame_runs;

/* ---- Inside a tile ---- */

/* Lanes are the independent transforms that lie side by side in a tile. */
typedef enum factor_method { FACTOR_LANES, FACTOR_DIRECT, FACTOR_RADER, FACTOR_BLUESTEIN } factor_method;

/* A cyclic convolution in a tile: forward through its inner factors, a multiply by a spectrum, and back. */
typedef struct gpu_convolution {
    int length;
    int count; /* of inner factors, most significant first; at least 2 */
    int radix[MAX_INNER_FACTORS];
    int weight[MAX_INNER_FACTORS];      /* in the convolution's index */
    int slot_weight[MAX_INNER_FACTORS]; /* in the padded place where that index is kept */
    int room;                           /* slots in shared memory */
    bool coprime;                       /* the order absorbs the prime-factor map, so no twiddles are needed */
    bool reordered;                     /* elements enter and leave in the order of `elements` */
    bool weighted;                      /* they are multiplied by `weights` as they do */
    int twiddle_step;                   /* see tables.h */
    int return_sign;                    /* of the second transform */
    table_offset slots;                 /* 16-bit: the slot of each element */
    table_offset elements;              /* 16-bit: the element at each index */
    table_offset weights;
    table_offset spectrum; /* by the last inner factor, then by the others */
    table_offset twiddles[MAX_INNER_FACTORS];
} gpu_convolution;

typedef struct gpu_factor {
    factor_method method;
    int dim;
    int size;
    int weight[SIDE_COUNT]; /* in the dimension's index */
    int room;               /* slots in one block's shared memory */
    int shared_stride;      /* elements */
    table_offset twiddles;
    /* Their conjugates. Given one table for both, the assembler keeps its values through the kernel, and spills. */
    table_offset inverse_twiddles;
    gpu_convolution convolution;
} gpu_factor;

typedef enum stage_kind {
    STAGE_BUTTERFLY, /* or, along no factor but lanes, a copy that lets global accesses coalesce */
    STAGE_CONVOLUTION,
    STAGE_PREPROCESS,  /* C2R: Hermitian bins to a complex spectrum of half the length */
    STAGE_POSTPROCESS, /* R2C: the reverse */
    STAGE_REORDER,     /* a copy in the order of a real-to-real line */

    /* In a Hermitian tile. */
    STAGE_REAL_COPY,
    STAGE_REAL_BUTTERFLY, /* along factor 0 */
    STAGE_UNFOLD /* R2C's last butterfly, or a copy. Its loop for factor 0 runs through half of all but its own */
} stage_kind;

/* A stage's work items are numbered as by nested loops, of which this is one. */
typedef struct gpu_item_loop {
    int factor;
    int inner; /* or NO_INDEX for the factor itself */
    int size;
} gpu_item_loop;

typedef struct gpu_stage {
    stage_kind kind;
    int factor_count;
    int factor[MAX_STAGE_FACTORS]; /* what one work item runs through */
    int phase;                     /* which of a convolution's 2 * count - 1 stages */
    bool remote;                   /* its items are dealt out over the cluster, and reach other blocks' memory */
    bool inverse;                  /* it undoes the stage that it mirrors */
    bool filters;                  /* before that, it is that stage, and multiplies by the filter */
    bool adds_nyquist_bins;        /* its butterflies give both of them to one thread */
    bool fills_padding;            /* a real copy stores zeros over the rest of each row's bins */
    int loop_count;
    gpu_item_loop loops[MAX_FACTORS + MAX_INNER_FACTORS]; /* the first varies between neighbouring threads */
    int items;                                            /* in the whole cluster if remote, else in a block */
    int points;                                           /* in an item */
    /* Threads take the items in rounds. A round is a whole number of turns of the first `fixed_loops` loops, so a
     * thread keeps its place in those, and works out what follows from it once. */
    int round_items;
    int fixed_loops;
    /* Or 0. The block's warps form this many equal teams, which all load the one round of items. Each then works
     * out a part of the results: by code of its own, or by the same code on values in another order. */
    int teams;
    bool teams_share_code;
} gpu_stage;

/* Which parts of a pass are functions, so that the driver can compile them side by side. A first stage gains
 * nothing by it. A fused pass's wait stays outside, or its function could keep nothing in uniform registers. */
typedef enum gpu_functions { FUNCTIONS_NONE, FUNCTIONS_FOR_LATER_STAGES, FUNCTION_FOR_ALL_STAGES } gpu_functions;

/* In a cluster, factor 0 is dealt out over the blocks in consecutive ranges. */
typedef struct gpu_tile {
    int factor_count;
    gpu_factor factors[MAX_FACTORS];
    int stage_count;
    gpu_stage stages[MAX_STAGES];
    int threads;
    int resident_blocks;
    int64_t shared_bytes;
    bool quick;          /* its kernel waits for memory, and would gain nothing from a longer compilation */
    int spare_registers; /* of each thread, by the estimate */
    gpu_functions functions;
} gpu_tile;

/* ---- Passes ---- */

typedef enum gpu_buffer { BUFFER_IN, BUFFER_OUT, BUFFER_WORK, BUFFER_TAPS } gpu_buffer;

typedef struct gpu_dim {
    int64_t count;
    int start;                  /* the first index: 1 where the DC bin is kept apart, else 0 */
    int64_t stride[SIDE_COUNT]; /* scalars */
    int axis;                   /* or NO_INDEX */
    int64_t weight[SIDE_COUNT]; /* in the axis's index */
    int64_t twiddle_weight[2];  /* in the two multiplicands of the twiddle's exponent */
    bool transformed;
    int extent;          /* values in a tile */
    int64_t unit_extent; /* values in a unit of fused passes, or 0 if that has them all */
    bool counts_blocks;  /* of a convolution */
    int64_t filter_stride;

    /* Dimensions that lie one after another are merged into one, and the others' counts become 1. */
    int merged_into;
    int64_t merged_weight;  /* in that dimension's index */
    int64_t unmerged_count; /* 0 if it has no part in a merged dimension */
} gpu_dim;

/* Bluestein's method over a whole axis multiplies by tables. */
typedef enum multiplier_kind { MULTIPLIER_NONE, MULTIPLIER_CHIRP, MULTIPLIER_SPECTRUM } multiplier_kind;

typedef struct gpu_multiplier {
    multiplier_kind kind;
    int axis;
    int64_t limit; /* indices from here on load as zero and are not stored */
    table_offset table;
} gpu_multiplier;

/* What the prime factors of a tile's lengths ask of it. Doublings are logarithms of their products. */
typedef struct tile_primes {
    double doublings; /* of those that butterflies take */
    double odd_doublings;
    double rader_doublings;
    double bluestein_doublings;
    double room;   /* slots in shared memory for each point */
    int stages;    /* of butterflies, likely */
    int terms;     /* the sum of the butterflies' primes from 7 on */
    int butterfly; /* the largest prime that is transformed directly, or the longest real line */
    int largest;   /* prime in any butterfly */
} tile_primes;

typedef struct gpu_pass {
    bool first; /* applies the problem's load steps */
    bool last;  /* and its store steps */
    /* The axes along which it shifts a centred array's elements. Other passes take them as they lie. */
    bool centers[SIDE_COUNT][BRIM_MAX_RANK];
    int sign;
    /* Of the FFT that the pass is part of. With BRIM_R2R there is none: the tile is real, and a butterfly transforms a
     * whole line. */
    brim_kind kind;
    int r2r_axis;           /* the real-to-real axis that the FFT serves, or NO_INDEX */
    bool lines[SIDE_COUNT]; /* whether that side is the real lines of a real-to-real problem */
    gpu_buffer buffer[SIDE_COUNT];
    int dim_count;
    gpu_dim dims[MAX_DIMS];
    int batch_dim;    /* its count is a kernel argument */
    int real_dim;     /* the transformed one that is real on one side, or NO_INDEX */
    bool half_length; /* it runs as a complex transform of half the length */
    /* Or its tile is Hermitian: factor 0 has real butterflies, and only the lower half of their bins is kept. A C2R
     * takes the R2C's stages in reverse, by decimation in time. gpu_schedule_tiles() decides. */
    bool hermitian;
    /* Nonzero where the real axis takes several passes: the length of its real sub-transform, of which the workspace
     * holds the lower half. The caller's complex array then has the other bins, by conjugate symmetry. */
    int64_t symmetric_length;
    int mirrored_dim; /* a transformed one whose upper half follows from the lower in the work array, or NO_INDEX */

    int64_t twiddle_n; /* 0, or one side multiplies by a power of this root of unity */
    side twiddled_side;
    bool twiddles_late; /* it applies those of the pass before */
    gpu_multiplier multiplier[SIDE_COUNT];

    bool filters;            /* it transforms, multiplies by a spectrum, and transforms back */
    gpu_multiplier spectrum; /* Bluestein's, or none for a convolution's filter */
    bool keeps_results;      /* the last stage leaves them in shared memory */

    tile_primes primes;
    int cluster;
    bool idle;          /* too little work to fill the GPU */
    int64_t tile_bytes; /* in one block, before padding */
    double time;

    /* A fused pair is one kernel. Its blocks alternate between this pass on one unit of the data and the next pass on
     * an earlier unit, which is still in L2. A pass that filters may be fused with both its neighbours. */
    bool fused_with_next;
    int64_t lag;    /* of its tiles, by which it trails the kernel's first pass */
    int ring_slots; /* nonzero if the work array holds just this many batch items, so that none has to leave L2 */
} gpu_pass;

typedef struct gpu_schedule {
    problem problem;
    gpu_filtering filtering;
    gpu_frame_runs runs;
    step_needs needs;
    gpu_limits limits;
    bool low_memory;          /* the fastest schedule would exceed the problem's max_workspace */
    int64_t dc_nyquist_step;  /* nonzero where its DC and Nyquist bins are kept apart; see dc_nyquist.h */
    int64_t dc_nyquist_bytes; /* the start of the work array, which holds any bins that are kept apart */
    int64_t work_origin;      /* bytes into the work array, of the complex element whose indices are all 0 */
    int pass_count;
    gpu_pass *passes;
    gpu_tile *tiles; /* one for each pass, after gpu_schedule_tiles() */
    int64_t work_bytes;
    int64_t counter_bytes; /* follow the work array in the workspace */
} gpu_schedule;

static inline const problem_array *array_at(const problem *p, side at)
{
    return at == SIDE_IN ? &p->in : &p->out;
}

static inline const factor_list *factors_at(const problem *p, side at)
{
    return at == SIDE_IN ? &p->load.before : &p->store.after;
}

void gpu_schedule_describe(const gpu_schedule *s, text *out);
void gpu_schedule_release(gpu_schedule *s);

static inline int64_t element_bytes(const gpu_schedule *s)
{
    return 2 * (int64_t)precision_bytes(s->problem.precision);
}

/* Of one value in a pass's tile. */
static inline int64_t value_bytes(const gpu_schedule *s, const gpu_pass *pass)
{
    return element_bytes(s) / (pass->kind == BRIM_R2R ? 2 : 1);
}

/* Passes in the kernel that starts with this one. */
static inline int kernel_passes(const gpu_pass *pass)
{
    return pass->fused_with_next ? 1 + kernel_passes(pass + 1) : 1;
}

/* Whether two Nyquist bins are left for a plan of their own to add; see dc_nyquist.h. It needs the tiles. */
static inline bool sets_nyquist_bins_aside(const gpu_schedule *s)
{
    const gpu_tile *tile = &s->tiles[s->pass_count - 1];
    bool aside = s->needs.nyquist_gap > 0;

    for (int i = 0; aside && i < tile->stage_count; i++)
        aside = !tile->stages[i].adds_nyquist_bins;
    return aside;
}

/* Whether it transforms real data at full length, as does an even Hermitian tile too. */
static inline bool is_odd_real(const gpu_pass *pass)
{
    return pass->real_dim != NO_INDEX && !pass->half_length;
}

static inline bool has_other_transformed_dims(const gpu_pass *pass)
{
    for (int d = 0; d < pass->dim_count; d++)
        if (d != pass->real_dim && pass->dims[d].transformed && pass->dims[d].extent > 1)
            return true;
    return false;
}

/* The side whose most significant factor is the tile's first. */
static inline side time_side(const gpu_pass *pass)
{
    return pass->hermitian && pass->kind == BRIM_C2R ? SIDE_OUT : SIDE_IN;
}

/* A cluster pre-processes C2R as it loads: reading each bin twice costs less than crossing the cluster twice. */
static inline bool loads_bins_twice(const gpu_pass *pass)
{
    return pass->half_length && pass->kind == BRIM_C2R && pass->cluster > 1;
}

static inline bool is_convolution(const gpu_factor *factor)
{
    return factor->method == FACTOR_RADER || factor->method == FACTOR_BLUESTEIN;
}

/* The inner factor that a convolution's stage transforms. */
static inline int inner_factor_of(const gpu_convolution *c, int phase)
{
    return phase < c->count ? phase : 2 * c->count - 2 - phase;
}

static inline bool is_last_phase(const gpu_convolution *c, int phase)
{
    return phase == 2 * c->count - 2;
}

static inline bool pairs_values(const gpu_stage *stage)
{
    return stage->kind == STAGE_PREPROCESS || stage->kind == STAGE_POSTPROCESS || stage->kind == STAGE_REORDER;
}

/* An item's points, counting two real ones as one. */
static inline int stage_values(const gpu_stage *stage)
{
    return stage->kind == STAGE_REAL_BUTTERFLY ? (stage->points + 1) / 2 : stage->points;
}

/* Work items in one turn of a stage's first loops. */
static inline int items_in_loops(const gpu_stage *stage, int loops)
{
    int items = 1;

    for (int i = 0; i < loops; i++)
        items *= stage->loops[i].size;
    return items;
}

/* Work items for each block. */
static inline int block_items(const gpu_pass *pass, const gpu_stage *stage)
{
    return stage->remote ? (stage->items + pass->cluster - 1) / pass->cluster : stage->items;
}

#endif
