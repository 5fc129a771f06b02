/* Failures as cuFFT's statuses. A status says little, so the reason goes into the report of `brimstone run`. */
#ifndef BRIMSTONE_CUFFT_STATUS_H
#define BRIMSTONE_CUFFT_STATUS_H

#include "interface.h"
#include "report.h"

#include <brimstone.h>

#define REPORTED_NAME "cuFFT"

#define RETURN_IF_FAILED(call)            \
    do {                                  \
        const cufftResult result_ = call; \
        if (result_ != CUFFT_SUCCESS)     \
            return result_;               \
    } while (0)

static inline cufftResult refuse(cufftResult result, const char *reason)
{
    report_refused(REPORTED_NAME, reason);
    return result;
}

/* `device_failure` is what a failure of the GPU is called at this point. */
static inline cufftResult result_of(brim_status status, cufftResult device_failure)
{
    switch (status) {
    case BRIM_OK:
        return CUFFT_SUCCESS;
    case BRIM_ERROR_ARGUMENT:
        return refuse(CUFFT_INVALID_VALUE, brim_last_error());
    case BRIM_ERROR_LIMIT:
        return refuse(CUFFT_INVALID_SIZE, brim_last_error());
    case BRIM_ERROR_MEMORY:
        return refuse(CUFFT_ALLOC_FAILED, brim_last_error());
    default:
        return refuse(device_failure, brim_last_error());
    }
}

#endif
