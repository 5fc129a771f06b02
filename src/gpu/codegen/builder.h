/* What every part of a transform's kernel builder works with, and reading the plan's tables. */
#ifndef BRIM_GPU_CODEGEN_BUILDER_H
#define BRIM_GPU_CODEGEN_BUILDER_H

#include "gpu/plan/schedule.h"
#include "ir/functions.h"

/* Every kernel takes these. The first four follow gpu_buffer. */
typedef enum kernel_parameter {
    PARAMETER_IN = BUFFER_IN,
    PARAMETER_OUT = BUFFER_OUT,
    PARAMETER_WORK = BUFFER_WORK,
    PARAMETER_IN_IMAGINARY = BUFFER_TAPS,
    PARAMETER_OUT_IMAGINARY,
    PARAMETER_TABLES,
    PARAMETER_WINDOWS,
    PARAMETER_COUNTERS,
    PARAMETER_BATCH,
    PARAMETER_ROUNDS, /* tiles; for a fused pair, units */
    PARAMETER_SCALE,
    PARAMETER_SCALE_REST,
    PARAMETER_FACTORS, /* as many as the problem has, with those of the input first */
    PARAMETER_COUNT = PARAMETER_FACTORS + SIDE_COUNT * MAX_STEP_FACTORS,
    PARAMETER_FILTER = PARAMETER_IN_IMAGINARY, /* a convolution has no split arrays */
    PARAMETER_SLICE = PARAMETER_OUT_IMAGINARY  /* of its blocks, with the last axis varying fastest */
} kernel_parameter;

typedef struct pass_builder {
    ir_builder *b;
    const gpu_schedule *s;
    const gpu_pass *pass;
    const gpu_tile *tile;
    ir_type real;
    bool aligned;
    bool pads; /* the tile's frames may overhang their signal */
    ir_cache cache[SIDE_COUNT];
    ir_value thread;
    ir_value rank;                /* in the cluster */
    ir_value origin[MAX_DIMS];    /* of the tile */
    ir_value last_lane[MAX_DIMS]; /* IR_NONE where every tile is full */
    ir_value ring_slot;           /* where the work array is a ring of batch items, else IR_NONE */
} pass_builder;

/* A value of a tile, by its index along each factor. */
typedef struct tile_point {
    ir_value index[MAX_FACTORS];
    ir_value inner[MAX_INNER_FACTORS]; /* in a convolution stage, of its factor */
    ir_value slot[MAX_FACTORS];        /* where known without a table; else IR_NONE */
} tile_point;

/* A value of a tile, by its index along each dimension from the tile's origin. */
typedef struct tile_index {
    ir_value at[MAX_DIMS];
    ir_value guard;
    int64_t twiddle_offset; /* a constant part of the twiddle's exponent that neighbouring values share */
} tile_index;

/* One thread's share of a stage, or one of several. */
typedef struct work_item {
    const gpu_stage *stage;
    tile_point point;
    ir_value exists;
    bool from_global;
    bool to_global;
    ir_value team;       /* if the stage has teams */
    ir_value multiplier; /* of its values' indices, if those share their code; see teams.h */
} work_item;

/* Whether that side of the pass is the caller's input or output, and so has the steps. */
static inline bool is_callers(const pass_builder *pb, side at)
{
    return at == SIDE_IN ? pb->pass->first : pb->pass->last;
}

static inline ir_value subtracted_from(ir_builder *b, int64_t whole, ir_value index)
{
    return ir_plus(b, ir_neg(b, index), whole);
}

/* The nearest value from `least` to `most`, as narrow as those allow. */
static inline ir_value clamped_index(ir_builder *b, ir_value x, int64_t least, int64_t most)
{
    x = ir_max(b, ir_min(b, x, ir_int(b, IR_I64, most)), ir_int(b, IR_I64, least));
    return least > INT32_MIN / 2 && most < INT32_MAX / 2 ? ir_convert(b, IR_I32, x) : x;
}

static inline ir_complex conjugate_if(ir_builder *b, ir_value condition, ir_complex value)
{
    return (ir_complex){value.re, ir_negate_if(b, condition, value.im)};
}

ir_value table_value(const pass_builder *pb, ir_type type, table_offset table, ir_value index, ir_value guard);
ir_complex table_complex(const pass_builder *pb, table_offset table, ir_value index, ir_value guard);

/* Power `power` of column j of a twiddle table with `columns` columns. */
ir_complex table_twiddle(const pass_builder *pb, table_offset table, int step, int columns, ir_value j, int power);

#endif
