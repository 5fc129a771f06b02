#include "core/text.h"

#include "core/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static bool reserve(text *t, size_t extra)
{
    if (t->capacity - t->length > extra)
        return true;

    const size_t capacity = 2 * (t->length + extra) + 256;
    char *grown = host_resized(t->characters, capacity, 1);

    if (!grown) {
        t->failed = true;
        return false;
    }
    t->characters = grown;
    t->capacity = capacity;
    return true;
}

void text_append(text *t, const char *format, ...)
{
    size_t needed = 0;

    /* The first try nearly always fits; if not, it has told us the size. */
    while (!t->failed && reserve(t, needed)) {
        va_list arguments;

        va_start(arguments, format);
        const int written = vsnprintf(t->characters + t->length, t->capacity - t->length, format, arguments);
        va_end(arguments);

        needed = written > 0 ? (size_t)written : 0;
        if (needed < t->capacity - t->length) {
            t->length += needed;
            return;
        }
        t->characters[t->length] = '\0';
    }
}

brim_status text_status(const text *t)
{
    return t->failed ? BRIM_ERROR_MEMORY : BRIM_OK;
}

void text_release(text *t)
{
    free(t->characters);
    *t = (text){0};
}
