/* The version that this library stands in for, and the functions that it has only so that programs load. */
#include "status.h"

cufftResult cufftGetVersion(int *version)
{
    if (!version)
        return CUFFT_INVALID_VALUE;
    *version = STANDS_FOR_MAJOR * 1000 + STANDS_FOR_MINOR * 100 + STANDS_FOR_PATCH;
    return CUFFT_SUCCESS;
}

cufftResult cufftGetProperty(int part, int *value)
{
    static const int parts[] = {STANDS_FOR_MAJOR, STANDS_FOR_MINOR, STANDS_FOR_PATCH};

    if (!value)
        return CUFFT_INVALID_VALUE;
    if (part < MAJOR_VERSION || part > PATCH_LEVEL)
        return CUFFT_INVALID_TYPE;
    *value = parts[part];
    return CUFFT_SUCCESS;
}

static cufftResult refuse_several_gpus(void)
{
    return refuse(CUFFT_NOT_SUPPORTED, "a transform across several GPUs");
}

/* As from NVIDIA's shared library, which leaves this older kind to the static one. */
static cufftResult refuse_linked_callback(void)
{
    return refuse(CUFFT_NOT_IMPLEMENTED, "a callback");
}

static cufftResult refuse_compiled_callback(void)
{
    return refuse(CUFFT_NOT_SUPPORTED, "a callback");
}

static cufftResult refuse_undocumented(void)
{
    return refuse(CUFFT_NOT_IMPLEMENTED, "a function that cuFFT's manual does not describe");
}

/* The caller removes its own arguments, so one function that reads none serves for any list of them. */
#define REFUSED(name, refusal) \
    __attribute__((visibility("default"), alias(#refusal))) cufftResult refused_##name(void) __asm__(#name)

REFUSED(cufftXtSetGPUs, refuse_several_gpus);
REFUSED(cufftXtMalloc, refuse_several_gpus);
REFUSED(cufftXtMemcpy, refuse_several_gpus);
REFUSED(cufftXtFree, refuse_several_gpus);
REFUSED(cufftXtQueryPlan, refuse_several_gpus);
REFUSED(cufftXtExecDescriptor, refuse_several_gpus);
REFUSED(cufftXtExecDescriptorC2C, refuse_several_gpus);
REFUSED(cufftXtExecDescriptorR2C, refuse_several_gpus);
REFUSED(cufftXtExecDescriptorC2R, refuse_several_gpus);
REFUSED(cufftXtExecDescriptorZ2Z, refuse_several_gpus);
REFUSED(cufftXtExecDescriptorD2Z, refuse_several_gpus);
REFUSED(cufftXtExecDescriptorZ2D, refuse_several_gpus);
REFUSED(cufftXtSetCallback, refuse_linked_callback);
REFUSED(cufftXtClearCallback, refuse_linked_callback);
REFUSED(cufftXtSetCallbackSharedSize, refuse_linked_callback);
REFUSED(cufftXtSetJITCallback, refuse_compiled_callback);
REFUSED(__cufftXtSetJITCallback_12_7, refuse_compiled_callback);
REFUSED(cufftXtMakePlanGuru64, refuse_undocumented);
REFUSED(cufftDebug, refuse_undocumented);
