/* Host memory. A function here that fails has set the message, so its caller just returns BRIM_ERROR_MEMORY.
 * Release everything with free(). */
#ifndef BRIM_CORE_MEMORY_H
#define BRIM_CORE_MEMORY_H

#include <stddef.h>

/* A cache line, and the widest vector. */
enum { HOST_ALIGNMENT = 64 };

/* `count` zeroed items, or NULL. */
void *host_zeroed(size_t count, size_t item_bytes);

/* `count` uninitialised items at HOST_ALIGNMENT, or NULL. */
void *host_aligned(size_t count, size_t item_bytes);

/* Like realloc: on NULL the old memory is still the caller's. */
void *host_resized(void *memory, size_t count, size_t item_bytes);

/* Planning must fit a thread's stack of 128 KB, which is musl's. A function with large variables that its caller's
 * deeper calls do not need is kept out of line. */
#define OWN_STACK_FRAME __attribute__((noinline))

#endif
