/* A GPU schedule: plain data that says what each kernel does.
 *
 * A long axis is split into pieces. A pass transforms a few pieces, one tile to a block or cluster, and treats every
 * other piece and batch dimension as a loop. Inside a tile each length is split again into digits. A stage transforms
 * digits in place in shared memory, by decimation in frequency, so one barrier separates two stages and no stage
 * reorders anything: the last one just stores each value where its digits say. */
#ifndef BRIM_GPU_FFT_SCHEDULE_H
#define BRIM_GPU_FFT_SCHEDULE_H

#include "core/problem.h"
#include "core/text.h"
#include "gpu/limits.h"

enum {
    MAX_PIECES = 2 * BRIM_MAX_RANK,
    MAX_DIMS = MAX_PIECES + BRIM_MAX_RANK,
    MAX_PASS_PIECES = 4,
    MAX_DIGITS = 20,
    MAX_INNER_DIGITS = 5,
    MAX_STAGE_DIGITS = 2,
    MAX_STAGES = 24,
    UNIT_COUNTER_BYTES = 8, /* in the workspace, for each unit of a fused pair */
    NO_INDEX = -1
};

/* Before and after a transform. */
typedef enum side { SIDE_IN, SIDE_OUT, SIDE_COUNT } side;

/* Bytes into the plan's one block of tables. */
typedef int64_t table_offset;

/* ---- Inside a tile ---- */

typedef enum digit_method { DIGIT_LANES, DIGIT_DIRECT, DIGIT_RADER, DIGIT_BLUESTEIN } digit_method;

/* A large prime's DFT as a convolution: down through the inner digits, a multiply, and back up. */
typedef struct gpu_convolution {
    int length;
    int count; /* of inner digits, most significant first; at least 2 */
    int radix[MAX_INNER_DIGITS];
    int weight[MAX_INNER_DIGITS];      /* in the convolution's index */
    int slot_weight[MAX_INNER_DIGITS]; /* in the padded place where that index is kept */
    bool coprime;                      /* Rader's order absorbs the prime-factor map, so no twiddles are needed */
    int room;                          /* slots; Rader keeps element 0 in the last */
    table_offset slots;                /* 16-bit: the slot of each element */
    table_offset elements;             /* Rader, 16-bit: the element at each index */
    table_offset chirp;                /* Bluestein */
    table_offset spectrum;             /* by the last inner digit, then by the others */
    table_offset twiddles[MAX_INNER_DIGITS];
} gpu_convolution;

typedef struct gpu_digit {
    digit_method method;
    int dim;
    int size;
    int weight[SIDE_COUNT]; /* in the dimension's index */
    int room;               /* slots in one block's shared memory */
    int shared_stride;      /* elements */
    table_offset twiddles;
    gpu_convolution convolution;
} gpu_digit;

typedef enum stage_kind {
    STAGE_BUTTERFLY, /* with none but lanes for digits, a copy that lets the neighbouring stage's global accesses
                        coalesce */
    STAGE_CONVOLUTION,
    STAGE_PACK,  /* C2R: Hermitian bins to a complex spectrum of half the length */
    STAGE_UNPACK /* R2C: the reverse */
} stage_kind;

/* One digit of the number of a work item. */
typedef struct gpu_counter {
    int digit;
    int inner; /* or NO_INDEX for the digit itself */
    int size;
} gpu_counter;

typedef struct gpu_stage {
    stage_kind kind;
    int digit_count;
    int digit[MAX_STAGE_DIGITS]; /* what one work item runs through */
    int step;                    /* of a convolution's 2 * count - 1 */
    bool remote;                 /* its items are dealt out over the cluster, and reach other blocks' memory */
    int counter_count;
    gpu_counter counters[MAX_DIGITS + MAX_INNER_DIGITS]; /* the first varies between neighbouring threads */
    int items;                                           /* in the whole cluster if remote, else in a block */
    int points;                                          /* in an item */
} gpu_stage;

/* In a cluster, digit 0 is dealt out over the blocks in consecutive ranges. */
typedef struct gpu_tile {
    int digit_count;
    gpu_digit digits[MAX_DIGITS];
    int stage_count;
    gpu_stage stages[MAX_STAGES];
    int threads;
    int resident_blocks;
    int64_t shared_bytes;
} gpu_tile;

/* ---- Passes ---- */

