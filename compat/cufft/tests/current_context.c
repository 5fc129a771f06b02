#include "current_context.h"

#include <stddef.h>

enum { GPUS = 2, INVALID_CONTEXT = 201 };

current_context current;
static char primary[GPUS], foreign;

int cuInit(unsigned flags)
{
    return (int)flags;
}

int cuCtxGetCurrent(void **context)
{
    *context = current.ordinal == NO_CONTEXT ? NULL : &primary[current.ordinal];
    if (current.is_foreign)
        *context = &foreign;
    return 0;
}

int cuCtxGetDevice(int *ordinal)
{
    *ordinal = current.ordinal;
    return current.ordinal == NO_CONTEXT ? INVALID_CONTEXT : 0;
}

int cuCtxGetId(const char *context, unsigned long long *id)
{
    *id = context - primary + GPUS * current.resets;
    return 0;
}

int cuDevicePrimaryCtxRetain(void **context, int ordinal)
{
    *context = &primary[ordinal];
    return 0;
}

int cuDevicePrimaryCtxRelease_v2(int ordinal)
{
    return ordinal >= GPUS;
}
