#include "core/memory.h"

#include "core/status.h"

#include <stdint.h>
#include <stdlib.h>

/* Never 0, so that NULL always means failure; and 0 for a size that no allocator could meet. */
static size_t total_bytes(size_t count, size_t item_bytes)
{
    size_t bytes;

    if (__builtin_mul_overflow(count, item_bytes, &bytes) || bytes > PTRDIFF_MAX - HOST_ALIGNMENT)
        return 0;
    return bytes ? bytes : 1;
}

static void *reported(void *memory, size_t count, size_t item_bytes)
{
    if (!memory)
        status_set_message("out of host memory: %.0f bytes were needed", (double)count * (double)item_bytes);
    return memory;
}

void *host_zeroed(size_t count, size_t item_bytes)
{
    const size_t bytes = total_bytes(count, item_bytes);

    return reported(bytes ? calloc(1, bytes) : NULL, count, item_bytes);
}

void *host_aligned(size_t count, size_t item_bytes)
{
    const size_t bytes = (total_bytes(count, item_bytes) + HOST_ALIGNMENT - 1) / HOST_ALIGNMENT * HOST_ALIGNMENT;

    return reported(bytes ? aligned_alloc(HOST_ALIGNMENT, bytes) : NULL, count, item_bytes);
}

void *host_resized(void *memory, size_t count, size_t item_bytes)
{
    const size_t bytes = total_bytes(count, item_bytes);

    return reported(bytes ? realloc(memory, bytes) : NULL, count, item_bytes);
}
