/* From a caller's brim_convolution to a device's convolution. */
#ifndef BRIM_API_CONVOLUTION_REQUEST_H
#define BRIM_API_CONVOLUTION_REQUEST_H

#include "api/placement.h"
#include "core/convolution.h"

typedef struct convolution_request {
    brim_convolution descriptor; /* at this version's size, with its defaults filled in */
    convolution_problem convolution;
    batch_size batch;
    int64_t first_tap; /* scalars from the caller's tap (0, 0, ...) to the convolution's */
} convolution_request;

/* Checks everything about `descriptor` that does not depend on a device. */
brim_status convolution_request_read(const brim_convolution *descriptor, convolution_request *r);

#endif
