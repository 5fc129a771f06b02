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
    switch (status) {
    case BRIM_OK:
        return "success";
    case BRIM_ERROR_ARGUMENT:
        return "bad argument";
    case BRIM_ERROR_LIMIT:
        return "beyond a limit";
    case BRIM_ERROR_MEMORY:
        return "out of memory";
    case BRIM_ERROR_NO_DEVICE:
        return "no such device";
    case BRIM_ERROR_DEVICE:
        return "device failure";
    case BRIM_ERROR_INTERNAL:
        return "internal error";
    case BRIM_ERROR_CANCELLED:
        return "cancelled";
    case BRIM_NOT_READY:
        return "not ready";
    case BRIM_END:
        return "end of stream";
    }
    return "unknown status";
}
