#include "base/report.h"

#include "base/progress.h"
#include "printable.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { MESSAGE_BYTES = 8192 };

void report(const char *prefix, const char *format, ...)
{
    char message[MESSAGE_BYTES];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    make_printable(message);
    progress_erase();
    fprintf(stderr, "brimstone: %s%s\n", prefix, message);
}

void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size ? size : 1);

    if (!memory)
        report("", "out of memory: cannot allocate %.0f MB", (double)count * (double)size / 1e6);
    return memory;
}

char *allocate_text(const char *format, ...)
{
    char *text;
    va_list arguments;

    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);

    if (length >= 0)
        return text;
    report("", "out of memory");
    return NULL;
}
