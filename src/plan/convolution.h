/* The leaf for a convolution, which a device always takes whole. It is compiled as it is created. */
#ifndef BRIM_PLAN_CONVOLUTION_H
#define BRIM_PLAN_CONVOLUTION_H

#include "plan/node.h"

/* Destroy `*node` even after a failure. */
brim_status convolution_leaf_create(brim_device *device, const convolution_problem *c, plan_node **node,
                                    size_t *filter_bytes);

/* Turns the taps in call->in into the prepared filter in call->out. */
brim_status convolution_leaf_prepare(const plan_node *node, const device_call *call);

#endif
