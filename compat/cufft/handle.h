/* What a cufftHandle names. As in cuFFT, the calls that change one are for one thread at a time. */
#ifndef BRIMSTONE_CUFFT_HANDLE_H
#define BRIMSTONE_CUFFT_HANDLE_H

#include "variants.h"

typedef struct cufft_plan {
    cufftHandle handle;
    variant_set *variants; /* NULL until the plan is made */
    brim_stream stream;

    size_t work_bytes; /* 0 under the minimal policy: each call then borrows from the device's pool */
    void *work_area;
    bool owns_work_area;
    bool caller_allocates;

    long long is_patient; /* it tunes cuFFT's own compiler, so it is only kept */
} cufft_plan;

/* NULL for a handle that was destroyed, or never created. */
cufft_plan *plan_of(cufftHandle handle);

/* Also NULL if the plan has not been made. */
cufft_plan *made_plan_of(cufftHandle handle);

#endif
