#include "api/arguments.h"

#include <inttypes.h>

/* Far above any version of any descriptor, so a larger size is one that was never set. */
enum { MAX_DESCRIPTOR_BYTES = 16384 };

static size_t size_of(const void *descriptor)
{
    return *(const size_t *)descriptor;
}

brim_status descriptor_check(const char *name, const void *theirs)
{
    if (!theirs)
        return FAIL(BRIM_ERROR_ARGUMENT, "%s is NULL", name);

    const size_t size = size_of(theirs);

    if (size == 0 || size % sizeof(size_t) != 0 || size > MAX_DESCRIPTOR_BYTES)
        return FAIL(BRIM_ERROR_ARGUMENT, "%s.size is %zu; start the descriptor with its BRIM_..._INIT macro", name,
                    size);
    return BRIM_OK;
}

void descriptor_write(void *to, const void *from, size_t bytes)
{
    const size_t size = size_of(to);
    const size_t shared = size < bytes ? size : bytes;

    memcpy(to, from, shared);
    memset((char *)to + shared, 0, size - shared);
    *(size_t *)to = size;
}

brim_status descriptor_convert(const char *name, const void *theirs, void *ours, size_t bytes)
{
    TRY(descriptor_check(name, theirs));
    for (size_t i = bytes; i < size_of(theirs); i++)
        if (((const unsigned char *)theirs)[i])
            return FAIL(BRIM_ERROR_ARGUMENT,
                        "%s.size is %zu, and the field at byte %zu is set, but Brimstone %s knows only the first %zu",
                        name, size_of(theirs), i, brim_version(), bytes);
    *(size_t *)ours = bytes;
    descriptor_write(ours, theirs, size_of(theirs));
    return BRIM_OK;
}

void explain_range(const char *name, int64_t value, int64_t least, int64_t most)
{
    if (most == INT64_MAX)
        status_set_message("%s is %" PRId64 "; it must be at least %" PRId64, name, value, least);
    else
        status_set_message("%s is %" PRId64 "; it must be from %" PRId64 " to %" PRId64, name, value, least, most);
}

void append_shape(const int64_t *shape, int rank)
{
    status_set_message("%s (", brim_last_error());
    for (int i = 0; i < rank; i++)
        status_set_message("%s%s%" PRId64, brim_last_error(), i ? ", " : "", shape[i]);
    status_set_message("%s)", brim_last_error());
}
