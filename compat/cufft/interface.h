/* cuFFT's binary interface, as its manual describes it. Programs are built with NVIDIA's headers; where those are
 * installed, the tests are too. */
#ifndef BRIMSTONE_CUFFT_INTERFACE_H
#define BRIMSTONE_CUFFT_INTERFACE_H

#include <stddef.h>

typedef int cufftHandle;

typedef enum cufftResult {
    CUFFT_SUCCESS = 0,
    CUFFT_INVALID_PLAN = 1,
    CUFFT_ALLOC_FAILED = 2,
    CUFFT_INVALID_TYPE = 3,
    CUFFT_INVALID_VALUE = 4,
    CUFFT_INTERNAL_ERROR = 5,
    CUFFT_EXEC_FAILED = 6,
    CUFFT_SETUP_FAILED = 7,
    CUFFT_INVALID_SIZE = 8,
    CUFFT_NO_WORKSPACE = 13,
    CUFFT_NOT_IMPLEMENTED = 14,
    CUFFT_NOT_SUPPORTED = 16
} cufftResult;

typedef enum cufftType {
    CUFFT_C2C = 41,
    CUFFT_R2C = 42,
    CUFFT_C2R = 44,
    CUFFT_Z2Z = 105,
    CUFFT_D2Z = 106,
    CUFFT_Z2D = 108
} cufftType;

typedef enum cudaDataType {
    CUDA_R_32F = 0,
    CUDA_R_64F = 1,
    CUDA_R_16F = 2,
    CUDA_C_32F = 4,
    CUDA_C_64F = 5,
    CUDA_C_16F = 6,
    CUDA_R_16BF = 14,
    CUDA_C_16BF = 15
} cudaDataType;

enum { CUFFT_PLAN_NULL = -1 };
enum { CUFFT_FORWARD = -1, CUFFT_INVERSE = 1 };
enum { MAJOR_VERSION, MINOR_VERSION, PATCH_LEVEL };
enum { CUFFT_WORKAREA_MINIMAL, CUFFT_WORKAREA_USER, CUFFT_WORKAREA_PERFORMANCE };
enum { NVFFT_PLAN_PROPERTY_INT64_PATIENT_JIT = 1, NVFFT_PLAN_PROPERTY_INT64_MAX_NUM_HOST_THREADS };

/* Parameter lists that several functions share. */
#define MANY_PARAMETERS(integer)                                                                                  \
    int rank, integer n[], integer inembed[], integer istride, integer idist, integer onembed[], integer ostride, \
        integer odist, cufftType type, integer batch
#define XT_PARAMETERS                                                                                        \
    int rank, long long *n, long long *inembed, long long istride, long long idist, cudaDataType input_type, \
        long long *onembed, long long ostride, long long odist, cudaDataType output_type, long long batch,   \
        size_t *work_bytes, cudaDataType execution_type

#pragma GCC visibility push(default)

cufftResult cufftGetVersion(int *version);
cufftResult cufftGetProperty(int part, int *value);

cufftResult cufftCreate(cufftHandle *handle);
cufftResult cufftDestroy(cufftHandle handle);

cufftResult cufftPlan1d(cufftHandle *handle, int nx, cufftType type, int batch);
cufftResult cufftPlan2d(cufftHandle *handle, int nx, int ny, cufftType type);
cufftResult cufftPlan3d(cufftHandle *handle, int nx, int ny, int nz, cufftType type);
cufftResult cufftPlanMany(cufftHandle *handle, MANY_PARAMETERS(int));

cufftResult cufftMakePlan1d(cufftHandle handle, int nx, cufftType type, int batch, size_t *work_bytes);
cufftResult cufftMakePlan2d(cufftHandle handle, int nx, int ny, cufftType type, size_t *work_bytes);
cufftResult cufftMakePlan3d(cufftHandle handle, int nx, int ny, int nz, cufftType type, size_t *work_bytes);
cufftResult cufftMakePlanMany(cufftHandle handle, MANY_PARAMETERS(int), size_t *work_bytes);
cufftResult cufftMakePlanMany64(cufftHandle handle, MANY_PARAMETERS(long long), size_t *work_bytes);
cufftResult cufftXtMakePlanMany(cufftHandle handle, XT_PARAMETERS);

cufftResult cufftEstimate1d(int nx, cufftType type, int batch, size_t *work_bytes);
cufftResult cufftEstimate2d(int nx, int ny, cufftType type, size_t *work_bytes);
cufftResult cufftEstimate3d(int nx, int ny, int nz, cufftType type, size_t *work_bytes);
cufftResult cufftEstimateMany(MANY_PARAMETERS(int), size_t *work_bytes);

cufftResult cufftGetSize1d(cufftHandle handle, int nx, cufftType type, int batch, size_t *work_bytes);
cufftResult cufftGetSize2d(cufftHandle handle, int nx, int ny, cufftType type, size_t *work_bytes);
cufftResult cufftGetSize3d(cufftHandle handle, int nx, int ny, int nz, cufftType type, size_t *work_bytes);
cufftResult cufftGetSizeMany(cufftHandle handle, MANY_PARAMETERS(int), size_t *work_bytes);
cufftResult cufftGetSizeMany64(cufftHandle handle, MANY_PARAMETERS(long long), size_t *work_bytes);
cufftResult cufftXtGetSizeMany(cufftHandle handle, XT_PARAMETERS);

cufftResult cufftGetSize(cufftHandle handle, size_t *work_bytes);
cufftResult cufftSetAutoAllocation(cufftHandle handle, int allocates);
cufftResult cufftSetWorkArea(cufftHandle handle, void *work_area);
cufftResult cufftXtSetWorkArea(cufftHandle handle, void **work_areas);
cufftResult cufftXtSetWorkAreaPolicy(cufftHandle handle, int policy, size_t *work_bytes);
cufftResult cufftSetStream(cufftHandle handle, void *stream);
cufftResult cufftSetPlanPropertyInt64(cufftHandle handle, int property, long long value);
cufftResult cufftGetPlanPropertyInt64(cufftHandle handle, int property, long long *value);
cufftResult cufftResetPlanProperty(cufftHandle handle, int property);

cufftResult cufftExecC2C(cufftHandle handle, void *in, void *out, int direction);
cufftResult cufftExecR2C(cufftHandle handle, void *in, void *out);
cufftResult cufftExecC2R(cufftHandle handle, void *in, void *out);
cufftResult cufftExecZ2Z(cufftHandle handle, void *in, void *out, int direction);
cufftResult cufftExecD2Z(cufftHandle handle, void *in, void *out);
cufftResult cufftExecZ2D(cufftHandle handle, void *in, void *out);
cufftResult cufftXtExec(cufftHandle handle, void *in, void *out, int direction);

/* These only refuse, as do others that library.c defines. */
cufftResult cufftXtSetGPUs(cufftHandle handle, int count, int *ordinals);
cufftResult cufftXtSetCallback(cufftHandle handle, void **callbacks, int type, void **arguments);

#pragma GCC visibility pop

#endif
