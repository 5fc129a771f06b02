/* What two descriptors have in common only if they give the same plan. */
#ifndef BRIM_PIPELINE_PLAN_KEY_H
#define BRIM_PIPELINE_PLAN_KEY_H

#include "core/device.h"
#include "pipeline/framing.h"

/* Allocates the bytes of a request from framing_read(), with the contents of its tables in place of their addresses.
 * Free
 * `*key` whatever the outcome. */
brim_status plan_key_make(brim_device *device, const request *r, const framing *f, void **key, size_t *bytes);

#endif
