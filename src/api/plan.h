/* A plan, as planning leaves it for execution. */
#ifndef BRIM_API_PLAN_H
#define BRIM_API_PLAN_H

#include "core/footprint.h"
#include "plan/node.h"

#include <stdatomic.h>

/* Modulo 2^64, the output's address less another array's, less `least`, is below `count` where the two may lie. */
typedef struct distances {
    uintptr_t least;
    uintptr_t count;
} distances;

/* What a call's pointers are checked against. */
typedef struct plan_array {
    bool split;
    size_t scalar_bytes;
    extent item; /* of one item of the first batch dimension */
    footprint footprint;
    distances to_output; /* for the shortcut, where the two must be apart */
} plan_array;

/* The factors that each call passes for one side. */
typedef struct plan_factors {
    int count;
    const plan_array *array;
} plan_factors;

/* All that a call of a small plan looks at, unless something about it is unusual. */
typedef struct plan_shortcut {
    direct_kernel *kernel; /* or NULL */
    const device_plan *plan;
    uintptr_t misaligned; /* bits that neither pointer has */
    distances in_to_output;
    direct_kernel_with_factors *kernel_with_factors; /* or NULL */
    direct_split_kernel *split_kernel;               /* likewise; a plan has one of the three at most */
    distances between_outputs;                       /* of a split one */
} plan_shortcut;

/* What brim_prepare_filter() takes and gives. */
typedef struct plan_filter {
    size_t bytes; /* 0 for a transform */
    size_t scalar_bytes;
    ptrdiff_t first_tap_bytes; /* from the caller's pointer to the device's */
    extent taps;               /* around the device's */
} plan_filter;

struct brim_plan {
    plan_shortcut shortcut;
    brim_device *device;
    plan_node *tree; /* NULL for an empty batch */
    size_t workspace_bytes;
    bool in_place;
    int64_t first_count; /* the most that brim_run.batch may be */
    int64_t batch_unit;  /* items of the footprints' first dimension for each of those */
    plan_array in;
    plan_array out;
    plan_factors before;
    plan_factors after;
    bool convolves;
    bool takes_taps; /* in place of a prepared filter */
    plan_filter filter;
    text heading;
    _Atomic(char *) description; /* written when it is first asked for, since a short plan would feel the time */
    size_t memory_bytes;
    plan_array factor_arrays[];
};

#endif
