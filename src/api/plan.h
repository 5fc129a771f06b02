/* A plan, as planning leaves it for execution. */
#ifndef BRIM_API_PLAN_H
#define BRIM_API_PLAN_H

#include "api/footprint.h"
#include "api/route.h"

/* What a call's pointers are checked against. */
typedef struct plan_array {
    bool split;
    size_t scalar_bytes;
    extent item; /* of one item of the first batch dimension */
    footprint footprint;
} plan_array;

struct brim_plan {
    brim_device *device;
    bool empty;
    device_plan *legs[LEG_COUNT]; /* NULL for those that it does not take */
    slicing slicing;
    staging staging;
    size_t workspace_bytes;
    bool in_place;
    int64_t first_count; /* the most that brim_run.batch may be */
    int64_t batch_unit;  /* items of the footprints' first dimension for each of those */
    plan_array in;
    plan_array out;
    text description;
};

#endif
