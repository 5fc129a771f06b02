/* The first failure among several threads, with its message, for each of them to report. Its owner's lock guards it. */
#ifndef BRIM_PIPELINE_FAILURE_H
#define BRIM_PIPELINE_FAILURE_H

#include "core/status.h"

#include <stdio.h>

/* Starts as {0}. */
typedef struct failure {
    brim_status status;
    char message[STATUS_MESSAGE_BYTES];
} failure;

static inline void failure_keep(failure *f, brim_status status, const char *message)
{
    if (f->status != BRIM_OK || status == BRIM_OK)
        return;
    f->status = status;
    (void)snprintf(f->message, sizeof f->message, "%s", message);
}

/* Makes it this thread's. */
static inline brim_status failure_report(const failure *f)
{
    return f->status == BRIM_OK ? BRIM_OK : FAIL(f->status, "%s", f->message);
}

#endif
