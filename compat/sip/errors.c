#include "errors.h"

#include <stdarg.h>
#include <stdio.h>

static _Thread_local char message[320];

const char *aclGetRecentErrMsg(void)
{
    return message;
}

void sip_set_message(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
}

aclError sip_translate(brim_status status)
{
    if (status == BRIM_OK)
        return ACL_SUCCESS;
    sip_set_message("%s", brim_last_error());
    switch (status) {
    case BRIM_ERROR_ARGUMENT:
    case BRIM_ERROR_LIMIT:
    case BRIM_ERROR_NO_DEVICE:
        return ACL_ERROR_INVALID_PARAM;
    case BRIM_ERROR_MEMORY:
        return ACL_ERROR_BAD_ALLOC;
    default:
        return ACL_ERROR_INTERNAL_ERROR;
    }
}
