/* From a caller's brim_istft to the problem of its plan. */
#ifndef BRIM_API_ISTFT_REQUEST_H
#define BRIM_API_ISTFT_REQUEST_H

#include "api/placement.h"
#include "plan/istft.h"

/* Checks everything about `descriptor` but that its window can be inverted. */
brim_status istft_request_read(brim_device *device, const brim_istft *descriptor, istft_problem *s, batch_size *batch);

#endif
