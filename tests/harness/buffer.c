#include "buffer.h"

#include <stdlib.h>
#include <string.h>

enum { WELL_ALIGNED = 64 };

bool buffer_create(buffer *b, brim_device *device, int64_t first, int64_t end, size_t guard, size_t skew, verdict *v)
{
    void *memory;

    b->device = device;
    b->origin = (size_t)round_up((int64_t)guard - first, WELL_ALIGNED) + skew;
    b->bytes = b->origin + (size_t)end + guard;
    b->before = memset(must_allocate(b->bytes, 1), POISON, b->bytes);
    b->after = must_allocate(b->bytes, 1);

    const brim_status status = brim_alloc(device, &memory, b->bytes);

    b->memory = memory;
    return succeeded(v, status);
}

void buffer_release(buffer *b)
{
    brim_free(b->device, b->memory);
    free(b->before);
    free(b->after);
    *b = (buffer){0};
}

bool buffer_upload(const buffer *b, verdict *v)
{
    return !b->memory || succeeded(v, brim_copy(b->device, b->memory, b->before, b->bytes));
}

bool buffer_download(const buffer *b, verdict *v)
{
    return !b->memory || succeeded(v, brim_copy(b->device, b->after, b->memory, b->bytes));
}

void buffer_forgive(const buffer *b, int64_t offset, size_t bytes)
{
    memcpy(b->after + b->origin + offset, b->before + b->origin + offset, bytes);
}

bool buffer_is_unchanged(const buffer *b, const char *name, verdict *v)
{
    size_t at = 0;

    if (!b->memory || memcmp(b->before, b->after, b->bytes) == 0)
        return true;
    while (b->before[at] == b->after[at])
        at++;
    return reject(v, "byte %td from the start of %s was written, and is no output element",
                  (ptrdiff_t)at - (ptrdiff_t)b->origin, name);
}
