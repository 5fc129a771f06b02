#include "gpu/step_tables.h"

#include "core/memory.h"
#include "core/roots.h"
#include "core/status.h"
#include "gpu/codegen/steps.h"
#include "gpu/runtime/pool.h"

#include <stdlib.h>

static brim_status load_windows(gpu_device *gpu, const problem *p, step_tables *tables)
{
    const size_t count = (size_t)window_start(p, p->rank);
    const size_t real_bytes = precision_bytes(p->precision);

    if (count == 0)
        return BRIM_OK;

    void *weights = host_aligned(count, real_bytes);

    if (!weights)
        return BRIM_ERROR_MEMORY;
    for (int axis = 0; axis < p->rank; axis++)
        for (int64_t j = 0, start = window_start(p, axis); p->load.window[axis] && j < p->in.length[axis]; j++)
            put_real((int)real_bytes, weights, start + j, p->load.window[axis][j]);

    const brim_status status = gpu_table_upload(gpu, weights, count * real_bytes, &tables->windows);

    free(weights);
    tables->bytes += count * real_bytes;
    return status;
}

static size_t factor_bytes(const problem *p, side at, const factor_array *factor)
{
    int64_t scalars = factor->complex ? 2 : 1;

    for (int axis = 0; axis < p->rank; axis++)
        scalars += (array_at(p, at)->length[axis] - 1) * factor->stride[axis];
    for (int i = 0; i < p->batch_rank; i++)
        scalars += (p->batch[i] - 1) * factor->batch_stride[i];
    return (size_t)scalars * precision_bytes(p->precision);
}

brim_status step_tables_load(gpu_device *gpu, const problem *p, step_tables *tables)
{
    for (side at = SIDE_IN; at < SIDE_COUNT; at++) {
        for (int f = 0; f < factors_at(p, at)->count; f++) {
            const factor_array *factor = &factors_at(p, at)->factor[f];

            if (!factor->table)
                continue;
            TRY(gpu_table_upload(gpu, factor->table, factor_bytes(p, at, factor), &tables->factors[at][f]));
            tables->bytes += factor_bytes(p, at, factor);
        }
    }
    return load_windows(gpu, p, tables);
}

void step_tables_release(gpu_device *gpu, const step_tables *tables)
{
    gpu_table_release(gpu, tables->windows);
    for (side at = SIDE_IN; at < SIDE_COUNT; at++)
        for (int f = 0; f < MAX_STEP_FACTORS; f++)
            gpu_table_release(gpu, tables->factors[at][f]);
}

void step_tables_supply(const step_tables *tables, device_call *call)
{
    for (int f = 0; f < MAX_STEP_FACTORS; f++) {
        if (tables->factors[SIDE_IN][f])
            call->before[f] = tables->factors[SIDE_IN][f];
        if (tables->factors[SIDE_OUT][f])
            call->after[f] = tables->factors[SIDE_OUT][f];
    }
}
