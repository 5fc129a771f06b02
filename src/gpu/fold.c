/* The pipeline's fold. A block takes a few bins of one group of frames, and its lanes share those frames out. The order
 * of the sums is fixed, so a result does not depend on how blocks are scheduled. */
#include "gpu/fold.h"

#include "core/integers.h"
#include "core/status.h"
#include "gpu/runtime/module.h"
#include "ir/functions.h"

#include <math.h>
#include <stdio.h>

/* More bins to a block make wider loads; more lanes and loads in flight shorten a long group. */
enum { FOLD_BINS = 16, FOLD_LANES = 16, FOLD_DEPTH = 8, FOLD_THREADS = FOLD_BINS * FOLD_LANES };

/* A group has a power of two of blocks, TILES, so that a kernel can divide by it: PER_TILE is FIXED_ONE / TILES. */
static const int64_t FIXED_ONE = (int64_t)1 << 31;

enum {
    SPECTRA,
    CARRY_IN,
    CARRY_OUT,
    ROWS,
    BINS,
    GROUP,
    CARRIED,
    FRAMES,
    TILES,
    PER_TILE,
    ROW_COUNT,
    WEIGHT,
    DECIBELS,
    PARAMETERS
};

/* Double bins get a total at each of these scales, of which one is in range; float ones need only the first. */
enum { SCALES = 3 };
static const int SHIFTS[SCALES] = {0, FOLD_SHIFT, -FOLD_SHIFT};

