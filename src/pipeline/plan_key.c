#include "pipeline/plan_key.h"

#include "api/memory.h"
#include "core/memory.h"
#include "core/status.h"

#include <string.h>

/* The descriptors are compared whole, so that no field can be forgotten. Padding that differs only costs a plan. */
typedef struct key_start {
    brim_fft fft;
    brim_steps steps;
    int64_t threads;
} key_start;

static size_t window_bytes(const request *r, int axis)
{
    return r->steps.window[axis] ? (size_t)r->steps.input_length[axis] * sizeof(double) : 0;
}

brim_status plan_key_make(brim_device *device, const request *r, const framing *f, void **key, size_t *bytes)
{
    /* Stands for any table's address. */
    static const double PRESENT;
    const size_t spectrum_bytes = r->steps.spectrum ? (size_t)f->bins * 2 * precision_bytes(r->fft.precision) : 0;

    *bytes = sizeof(key_start) + spectrum_bytes;
    for (int axis = 0; axis < r->fft.rank; axis++)
        *bytes += window_bytes(r, axis);
    *key = host_resized(NULL, *bytes, 1);
    if (!*key)
        return BRIM_ERROR_MEMORY;

    key_start *start = *key;
    char *table = (char *)(start + 1);

    memcpy(&start->fft, &r->fft, sizeof r->fft);
    memcpy(&start->steps, &r->steps, sizeof r->steps);
    start->threads = atomic_load(&device->threads);
    start->fft.steps = NULL;
    for (int axis = 0; axis < r->fft.rank; axis++) {
        if (!r->steps.window[axis])
            continue;
        TRY(check_host_memory(device, "steps.window", r->steps.window[axis]));
        memcpy(table, r->steps.window[axis], window_bytes(r, axis));
        table += window_bytes(r, axis);
        start->steps.window[axis] = &PRESENT;
    }
    if (!r->steps.spectrum)
        return BRIM_OK;
    start->steps.spectrum = &PRESENT;
    return copy_to_host(device, table, r->steps.spectrum, spectrum_bytes);
}
