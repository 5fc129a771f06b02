#ifndef SIP_ERRORS_H
#define SIP_ERRORS_H

#include <acl/acl.h>
#include <brimstone.h>

/* Leaves the message for aclGetRecentErrMsg(). */
__attribute__((format(printf, 1, 2))) void sip_set_message(const char *format, ...);

/* A Brimstone status as an ACL one, keeping its message. */
aclError sip_translate(brim_status status);

#define SIP_FAIL(error, ...) (sip_set_message(__VA_ARGS__), (error))
#define SIP_INVALID(...) SIP_FAIL(ACL_ERROR_INVALID_PARAM, __VA_ARGS__)
#define SIP_OUT_OF_MEMORY() SIP_FAIL(ACL_ERROR_BAD_ALLOC, "out of host memory")

#define SIP_TRY(call)                  \
    do {                               \
        const aclError tried = (call); \
        if (tried != ACL_SUCCESS)      \
            return tried;              \
    } while (0)

#define SIP_REQUIRE(pointer) SIP_TRY((pointer) ? ACL_SUCCESS : SIP_INVALID(#pointer " is NULL"))

#endif
