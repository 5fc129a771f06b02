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

/* In the order in which they run. */
typedef enum leg { LEG_INTO_COPY, LEG_DIRECT, LEG_OUT_OF_COPY, LEG_COUNT } leg;

/* The packed copy of a slice. All of it is written before any is read. */
typedef struct staging {
    slicing parts;      /* what its two legs take at a time: a slice, or less where that needs too much workspace */
    size_t index_bytes; /* for each index along the parts' dimension */
    size_t bytes;       /* at the start of the workspace */
} staging;

/* With all three legs, the parts are single items. The first goes directly, and so leaves its room to the device. */
typedef struct route {
    slicing slicing;
    staging staging;
    bool takes[LEG_COUNT];
    problem legs[LEG_COUNT];
} route;

brim_status route_choose(brim_device *device, const request *r, route *chosen);

/* What to ask of the caller, whose workspace may start anywhere, when the hungriest leg needs `leg_bytes`. */
size_t route_workspace_bytes(const route *way, size_t leg_bytes);

#endif
