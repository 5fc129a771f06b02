/* A string that grows. Running out of memory is remembered, so a writer checks once, at the end. */
#ifndef BRIM_CORE_TEXT_H
#define BRIM_CORE_TEXT_H

#include "brimstone.h"

#include <stdbool.h>

/* Starts as {0}. */
typedef struct text {
    char *characters; /* NULL until something is appended */
    size_t length;
    size_t capacity;
    bool failed;
} text;

void text_append(text *t, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* BRIM_ERROR_MEMORY if any append failed. */
brim_status text_status(const text *t);

void text_release(text *t);

#endif
