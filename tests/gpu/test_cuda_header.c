/* Our declarations of the driver's interface agree with NVIDIA's. Built only where cuda.h is. */
#include "gpu/runtime/driver.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>
#include <cuda.h>

#define QUOTED(word) #word
#define EXPANDED(word) QUOTED(word)

#define assert_same_field(ours, our_field, theirs, their_field)                               \
    do {                                                                                      \
        assert_int_equal(offsetof(ours, our_field), offsetof(theirs, their_field));           \
        assert_int_equal(sizeof(((ours *)0)->our_field), sizeof(((theirs *)0)->their_field)); \
    } while (0)

/* Later headers select a third version, which drivers before CUDA 12.3 lack. All of them have the second. */
#undef cuStreamGetCaptureInfo
#define cuStreamGetCaptureInfo cuStreamGetCaptureInfo_v2
CUresult cuStreamGetCaptureInfo_v2(CUstream, CUstreamCaptureStatus *, cuuint64_t *, CUgraph *, const CUgraphNode **,
                                   size_t *);

/* The header renames each function to its current symbol, and taking the address proves that it declares one. */
static void every_symbol_is_the_version_that_the_header_selects(void **state)
{
    (void)state;
#define CHECK_SYMBOL(member, name, version, parameters) \
    assert_string_equal(#name version, EXPANDED(name)); \
    assert_int_equal(sizeof(&(name)), sizeof(void *));
    DRIVER_FUNCTIONS(CHECK_SYMBOL)
}

static void results_and_flags_match(void **state)
{
    (void)state;
    assert_int_equal(DRIVER_SUCCESS, CUDA_SUCCESS);
    assert_int_equal(DRIVER_ERROR_INVALID_VALUE, CUDA_ERROR_INVALID_VALUE);
    assert_int_equal(DRIVER_ERROR_OUT_OF_MEMORY, CUDA_ERROR_OUT_OF_MEMORY);
    assert_int_equal(DRIVER_ERROR_NO_DEVICE, CUDA_ERROR_NO_DEVICE);
    assert_int_equal(DRIVER_ERROR_NOT_READY, CUDA_ERROR_NOT_READY);
    assert_int_equal(DRIVER_ERROR_ALREADY_REGISTERED, CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED);
    assert_int_equal(DRIVER_ERROR_NOT_INITIALIZED, CUDA_ERROR_NOT_INITIALIZED);
    assert_int_equal(DRIVER_ERROR_CAPTURE_IMPLICIT, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
    assert_int_equal(DRIVER_CAPTURE_NONE, CU_STREAM_CAPTURE_STATUS_NONE);
    assert_int_equal(DRIVER_CAPTURE_ACTIVE, CU_STREAM_CAPTURE_STATUS_ACTIVE);
    assert_int_equal(DRIVER_USER_OBJECT_NO_SYNC, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC);
    assert_int_equal(DRIVER_STREAM_NON_BLOCKING, CU_STREAM_NON_BLOCKING);
    assert_int_equal(DRIVER_EVENT_NO_TIMING, CU_EVENT_DISABLE_TIMING);
    assert_int_equal(DRIVER_CAPTURE_RELAXED, CU_STREAM_CAPTURE_MODE_RELAXED);
    assert_int_equal(DRIVER_HOST_PORTABLE, CU_MEMHOSTALLOC_PORTABLE);
    assert_int_equal(DRIVER_HOST_MAPPED, CU_MEMHOSTALLOC_DEVICEMAP);
    assert_int_equal(DRIVER_HOST_PORTABLE, CU_MEMHOSTREGISTER_PORTABLE);
    assert_int_equal(DRIVER_HOST_MAPPED, CU_MEMHOSTREGISTER_DEVICEMAP);
    assert_int_equal(DRIVER_MEMORY_HOST, CU_MEMORYTYPE_HOST);
    assert_int_equal(DRIVER_MEMORY_DEVICE, CU_MEMORYTYPE_DEVICE);
    assert_int_equal(DRIVER_POOL_PINNED, CU_MEM_ALLOCATION_TYPE_PINNED);
    assert_int_equal(DRIVER_POOL_ON_DEVICE, CU_MEM_LOCATION_TYPE_DEVICE);
}

static void attributes_match(void **state)
{
    (void)state;
    assert_int_equal(DRIVER_DEVICE_MULTIPROCESSORS, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    assert_int_equal(DRIVER_DEVICE_MEMORY_KILOHERTZ, CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE);
    assert_int_equal(DRIVER_DEVICE_BUS_BITS, CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH);
    assert_int_equal(DRIVER_DEVICE_L2_BYTES, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
    assert_int_equal(DRIVER_DEVICE_THREADS_PER_MULTIPROCESSOR, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
    assert_int_equal(DRIVER_DEVICE_MAJOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
    assert_int_equal(DRIVER_DEVICE_MINOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    assert_int_equal(DRIVER_DEVICE_SHARED_PER_MULTIPROCESSOR, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR);
    assert_int_equal(DRIVER_DEVICE_SHARED_PER_BLOCK, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
    assert_int_equal(DRIVER_DEVICE_HAS_POOLS, CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED);
    assert_int_equal(DRIVER_DEVICE_HAS_CLUSTERS, CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH);
    assert_int_equal(DRIVER_POINTER_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_MEMORY_TYPE);
    assert_int_equal(DRIVER_POINTER_ON_DEVICE, CU_POINTER_ATTRIBUTE_DEVICE_POINTER);
    assert_int_equal(DRIVER_POINTER_IS_MANAGED, CU_POINTER_ATTRIBUTE_IS_MANAGED);
    assert_int_equal(DRIVER_POINTER_RANGE_START, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR);
    assert_int_equal(DRIVER_POINTER_RANGE_BYTES, CU_POINTER_ATTRIBUTE_RANGE_SIZE);
    assert_int_equal(DRIVER_POINTER_MAPPING_START, CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR);
    assert_int_equal(DRIVER_POINTER_MAPPING_BYTES, CU_POINTER_ATTRIBUTE_MAPPING_SIZE);
    assert_int_equal(DRIVER_FUNCTION_DYNAMIC_SHARED, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
    assert_int_equal(DRIVER_FUNCTION_LARGE_CLUSTERS, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED);
    assert_int_equal(DRIVER_JIT_INPUT_PTX, CU_JIT_INPUT_PTX);
    assert_int_equal(DRIVER_JIT_ERROR_LOG, CU_JIT_ERROR_LOG_BUFFER);
    assert_int_equal(DRIVER_JIT_ERROR_LOG_BYTES, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES);
    assert_int_equal(DRIVER_JIT_OPTIMIZATION, CU_JIT_OPTIMIZATION_LEVEL);
    assert_int_equal(DRIVER_JIT_MAX_REGISTERS, CU_JIT_MAX_REGISTERS);
#if CUDA_VERSION >= 13000
    assert_int_equal(DRIVER_JIT_THREADS, CU_JIT_SPLIT_COMPILE);
#endif
    assert_int_equal(DRIVER_LAUNCH_EARLY, CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION);
    assert_int_equal(DRIVER_POOL_RELEASE_THRESHOLD, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD);
}

static void layouts_match(void **state)
{
    (void)state;
    assert_int_equal(sizeof(driver_result), sizeof(CUresult));
    assert_int_equal(sizeof(void *), sizeof(CUdeviceptr));
    assert_int_equal(sizeof(int), sizeof(CUdevice));
    assert_int_equal(sizeof(driver_launch), sizeof(CUlaunchConfig));
    assert_same_field(driver_launch, grid[2], CUlaunchConfig, gridDimZ);
    assert_same_field(driver_launch, block[0], CUlaunchConfig, blockDimX);
    assert_same_field(driver_launch, shared_bytes, CUlaunchConfig, sharedMemBytes);
    assert_int_equal(offsetof(driver_launch, stream), offsetof(CUlaunchConfig, hStream));
    assert_int_equal(offsetof(driver_launch, attributes), offsetof(CUlaunchConfig, attrs));
    assert_same_field(driver_launch, attribute_count, CUlaunchConfig, numAttrs);
    assert_int_equal(sizeof(driver_launch_attribute), sizeof(CUlaunchAttribute));
    assert_same_field(driver_launch_attribute, id, CUlaunchAttribute, id);
    assert_same_field(driver_launch_attribute, value.flag, CUlaunchAttribute,
                      value.programmaticStreamSerializationAllowed);
    assert_int_equal(sizeof(driver_pool_properties), sizeof(CUmemPoolProps));
    assert_same_field(driver_pool_properties, allocation_type, CUmemPoolProps, allocType);
    assert_same_field(driver_pool_properties, handle_types, CUmemPoolProps, handleTypes);
    assert_same_field(driver_pool_properties, location_type, CUmemPoolProps, location.type);
    assert_same_field(driver_pool_properties, location, CUmemPoolProps, location.id);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_symbol_is_the_version_that_the_header_selects),
        cmocka_unit_test(results_and_flags_match),
        cmocka_unit_test(attributes_match),
        cmocka_unit_test(layouts_match),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
