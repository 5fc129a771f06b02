/* From a caller's brim_stft to a problem. */
#ifndef BRIM_API_STFT_REQUEST_H
#define BRIM_API_STFT_REQUEST_H

#include "api/request.h"
#include "plan/stft.h"

typedef struct stft_request {
    request frame;
    stft_problem stft;
    problem arrays; /* whole, with the frame's batch. Axis 0 is the samples and the frames, and axis 1 the bins */
} stft_request;

brim_status stft_request_read(const brim_stft *descriptor, stft_request *r);

#endif
