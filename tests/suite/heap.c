#include "heap.h"

#include <malloc.h>
#include <stdatomic.h>

static _Atomic int64_t live_bytes;
static _Atomic int64_t until_failure = -1;

int64_t heap_live_bytes(void)
{
    return live_bytes;
}

void heap_fail_at(int64_t nth)
{
    until_failure = nth;
}

bool heap_stop_failing(void)
{
    return atomic_exchange(&until_failure, -1) == 0;
}

/* The count to ask for: when it is time to fail, one that no allocator can meet. */
static size_t spoiled(size_t count)
{
    return until_failure > 0 && --until_failure == 0 ? SIZE_MAX : count;
}

static void *counted(void *memory)
{
    live_bytes += (int64_t)malloc_usable_size(memory);
    return memory;
}

/* Declares the original as real_NAME, and starts the function that stands in for it. */
#define WRAP(result, name, parameters)                         \
    result real_##name parameters __asm__("__real_" #name);    \
    result wrapped_##name parameters __asm__("__wrap_" #name); \
    result wrapped_##name parameters

WRAP(void *, host_zeroed, (size_t count, size_t item_bytes))
{
    return real_host_zeroed(spoiled(count), item_bytes);
}

WRAP(void *, host_aligned, (size_t count, size_t item_bytes))
{
    return real_host_aligned(spoiled(count), item_bytes);
}

WRAP(void *, host_resized, (void *memory, size_t count, size_t item_bytes))
{
    return real_host_resized(memory, spoiled(count), item_bytes);
}

WRAP(void *, malloc, (size_t bytes))
{
    return counted(real_malloc(bytes));
}

WRAP(void *, calloc, (size_t count, size_t item_bytes))
{
    return counted(real_calloc(count, item_bytes));
}

WRAP(void *, aligned_alloc, (size_t alignment, size_t bytes))
{
    return counted(real_aligned_alloc(alignment, bytes));
}

WRAP(void *, realloc, (void *memory, size_t bytes))
{
    const size_t before = malloc_usable_size(memory);
    void *resized = real_realloc(memory, bytes);

    live_bytes -= resized ? (int64_t)before : 0;
    return counted(resized);
}

WRAP(void, free, (void *memory))
{
    live_bytes -= (int64_t)malloc_usable_size(memory);
    real_free(memory);
}
