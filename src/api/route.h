/* How a request reaches a device: in slices, where the whole batch needs too much workspace, and by way of a packed
 * copy, where it is in place in a manner that devices do not take. */
#ifndef BRIM_API_ROUTE_H
#define BRIM_API_ROUTE_H

#include "api/request.h"
#include "core/device.h"

/* Batch dimensions before `dimension` run an item at a time, that one `count` items at a time, and the rest whole. */
typedef struct slicing {
    int dimension;
    int64_t count;
} slicing;

enum { MAX_LEGS = 2 };

typedef struct route {
    slicing slicing;
    int leg_count; /* with two, the first writes the packed copy and the second reads it */
    problem legs[MAX_LEGS];
    size_t staging_bytes; /* the packed copy, at the start of the workspace */
} route;

brim_status route_choose(brim_device *device, const request *r, route *chosen);

/* What to ask of the caller, whose workspace may start anywhere, when the hungriest leg needs `leg_bytes`. */
size_t route_workspace_bytes(const route *way, size_t leg_bytes);

#endif
