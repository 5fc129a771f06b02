/* Tensor descriptors: views of device memory that they do not own. */
#ifndef BRIMSTONE_SIP_ACL_META_H
#define BRIMSTONE_SIP_ACL_META_H

#include "../acl/acl.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef int32_t aclnnStatus;
typedef struct aclTensor aclTensor;

/* `strides` and `offset` count elements from `data`, which holds as many as the product of `storageDims`. NULL strides
 * mean a packed view, and a `storageRank` of 0 means the view's own shape. The arrays are copied. Returns NULL for a
 * malformed shape or a view of more than 8 dimensions; all else is checked by the operator that gets the tensor. */
ASDSIP_API aclTensor *aclCreateTensor(const int64_t *viewDims, uint64_t viewRank, aclDataType dataType,
                                      const int64_t *strides, int64_t offset, aclFormat format,
                                      const int64_t *storageDims, uint64_t storageRank, void *data);

/* Safe while work on the tensor is still queued. NULL does nothing. */
ASDSIP_API aclnnStatus aclDestroyTensor(const aclTensor *tensor);

#ifdef __cplusplus
}
#endif

#endif
