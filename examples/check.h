/* The examples' error handling: say what failed, and stop. */
#ifndef EXAMPLES_CHECK_H
#define EXAMPLES_CHECK_H

#include <brimstone.h>
#include <stdio.h>
#include <stdlib.h>

/* Passes on the two statuses that are no error. */
static inline brim_status check(brim_status status)
{
    if (status != BRIM_OK && status != BRIM_NOT_READY && status != BRIM_END) {
        fprintf(stderr, "%s\n", brim_last_error());
        exit(EXIT_FAILURE);
    }
    return status;
}

/* Pinned host memory, which both this program and the device's plans can use. */
static inline void *shared_memory(brim_device *device, size_t bytes)
{
    void *memory;

    check(brim_alloc_host(device, &memory, bytes));
    return memory;
}

static inline void *device_memory(brim_device *device, size_t bytes)
{
    void *memory;

    check(brim_alloc(device, &memory, bytes));
    return memory;
}

/* Plans a transform, runs it and waits for it. A program with more data to come would keep the plan. */
static inline void transform_once(brim_device *device, const brim_fft *fft, const void *in, void *out)
{
    brim_plan *plan;

    check(brim_plan_fft(&plan, device, fft));
    check(brim_execute(plan, in, out, NULL));
    check(brim_device_synchronize(device));
    brim_plan_destroy(plan);
}

/* The same for a convolution, whose filter such a program would also keep. */
static inline void convolve_once(brim_device *device, const brim_convolution *convolution, const void *taps,
                                 const void *in, void *out)
{
    brim_plan *plan;

    check(brim_plan_convolution(&plan, device, convolution));

    void *filter = device_memory(device, brim_plan_filter_size(plan));

    check(brim_prepare_filter(plan, taps, filter, NULL));
    check(brim_execute(plan, in, out, &(brim_run){BRIM_RUN_INIT, .filter = filter}));
    check(brim_device_synchronize(device));
    brim_free(device, filter);
    brim_plan_destroy(plan);
}

#endif
