#ifndef SIP_TENSOR_H
#define SIP_TENSOR_H

#include <aclnn/acl_meta.h>

enum { SIP_MOST_DIMENSIONS = 8 };

typedef struct sip_view {
    int rank;
    int64_t shape[SIP_MOST_DIMENSIONS];
    int64_t strides[SIP_MOST_DIMENSIONS]; /* 0 where the length is 1, or the view empty */
    int64_t elements;
    int64_t element_bytes;
    char *first; /* element (0, 0, ...) */
} sip_view;

/* Copies the view out of `tensor`, having checked its type and format, and that it lies inside its storage. */
aclError sip_view_of(sip_view *view, const aclTensor *tensor, aclDataType type, const char *argument);

#endif
