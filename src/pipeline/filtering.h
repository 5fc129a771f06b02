/* A pipeline's streaming filter. It is overlap-save: the stream starts with a filter's length of zeros, frames overlap
 * by as much, and each frame's row is its valid convolution.
 *
 * A frequency shift commutes with filtering if the taps are shifted the other way. So the device convolves with those,
 * and shifts only the decimated output. */
#ifndef BRIM_PIPELINE_FILTERING_H
#define BRIM_PIPELINE_FILTERING_H

#include "pipeline/transfer_queue.h"

/* Checks `given`, fills in its defaults, and says which samples make each output. */
brim_status filtering_read(const brim_filtering *given, brim_filtering *filtering, framing *outputs);

/* The frames in which those outputs are computed. */
framing filtering_frames(const framing *outputs);

/* Gives the queue a plan for `frames` frames, and its prepared filter. Release the queue whatever the outcome. */
brim_status filtering_plan(transfer_queue *q, brim_device *device, const brim_filtering *filtering, const framing *f,
                           int64_t frames);

#endif
