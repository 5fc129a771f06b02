/* The pipeline's fold. A block takes a few bins of one group of frames, and its lanes share those frames out. The order
 * of the sums is fixed, so a result does not depend on how blocks are scheduled. */
#include "core/integers.h"
#include "core/status.h"
#include "gpu/gpu.h"

#include <stdio.h>

/* More bins to a block make wider loads; more lanes and loads in flight shorten a long group. */
enum { FOLD_BINS = 16, FOLD_LANES = 16, FOLD_DEPTH = 8, FOLD_THREADS = FOLD_BINS * FOLD_LANES };

/* A group has a power of two of blocks, TILES, so that a kernel can divide by it: PER_TILE is FIXED_ONE / TILES. */
static const int64_t FIXED_ONE = (int64_t)1 << 31;

enum { POWER, CARRY_IN, CARRY_OUT, ROWS, BINS, GROUP, CARRIED, FRAMES, TILES, PER_TILE, ROW_COUNT, WEIGHT, PARAMETERS };

typedef struct folder {
    ir_builder *b;
    ir_type type;
    bool mean;
    ir_value group; /* this block's, counted from the call's first */
    ir_value bin;
    ir_value lane;
    ir_value has_bin;
} folder;

static ir_value count_parameter(const folder *f, int number)
{
    return ir_parameter(f->b, IR_I64, number);
}

/* Power is never negative, so a guarded load's 0 changes neither fold. A NaN stays, as it does in a sum. */
static ir_value combine(const folder *f, ir_value total, ir_value value)
{
    ir_builder *b = f->b;

    if (f->mean)
        return ir_add(b, total, value);
    return ir_select(b, ir_or(b, ir_less(b, total, value), ir_not(b, ir_equal(b, value, value))), value, total);
}

/* This thread's bin in `row` of the array that parameter `array` points at. */
static ir_value bin_address(const folder *f, int array, ir_type type, ir_value row)
{
    ir_builder *b = f->b;
    const ir_value index = ir_add(b, ir_mul(b, row, count_parameter(f, BINS)), f->bin);

    return ir_mad(b, index, (int64_t)ir_type_bytes(type), count_parameter(f, array));
}

static ir_value load_bin(const folder *f, int array, ir_type type, ir_value row, ir_value guard)
{
    ir_value value = IR_NONE;

    ir_load(f->b, (ir_access){.space = IR_GLOBAL, .element = type, .count = 1}, bin_address(f, array, type, row), guard,
            &value);
    return ir_convert(f->b, IR_F64, value);
}

static void store_bin(const folder *f, int array, ir_type type, ir_value row, ir_value guard, ir_value value)
{
    const ir_value narrowed = ir_convert(f->b, type, value);

    ir_store(f->b, (ir_access){.space = IR_GLOBAL, .element = type, .count = 1}, bin_address(f, array, type, row),
             guard, &narrowed);
}

static ir_value fold_lane(const folder *f)
{
    ir_builder *b = f->b;
    const ir_value group = count_parameter(f, GROUP);
    const ir_value start = ir_sub(b, ir_mul(b, f->group, group), count_parameter(f, CARRIED));
    const ir_value end = ir_min(b, ir_add(b, start, group), count_parameter(f, FRAMES));
    const ir_value next = ir_variable(b, ir_add(b, ir_max(b, start, ir_int(b, IR_I64, 0)), f->lane));
    const ir_value total = ir_variable(b, ir_real(b, IR_F64, 0));
    ir_value values[FOLD_DEPTH];

    ir_loop(b);

    const ir_value first = ir_read(b, next);

    ir_while(b, ir_less(b, first, end));
    for (int i = 0; i < FOLD_DEPTH; i++) {
        const ir_value frame = ir_plus(b, first, (int64_t)i * FOLD_LANES);

        values[i] = load_bin(f, POWER, f->type, frame, ir_and(b, f->has_bin, ir_less(b, frame, end)));
    }
    for (int i = 1; i < FOLD_DEPTH; i++)
        values[0] = combine(f, values[0], values[i]);
    ir_assign(b, total, combine(f, ir_read(b, total), values[0]));
    ir_assign(b, next, ir_plus(b, first, (int64_t)FOLD_DEPTH * FOLD_LANES));
    ir_end(b);
    return ir_read(b, total);
}

