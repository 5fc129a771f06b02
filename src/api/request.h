/* From a caller's descriptor to a problem. */
#ifndef BRIM_API_REQUEST_H
#define BRIM_API_REQUEST_H

#include "api/placement.h"

typedef struct request {
    /* The descriptors at this version's size, with rank, direction, scale and input lengths filled in. `fft.steps` and
     * `fft.layout` are still the caller's pointers, and `fft.batch` may still be 0. */
    brim_fft fft;
    brim_steps steps;

    problem problem;
    batch_size batch;
} request;

/* Checks everything about `fft` that does not depend on a device. */
brim_status request_read(const brim_fft *fft, request *r);

#endif
