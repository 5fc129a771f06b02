/* The node for an STFT. A device that pads as it loads takes all frames as one leaf. On the host, the frames within the
 * signal are read where they lie, and those over each end from a padded copy of that end in the workspace. */
#ifndef BRIM_PLAN_STFT_H
#define BRIM_PLAN_STFT_H

#include "plan/node.h"

typedef struct stft_problem {
    problem frame; /* the transform of one frame of each signal, which leaves a batch dimension to spare */
    frame_padding framing;
    iodim frames;
} stft_problem;

/* Destroy `*node` even after a failure. */
brim_status stft_create(brim_device *device, const stft_problem *s, plan_node **node);

#endif