typedef enum gpu_buffer { BUFFER_IN, BUFFER_OUT, BUFFER_WORK } gpu_buffer;

typedef struct gpu_dim {
    int64_t count;
    int start;                  /* the first index: 1 along a real piece whose edges are apart, else 0 */
    int64_t stride[SIDE_COUNT]; /* scalars */
    int axis;                   /* or NO_INDEX */
    int64_t weight[SIDE_COUNT]; /* in the axis's index */
    int64_t twiddle_weight[2];  /* in the two factors of the twiddle's exponent */
    bool transformed;
    int extent;        /* complex values in a tile */
    bool counts_units; /* of a fused pair */

    /* Dimensions that lie one after another are merged into one, and the others' counts become 1. */
    int merged_into;
    int64_t merged_weight;  /* in that dimension's index */
    int64_t unmerged_count; /* 0 if it has no part in a merged dimension */
} gpu_dim;

/* Bluestein's method over several passes multiplies by a table as it loads or stores. */
typedef enum factor_kind { FACTOR_NONE, FACTOR_CHIRP, FACTOR_SPECTRUM } factor_kind;

typedef struct gpu_factor {
    factor_kind kind;
    int axis;
    int64_t limit; /* indices from here on load as zero and are not stored */
    table_offset table;
} gpu_factor;

typedef struct gpu_pass {
    bool first; /* applies the problem's load steps */
    bool last;  /* and its store steps */
    int sign;
    gpu_buffer buffer[SIDE_COUNT];
    int dim_count;
    gpu_dim dims[MAX_DIMS];
    int batch_dim; /* its count is a kernel argument */
    int real_dim;  /* the transformed piece that is real on one side, or NO_INDEX */
    bool packed;   /* that piece travels as a complex one of half the length */

    int64_t twiddle_n; /* 0, or the store multiplies by a power of this root of unity */
    gpu_factor factor[SIDE_COUNT];

    int cluster;
    bool idle;          /* too few tiles to fill the GPU */
    int64_t tile_bytes; /* in one block, before padding */
    double time;

    /* A fused pair is one kernel. Its blocks alternate between this pass on one unit of the data and the next pass on
     * an earlier unit, which is still in L2. */
    bool fused_with_next;
    int lag;        /* units */
    int ring_slots; /* nonzero if the work array holds just this many batch items, so that none has to leave L2 */
} gpu_pass;

typedef struct gpu_schedule {
    problem problem;
    gpu_limits limits;
    bool low_memory; /* the fastest schedule would exceed the problem's max_workspace */
    /* Nonzero where the real axis takes several passes: the length of its real piece, of which the workspace holds the
     * lower half. The caller's complex array then supplies or receives the other bins as mirror images. */
    int64_t mirror_piece;
    int64_t edge_step;   /* nonzero where that piece's edges are apart; see edges.h */
    int64_t edge_bytes;  /* the start of the work array, which then holds them */
    int64_t work_origin; /* bytes into the work array, of the element whose indices are all 0 */
    int pass_count;
    gpu_pass *passes;
    gpu_tile *tiles; /* one for each pass, after gpu_schedule_tiles() */
    int64_t work_bytes;
    int64_t counter_bytes; /* follow the work array in the workspace */
    table_offset window[BRIM_MAX_RANK];
    table_offset spectrum;
} gpu_schedule;

/* Chooses the passes. Release the schedule even if this fails. */
brim_status gpu_schedule_passes(gpu_schedule *s, const problem *p, const gpu_limits *limits);

/* Chooses the stages, threads and shared layout of each. */
brim_status gpu_schedule_tiles(gpu_schedule *s);

void gpu_schedule_describe(const gpu_schedule *s, text *out);
void gpu_schedule_release(gpu_schedule *s);

static inline int64_t element_bytes(const gpu_schedule *s)
{
    return 2 * (int64_t)precision_bytes(s->problem.precision);
}

/* Passes in the kernel that starts with this one. */
static inline int kernel_passes(const gpu_pass *pass)
{
    return pass->fused_with_next ? 2 : 1;
}

static inline bool is_convolution(const gpu_digit *digit)
{
    return digit->method == DIGIT_RADER || digit->method == DIGIT_BLUESTEIN;
}

/* The inner digit that a convolution's step transforms. */
static inline int inner_digit_of(const gpu_convolution *c, int step)
{
    return step < c->count ? step : 2 * c->count - 2 - step;
}

#endif
