/* Checks that many entry points share. Each refusal names the argument and its value. */
#ifndef BRIM_API_ARGUMENTS_H
#define BRIM_API_ARGUMENTS_H

#include "core/device.h"
#include "core/status.h"

#include <string.h>

/* Returns from the caller if the pointer argument is NULL. */
#define REQUIRE(pointer)                                              \
    do {                                                              \
        if (!(pointer))                                               \
            return FAIL(BRIM_ERROR_ARGUMENT, "%s is NULL", #pointer); \
    } while (0)

/* The rare paths of the inline functions below, whose usual ones the smallest calls would otherwise notice. */
brim_status descriptor_convert(const char *name, const void *theirs, void *ours, size_t bytes);
void explain_range(const char *name, int64_t value, int64_t least, int64_t most);

/* Copies the caller's descriptor, of any version, into ours of `bytes` bytes. Fields that theirs lacks become zero.
 * Fields that ours lacks must be zero, since we could not honour them. */
static inline brim_status descriptor_read(const char *name, const void *theirs, void *ours, size_t bytes)
{
    if (!theirs || *(const size_t *)theirs != bytes)
        return descriptor_convert(name, theirs, ours, bytes);
    memcpy(ours, theirs, bytes);
    return BRIM_OK;
}

/* Refuses a descriptor that descriptor_write() could not fill. */
brim_status descriptor_check(const char *name, const void *theirs);

/* Fills a checked descriptor from one of `bytes` bytes, of any version. It keeps its size, and the rest is zeroed. */
void descriptor_write(void *to, const void *from, size_t bytes);

/* Appends " (2, 3)" to the message. */
void append_shape(const int64_t *shape, int rank);

static inline brim_status check_between(const char *name, int64_t value, int64_t least, int64_t most)
{
    if (value >= least && value <= most)
        return BRIM_OK;
    explain_range(name, value, least, most);
    return BRIM_ERROR_ARGUMENT;
}

/* Refuses NULL, and an address that is no multiple of `alignment`, a power of two. */
static inline brim_status check_address(const char *name, const void *address, size_t alignment)
{
    if (!address)
        return FAIL(BRIM_ERROR_ARGUMENT, "%s is NULL", name);
    if ((uintptr_t)address & (alignment - 1))
        return FAIL(BRIM_ERROR_ARGUMENT, "%s is %p, which is not aligned to its %zu-byte scalars", name, address,
                    alignment);
    return BRIM_OK;
}

static inline brim_status check_reachable(brim_device *device, const char *name, const void *first, size_t bytes,
                                          brim_stream stream)
{
    return device->ops->check_range ? device->ops->check_range(device, name, first, bytes, stream) : BRIM_OK;
}

#endif
