/* Device memory between guard bytes, with the host's copies of it from before and after a call. */
#ifndef BRIM_TESTS_BUFFER_H
#define BRIM_TESTS_BUFFER_H

#include "support.h"

/* What a buffer starts full of. It reads as NaN, so whatever is read or left by mistake spoils the result. */
enum { POISON = 0xff, GUARD_BYTES = 256 };

/* Starts as {0}. */
typedef struct buffer {
    brim_device *device;
    char *memory;
    char *before;
    char *after;
    size_t bytes;
    size_t origin; /* of the address that the call gets */
} buffer;

/* Covers the bytes from `first` to `end`, counted from an origin that is `skew` bytes past a well aligned address. */
bool buffer_create(buffer *b, brim_device *device, int64_t first, int64_t end, size_t guard, size_t skew, verdict *v);
void buffer_release(buffer *b);

/* From `before`, and to `after`. */
bool buffer_upload(const buffer *b, verdict *v);
bool buffer_download(const buffer *b, verdict *v);

/* Forgives a change to these bytes, by undoing it in `after`. */
void buffer_forgive(const buffer *b, int64_t offset, size_t bytes);

/* Rejects any other change. */
bool buffer_is_unchanged(const buffer *b, const char *name, verdict *v);

static inline void *buffer_address(const buffer *b)
{
    return b->memory ? b->memory + b->origin : NULL;
}

#endif
