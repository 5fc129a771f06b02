/* cuFFT plans on whichever GPU is current in the calling thread. */
#ifndef BRIMSTONE_CUFFT_CONTEXT_H
#define BRIMSTONE_CUFFT_CONTEXT_H

#include "status.h"

#include <stdbool.h>

/* A GPU's primary context from its creation to its reset. It is never freed, so neither are the compiled kernels. */
typedef struct cuda_context {
    brim_device *device;
    void *handle;
    unsigned long long id;
    struct cuda_context *next;
} cuda_context;

/* As in the CUDA runtime, a thread with no current context uses GPU 0. */
cufftResult context_current(const cuda_context **context);

/* False after cudaDeviceReset(), and once the driver has shut down: what was made in it must then be left alone. */
bool context_is_alive(const cuda_context *context);

#endif