typedef struct folder {
    ir_builder *b;
    ir_type type;
    bool mean;
    int scales;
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
static ir_value bin_address(const folder *f, int array, ir_access access, ir_value row)
{
    ir_builder *b = f->b;
    const ir_value index = ir_add(b, ir_mul(b, row, count_parameter(f, BINS)), f->bin);

    return ir_mad(b, index, access.count * (int64_t)ir_type_bytes(access.element), count_parameter(f, array));
}

static ir_value scaled_power(const folder *f, const ir_value *parts, int scale)
{
    ir_builder *b = f->b;
    const ir_value factor = ir_real(b, IR_F64, ldexp(1, SHIFTS[scale]));
    const ir_value re = ir_mul(b, ir_convert(b, IR_F64, parts[0]), factor);
    const ir_value im = ir_mul(b, ir_convert(b, IR_F64, parts[1]), factor);

    return ir_power(b, (ir_complex){re, im});
}

static void fold_lane(const folder *f, ir_value *totals)
{
    ir_builder *b = f->b;
    const ir_access bin = {.space = IR_GLOBAL, .element = f->type, .count = 2};
    const ir_value group = count_parameter(f, GROUP);
    const ir_value start = ir_sub(b, ir_mul(b, f->group, group), count_parameter(f, CARRIED));
    const ir_value end = ir_min(b, ir_add(b, start, group), count_parameter(f, FRAMES));
    const ir_value next = ir_variable(b, ir_add(b, ir_max(b, start, ir_int(b, IR_I64, 0)), f->lane));
    ir_value parts[FOLD_DEPTH][2];

    for (int scale = 0; scale < f->scales; scale++)
        totals[scale] = ir_variable(b, ir_real(b, IR_F64, 0));
    ir_loop(b);

    const ir_value first = ir_read(b, next);

    ir_while(b, ir_less(b, first, end));
    for (int i = 0; i < FOLD_DEPTH; i++) {
        const ir_value frame = ir_plus(b, first, (int64_t)i * FOLD_LANES);

        ir_load(b, bin, bin_address(f, SPECTRA, bin, frame), ir_and(b, f->has_bin, ir_less(b, frame, end)), parts[i]);
    }
    for (int scale = 0; scale < f->scales; scale++) {
        ir_value total = scaled_power(f, parts[0], scale);

        for (int i = 1; i < FOLD_DEPTH; i++)
            total = combine(f, total, scaled_power(f, parts[i], scale));
        ir_assign(b, totals[scale], combine(f, ir_read(b, totals[scale]), total));
    }
    ir_assign(b, next, ir_plus(b, first, (int64_t)FOLD_DEPTH * FOLD_LANES));
    ir_end(b);
    for (int scale = 0; scale < f->scales; scale++)
        totals[scale] = ir_read(b, totals[scale]);
}

/* Of three values, the one for the scale whose total is in range. */
static ir_value in_range(const folder *f, const ir_value *totals, const ir_value *values)
{
    ir_builder *b = f->b;

    if (f->scales == 1)
        return values[0];

    const ir_value small = ir_less(b, totals[0], ir_real(b, IR_F64, 1 / FOLD_SAFE_POWER));
    const ir_value large = ir_less(b, ir_real(b, IR_F64, FOLD_SAFE_POWER), totals[0]);

    return ir_select(b, small, values[1], ir_select(b, large, values[2], values[0]));
}

static ir_value result_in_range(const folder *f, const ir_value *totals)
{
    ir_builder *b = f->b;
    ir_value factors[SCALES];
    ir_value exponents[SCALES];

    for (int scale = 0; scale < SCALES; scale++) {
        factors[scale] = ir_real(b, IR_F64, ldexp(1, -SHIFTS[scale]));
        exponents[scale] = ir_real(b, IR_F64, -SHIFTS[scale]);
    }

    const ir_value power = ir_mul(b, in_range(f, totals, totals), ir_parameter(b, IR_F64, WEIGHT));
    const ir_value factor = in_range(f, totals, factors);

    return ir_select(b, ir_is(b, count_parameter(f, DECIBELS), 0), ir_mul(b, ir_mul(b, power, factor), factor),
                     ir_decibels(b, power, in_range(f, totals, exponents)));
}

static void finish_bin(const folder *f, ir_value *totals)
{
    ir_builder *b = f->b;
    const ir_access carry = {.space = IR_GLOBAL, .element = IR_F64, .count = 1};
    const ir_access row = {.space = IR_GLOBAL, .element = f->type, .count = 1};
    const ir_value carries = ir_less(b, ir_int(b, IR_I64, 0), count_parameter(f, CARRIED));
    const ir_value finished = ir_less(b, f->group, count_parameter(f, ROW_COUNT));

    for (int scale = 0; scale < f->scales; scale++) {
        const ir_value carry_row = ir_int(b, IR_I64, scale);
        ir_value carried = IR_NONE;

        ir_load(b, carry, bin_address(f, CARRY_IN, carry, carry_row), ir_and(b, ir_is(b, f->group, 0), carries),
                &carried);
        totals[scale] = combine(f, totals[scale], carried);
        ir_store(b, carry, bin_address(f, CARRY_OUT, carry, carry_row), ir_not(b, finished), &totals[scale]);
    }

    const ir_value result = ir_convert(b, f->type, result_in_range(f, totals));

    ir_store(b, row, bin_address(f, ROWS, row, f->group), finished, &result);
}

/* Where the thread of this bin and the lane `lanes` further on leaves a total for the others. */
static ir_value shared_total(const folder *f, int scale, int64_t lanes)
{
    const ir_value thread = ir_thread(f->b, FOLD_THREADS);

    return ir_times(f->b, ir_plus(f->b, thread, (int64_t)scale * FOLD_THREADS + lanes * FOLD_BINS), sizeof(double));
}

static void build_fold(ir_kernel *code, int variant)
{
    const ir_access shared = {.space = IR_SHARED, .element = IR_F64, .count = 1};
    const bool wide = variant % 2 == BRIM_DOUBLE;
    ir_builder *b = &code->body;
    folder f = {.b = b, .type = wide ? IR_F64 : IR_F32, .mean = variant / 2 == 0, .scales = wide ? SCALES : 1};
    const ir_value thread = ir_thread(b, FOLD_THREADS);
    const ir_value tiles = count_parameter(&f, TILES);
    ir_value totals[SCALES];

    (void)snprintf(code->name, sizeof code->name, "brim_fold_%d", variant);
    code->threads = FOLD_THREADS;
    code->shared_bytes = (size_t)f.scales * FOLD_THREADS * sizeof(double);
    code->parameter_count = PARAMETERS;
    f.group = ir_div(b, ir_mul(b, ir_block(b), count_parameter(&f, PER_TILE)), FIXED_ONE);
    f.bin = ir_mad(b, ir_sub(b, ir_block(b), ir_mul(b, f.group, tiles)), FOLD_BINS, ir_rem(b, thread, FOLD_BINS));
    f.lane = ir_div(b, thread, FOLD_BINS);
    f.has_bin = ir_less(b, f.bin, count_parameter(&f, BINS));
    fold_lane(&f, totals);
    for (int scale = 0; scale < f.scales; scale++)
        ir_store(b, shared, shared_total(&f, scale, 0), IR_NONE, &totals[scale]);
    ir_synchronize(b, IR_BARRIER);
    ir_if(b, ir_and(b, f.has_bin, ir_is(b, f.lane, 0)));
    for (int scale = 0; scale < f.scales; scale++) {
        for (int64_t lane = 1; lane < FOLD_LANES; lane++) {
            ir_value other = IR_NONE;

            ir_load(b, shared, shared_total(&f, scale, lane), IR_NONE, &other);
            totals[scale] = combine(&f, totals[scale], other);
        }
    }
    finish_bin(&f, totals);
    ir_end(b);
}

brim_status gpu_fold(brim_device *device, const device_fold *fold, brim_stream stream)
{
    const int variant = 2 * (fold->kind == BRIM_FOLD_MAX) + (int)fold->precision;
    const int64_t tiles = (int64_t)1 << floor_log2(2 * divide_up(fold->bins, FOLD_BINS) - 1);
    const uint64_t parameters[PARAMETERS] = {
        [SPECTRA] = (uintptr_t)fold->spectra,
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
        [DECIBELS] = fold->decibels,
        [WEIGHT] = gpu_real_parameter(fold_weight(fold), BRIM_DOUBLE),
    };
    const gpu_kernel *kernel = NULL;

    TRY(gpu_kernel_once(gpu_of(device), gpu_of(device)->fold_kernels, variant, build_fold, &kernel));
    return gpu_launch_alone(gpu_of(device), kernel, tiles * fold_groups(fold), parameters, stream);
}
