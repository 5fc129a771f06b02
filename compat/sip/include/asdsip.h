/* The FFT and scaling operators of the SiP interface, on Brimstone's devices.
 *
 * Nothing is normalised, and the direction is the exponent's sign for every type. An argument error writes nothing, and
 * aclGetRecentErrMsg() names it. A handle belongs to the device that was current when it was planned, and may be
 * destroyed while its work is still queued. What is a reference in C++ is a pointer in C. */
#ifndef BRIMSTONE_SIP_ASDSIP_H
#define BRIMSTONE_SIP_ASDSIP_H

#include "acl/acl.h"
#include "aclnn/acl_meta.h"

#ifdef __cplusplus
#include <complex>
#include <cstdio>
#include <cstdlib>

#define ASDSIP_REFERENCE & // NOLINT(bugprone-macro-parentheses): part of a type
#define ASDSIP_COMPLEX std::complex<float>

namespace AsdSip
{
namespace ErrorType
{
using ::ACL_ERROR_BAD_ALLOC;
using ::ACL_ERROR_INTERNAL_ERROR;
using ::ACL_ERROR_INVALID_PARAM;
using ::ACL_ERROR_REPEAT_INITIALIZE;
using ::ACL_ERROR_UNINITIALIZE;
using ::ACL_SUCCESS;
} // namespace ErrorType

extern "C" {
#else
#define ASDSIP_REFERENCE *
#define ASDSIP_COMPLEX float _Complex
#endif

typedef int AspbStatus;

/* ---- FFT ---- */

typedef void *asdFftHandle;
typedef enum asdFftType { ASCEND_FFT_C2C = 0x10, ASCEND_FFT_C2R = 0x11, ASCEND_FFT_R2C = 0x12 } asdFftType;
typedef enum asdFftDirection { ASCEND_FFT_FORWARD = 0x10, ASCEND_FFT_INVERSE = 0x11 } asdFftDirection;
typedef enum asdFft1dDimType { ASCEND_FFT_HORIZONTAL = 0x10, ASCEND_FFT_VERTICAL = 0x11 } asdFft1dDimType;

ASDSIP_API AspbStatus asdFftCreate(asdFftHandle ASDSIP_REFERENCE handle);
ASDSIP_API AspbStatus asdFftDestroy(asdFftHandle handle);
ASDSIP_API AspbStatus asdFftSetStream(asdFftHandle handle, void *stream);
ASDSIP_API AspbStatus asdFftSynchronize(asdFftHandle handle);

/* Tensors are (batchSize, fftSize) when horizontal and (fftSize, batchSize) when vertical. The complex side of a real
 * transform has fftSize / 2 + 1 bins. Planning again replaces the plan; after a failure the old one stays. */
ASDSIP_API AspbStatus asdFftMakePlan1D(asdFftHandle handle, int64_t fftSize, asdFftType fftType,
                                       asdFftDirection direction, int64_t batchSize, asdFft1dDimType dimType);

/* Tensors are (batchSize, fftSizeX, fftSizeY), with fftSizeY / 2 + 1 bins on the complex side of a real transform. */
ASDSIP_API AspbStatus asdFftMakePlan2D(asdFftHandle handle, int64_t fftSizeX, int64_t fftSizeY, asdFftType fftType,
                                       asdFftDirection direction, int32_t batchSize);

ASDSIP_API AspbStatus asdFftGetType(asdFftHandle handle, asdFftType ASDSIP_REFERENCE fftType);

/* The workspace is optional: whatever a call lacks, it borrows from the device. Planning again forgets it. */
ASDSIP_API AspbStatus asdFftGetWorkspaceSize(asdFftHandle handle, size_t ASDSIP_REFERENCE workspaceSize);
ASDSIP_API AspbStatus asdFftSetWorkspace(asdFftHandle handle, void *workspace);

/* Each queues the transform on the handle's stream. The views may have any strides; two that start at the same address
 * are transformed in place. A batch of 1 may leave out its axis. */
ASDSIP_API AspbStatus asdFftExecC2C(asdFftHandle handle, const aclTensor *input, const aclTensor *output);
ASDSIP_API AspbStatus asdFftExecC2R(asdFftHandle handle, const aclTensor *input, const aclTensor *output);
ASDSIP_API AspbStatus asdFftExecR2C(asdFftHandle handle, const aclTensor *input, const aclTensor *output);

/* ---- Scaling ---- */

typedef void *asdBlasHandle;

ASDSIP_API AspbStatus asdBlasCreate(asdBlasHandle ASDSIP_REFERENCE handle);
ASDSIP_API AspbStatus asdBlasDestroy(asdBlasHandle handle);
ASDSIP_API AspbStatus asdBlasSetStream(asdBlasHandle handle, void *stream);
ASDSIP_API AspbStatus asdBlasSynchronize(asdBlasHandle handle);
ASDSIP_API AspbStatus asdBlasMakeCalPlan(asdBlasHandle handle);

/* Scaling needs no workspace: the size is 0. */
ASDSIP_API AspbStatus asdBlasGetWorkspaceSize(asdBlasHandle handle, size_t ASDSIP_REFERENCE workspaceSize);
ASDSIP_API AspbStatus asdBlasSetWorkspace(asdBlasHandle handle, void *workspace);

/* Each queues x[i * incx] *= alpha for i below n, counting the elements of a view of one or two dimensions in row
 * order. Sscal takes ACL_FLOAT, and the other two ACL_COMPLEX64. */
ASDSIP_API AspbStatus asdBlasSscal(asdBlasHandle handle, int64_t n, const float ASDSIP_REFERENCE alpha, aclTensor *x,
                                   int64_t incx);
ASDSIP_API AspbStatus asdBlasCsscal(asdBlasHandle handle, int64_t n, const float ASDSIP_REFERENCE alpha, aclTensor *x,
                                    int64_t incx);
ASDSIP_API AspbStatus asdBlasCscal(asdBlasHandle handle, int64_t n, const ASDSIP_COMPLEX ASDSIP_REFERENCE alpha,
                                   aclTensor *x, int64_t incx);

#ifdef __cplusplus
}
} // namespace AsdSip
#endif

#endif
