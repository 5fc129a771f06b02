/* What the command says on standard error: one line for each failure or warning. */
#ifndef CLI_REPORT_H
#define CLI_REPORT_H

#include "brimstone.h"

#include <stdbool.h>

void report(const char *prefix, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Reports the cause and yields false, which callers pass up in silence. A macro, so that analysers see the value. */
#define FAIL(...) (report("", __VA_ARGS__), false)
#define WARN(...) report("warning: ", __VA_ARGS__)
#define NOTE(...) report("note: ", __VA_ARGS__)

/* Whether a call of the library succeeded; reports its message if not. */
#define SUCCEEDED(call) ((call) == BRIM_OK || FAIL("%s", brim_last_error()))

/* Zeroed memory for free(), or NULL after a report. */
void *allocate(size_t count, size_t size);

/* Formatted text for free(), or NULL after a report. */
char *allocate_text(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
