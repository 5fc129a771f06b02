/* What a cufftHandle names. As in cuFFT, the calls that change one are for one thread at a time. */
#ifndef BRIMSTONE_CUFFT_HANDLE_H
#define BRIMSTONE_CUFFT_HANDLE_H

#include "context.h"
#include "problem.h"

enum { PROPERTY_COUNT = NVFFT_PLAN_PROPERTY_INT64_MAX_NUM_HOST_THREADS };

typedef struct plan_variant {
    _Atomic(brim_plan *) plan; /* made by the first call that needs it */
    _Atomic(report_counter *) calls;
} plan_variant;

typedef struct cufft_plan {
    cufftHandle handle;
    const cuda_context *context; /* NULL until the plan is made */
    cufft_problem problem;
    plan_variant variants[VARIANT_COUNT];
    brim_stream stream;

    size_t work_bytes;
    void *work_area;
    bool owns_work_area;
    bool caller_allocates;
    bool borrows; /* each call takes its workspace from the device's pool, so `work_bytes` is 0 */

    long long properties[PROPERTY_COUNT]; /* they tune cuFFT's own compiler, so they are only kept */
} cufft_plan;

/* NULL for a handle that was destroyed, or never created. */
cufft_plan *plan_of(cufftHandle handle);

/* Also NULL if the plan has not been made. */
cufft_plan *made_plan_of(cufftHandle handle);

#endif
