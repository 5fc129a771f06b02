#include "core/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char message[STATUS_MESSAGE_BYTES];

void status_set_message(const char *format, ...)
{
    char next[STATUS_MESSAGE_BYTES] = "";
    va_list arguments;

    va_start(arguments, format);
    (void)vsnprintf(next, sizeof next, format, arguments);
    va_end(arguments);
    memcpy(message, next, sizeof next);
}

const char *brim_last_error(void)
{
    return message;
}

const char *brim_status_name(brim_status status)
{
    static const char *const names[] = {
        [BRIM_OK] = "success",
        [BRIM_ERROR_ARGUMENT] = "bad argument",
        [BRIM_ERROR_LIMIT] = "beyond a limit",
        [BRIM_ERROR_MEMORY] = "out of memory",
        [BRIM_ERROR_NO_DEVICE] = "no such device",
        [BRIM_ERROR_DEVICE] = "device failure",
        [BRIM_ERROR_INTERNAL] = "internal error",
        [BRIM_ERROR_CANCELLED] = "cancelled",
        [BRIM_NOT_READY] = "not ready",
        [BRIM_END] = "end of stream",
    };

    return (unsigned)status <= BRIM_END ? names[status] : "unknown status";
}
