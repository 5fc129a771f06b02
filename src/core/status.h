/* How a failure travels: a status up the stack, and a per-thread message beside it. */
#ifndef BRIM_CORE_STATUS_H
#define BRIM_CORE_STATUS_H

#include "brimstone.h"

enum { STATUS_MESSAGE_BYTES = 512 };

/* Sets this thread's message. The arguments may include brim_last_error(). */
void status_set_message(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Sets the message and yields `status`. A macro, so that analysers see which status comes back. */
#define FAIL(status, ...) (status_set_message(__VA_ARGS__), (status))

/* Returns from the caller if `call` fails. */
#define TRY(call)                          \
    do {                                   \
        const brim_status tried_ = (call); \
        if (tried_ != BRIM_OK)             \
            return tried_;                 \
    } while (0)

#endif
