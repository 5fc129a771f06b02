/* The part of the ACL runtime that SiP programs use, on Brimstone's devices.
 *
 * Every call returns ACL_SUCCESS or an error: 1xxxxx is the caller's mistake, 2xxxxx a lack of resources and 5xxxxx an
 * internal or device failure. Any thread may call any function. */
#ifndef BRIMSTONE_SIP_ACL_H
#define BRIMSTONE_SIP_ACL_H

#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__)
#define ASDSIP_API __attribute__((visibility("default")))
#else
#define ASDSIP_API
#endif

/* An int that is a constant expression in either language. */
#ifdef __cplusplus
#define ASDSIP_CONSTANT(name, value) constexpr int name = (value) // NOLINT(bugprone-macro-parentheses): a declaration
extern "C" {
#else
#define ASDSIP_CONSTANT(name, value) enum { name = (value) }
#endif

typedef int aclError;
ASDSIP_CONSTANT(ACL_SUCCESS, 0);
ASDSIP_CONSTANT(ACL_ERROR_INVALID_PARAM, 100000);
ASDSIP_CONSTANT(ACL_ERROR_UNINITIALIZE, 100001); /* aclInit() or aclrtSetDevice() has not been called */
ASDSIP_CONSTANT(ACL_ERROR_REPEAT_INITIALIZE, 100002);
ASDSIP_CONSTANT(ACL_ERROR_BAD_ALLOC, 200000);
ASDSIP_CONSTANT(ACL_ERROR_INTERNAL_ERROR, 500000);

typedef enum aclDataType { ACL_FLOAT = 0, ACL_COMPLEX64 = 16 } aclDataType;
typedef enum aclFormat { ACL_FORMAT_ND = 2 } aclFormat;
typedef enum aclrtMemMallocPolicy { ACL_MEM_MALLOC_HUGE_FIRST = 0 } aclrtMemMallocPolicy;
typedef enum aclrtMemcpyKind {
    ACL_MEMCPY_HOST_TO_HOST = 0,
    ACL_MEMCPY_HOST_TO_DEVICE = 1,
    ACL_MEMCPY_DEVICE_TO_HOST = 2,
    ACL_MEMCPY_DEVICE_TO_DEVICE = 3
} aclrtMemcpyKind;

/* From aclrtCreateStream(), or NULL for the current device's default stream. */
typedef void *aclrtStream;

/* `configPath` is ignored. After aclFinalize() it may be called again. */
ASDSIP_API aclError aclInit(const char *configPath);

/* Resets every device. Memory, streams and handles that are left can still be freed. */
ASDSIP_API aclError aclFinalize(void);

/* One line on this thread's latest failure; "" before the first. */
ASDSIP_API const char *aclGetRecentErrMsg(void);

/* The number of GPUs, or 1 where there is none. */
ASDSIP_API aclError aclrtGetDeviceCount(uint32_t *count);

/* Makes that GPU this thread's current device; without a GPU, device 0 is the CPU. $BRIMSTONE_DEVICE overrides the
 * choice. A thread that has set none uses the one that was set last. */
ASDSIP_API aclError aclrtSetDevice(int32_t deviceId);

/* Waits for the device and undoes one aclrtSetDevice(). */
ASDSIP_API aclError aclrtResetDevice(int32_t deviceId);

ASDSIP_API aclError aclrtSynchronizeDevice(void);

ASDSIP_API aclError aclrtCreateStream(aclrtStream *stream);
ASDSIP_API aclError aclrtDestroyStream(aclrtStream stream); /* work that is still queued completes */
ASDSIP_API aclError aclrtSynchronizeStream(aclrtStream stream);

/* 0 bytes gives NULL, and freeing NULL does nothing. `policy` is ignored. Host memory is pinned. */
ASDSIP_API aclError aclrtMalloc(void **devPtr, size_t size, aclrtMemMallocPolicy policy);
ASDSIP_API aclError aclrtFree(void *devPtr);
ASDSIP_API aclError aclrtMallocHost(void **hostPtr, size_t size);
ASDSIP_API aclError aclrtFreeHost(void *hostPtr);

/* Sizes are in bytes. A `count` beyond `dstCapacity` is an error that writes nothing. */
ASDSIP_API aclError aclrtMemcpy(void *dst, size_t dstCapacity, const void *src, size_t count, aclrtMemcpyKind kind);
ASDSIP_API aclError aclrtMemcpyAsync(void *dst, size_t dstCapacity, const void *src, size_t count, aclrtMemcpyKind kind,
                                     aclrtStream stream);
ASDSIP_API aclError aclrtMemset(void *dst, size_t dstCapacity, int32_t value, size_t count);

#ifdef __cplusplus
}
#endif

#endif
