/* An inverse STFT is a leaf where the device takes it whole. Otherwise, for each slice that fits the cache, a child
 * transforms frames into the workspace, and the device overlaps and adds them. Slices of one item transform the few
 * frames between them twice. */
#ifndef BRIM_PLAN_ISTFT_H
#define BRIM_PLAN_ISTFT_H

#include "plan/node.h"

typedef struct istft_problem {
    /* Axis 0 is the frames of the input and the samples of the output. Axis 1 is the transform, whose length in the
     * output is 1. The window and the factors are that axis's, and the scale is all that multiplies the result. */
    problem arrays;
    int64_t hop;
    int64_t start;
    bool normalizes; /* by the envelope */
} istft_problem;

/* Refuses a window that leaves a sample without weight. Destroy `*node` even after a failure. */
brim_status istft_create(brim_device *device, const istft_problem *s, plan_node **node);

#endif