static void finish_bin(const folder *f, ir_value total)
{
    ir_builder *b = f->b;
    const ir_value zero = ir_int(b, IR_I64, 0);
    const ir_value continues = ir_and(b, ir_is(b, f->group, 0), ir_less(b, zero, count_parameter(f, CARRIED)));
    const ir_value finished = ir_less(b, f->group, count_parameter(f, ROW_COUNT));

    total = combine(f, total, load_bin(f, CARRY_IN, IR_F64, zero, continues));
    store_bin(f, CARRY_OUT, IR_F64, zero, ir_not(b, finished), total);
    store_bin(f, ROWS, f->type, f->group, finished, ir_mul(b, total, ir_parameter(b, IR_F64, WEIGHT)));
}

static void build_fold(ir_kernel *code, int variant)
{
    const ir_access shared = {.space = IR_SHARED, .element = IR_F64, .count = 1};
    ir_builder *b = &code->body;
    folder f = {.b = b, .type = variant % 2 == BRIM_DOUBLE ? IR_F64 : IR_F32, .mean = variant / 2 == 0};
    const ir_value thread = ir_thread(b, FOLD_THREADS);
    const ir_value place = ir_times(b, thread, sizeof(double));
    const ir_value tiles = count_parameter(&f, TILES);

    (void)snprintf(code->name, sizeof code->name, "brim_fold_%d", variant);
    code->threads = FOLD_THREADS;
    code->shared_bytes = FOLD_THREADS * sizeof(double);
    code->parameter_count = PARAMETERS;
    f.group = ir_div(b, ir_mul(b, ir_block(b), count_parameter(&f, PER_TILE)), FIXED_ONE);
    f.bin = ir_mad(b, ir_sub(b, ir_block(b), ir_mul(b, f.group, tiles)), FOLD_BINS, ir_rem(b, thread, FOLD_BINS));
    f.lane = ir_div(b, thread, FOLD_BINS);
    f.has_bin = ir_less(b, f.bin, count_parameter(&f, BINS));

    ir_value total = fold_lane(&f);

    ir_store(b, shared, place, IR_NONE, &total);
    ir_synchronize(b, IR_BARRIER);
    ir_if(b, ir_and(b, f.has_bin, ir_is(b, f.lane, 0)));
    for (int64_t lane = 1; lane < FOLD_LANES; lane++) {
        ir_value other = IR_NONE;

        ir_load(b, shared, ir_plus(b, place, lane * FOLD_BINS * (int64_t)sizeof(double)), IR_NONE, &other);
        total = combine(&f, total, other);
    }
    finish_bin(&f, total);
    ir_end(b);
}

brim_status gpu_fold(brim_device *device, const device_fold *fold, brim_stream stream)
{
    const int variant = 2 * (fold->kind == BRIM_FOLD_MAX) + (int)fold->precision;
    const int64_t tiles = (int64_t)1 << floor_log2(2 * divide_up(fold->bins, FOLD_BINS) - 1);
    const uint64_t parameters[PARAMETERS] = {
        [POWER] = (uintptr_t)fold->power,
        [CARRY_IN] = (uintptr_t)fold->carry_in,
        [CARRY_OUT] = (uintptr_t)fold->carry_out,
        [ROWS] = (uintptr_t)fold->rows,
        [BINS] = (uint64_t)fold->bins,
        [GROUP] = (uint64_t)fold->group,
        [CARRIED] = (uint64_t)fold->carried,
        [FRAMES] = (uint64_t)fold->frames,
        [TILES] = (uint64_t)tiles,
        [PER_TILE] = (uint64_t)(FIXED_ONE / tiles),
        [ROW_COUNT] = (uint64_t)fold_rows(fold),
        [WEIGHT] = gpu_real_parameter(fold_weight(fold), BRIM_DOUBLE),
    };
    const gpu_kernel *kernel = NULL;

    TRY(gpu_kernel_once(device, gpu_of(device)->fold_kernels, variant, build_fold, &kernel));
    return gpu_launch(device, kernel, tiles * fold_groups(fold), parameters, stream);
}
