/* From a caller's descriptor to a problem. */
#ifndef BRIM_API_REQUEST_H
#define BRIM_API_REQUEST_H

#include "core/problem.h"

typedef struct request {
    /* The descriptors at this version's size, with rank, direction, scale and input lengths filled in. `fft.steps` and
     * `fft.layout` are still the caller's pointers, and `fft.batch` may still be 0. */
    brim_fft fft;
    brim_steps steps;

    problem problem; /* its store.factors is still the caller's pointer, perhaps to a device */

    bool empty;          /* the batch has no items, and the problem's batch dimensions mean nothing */
    int64_t first_count; /* the most that brim_run.batch may be */
} request;

/* Checks everything about `fft` that does not depend on a device. */
brim_status request_read(const brim_fft *fft, request *r);

#endif
