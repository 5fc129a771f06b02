/* Lines whose numbers alternate, as the channels of a recording or a picture do. Where they lie, each number
 * would be staged alone, and a long array fetched once for each line. So one pass gives each line a row of
 * BUFFER_CHANNELS, they are transformed there in place, and another pass interleaves them again. A side whose lines are
 * not interleaved goes without its pass. */
#ifndef BRIM_CPU_PLAN_CHANNELS_H
#define BRIM_CPU_PLAN_CHANNELS_H

#include "cpu/plan/job.h"

typedef struct separation {
    const kernel_set *kernels[SIDE_COUNT]; /* that transpose each side, or NULL */
    axis_job outer;                        /* as it was asked, but for blocks of the channels */
    axis_job job;                          /* between those */
    axis_method method;
} separation;

/* Whether the kernels' shuffle_channels() takes them, where numbers of `unit` bytes make pixels `stride` apart. */
static inline bool can_shuffle(int64_t channels, ptrdiff_t stride, ptrdiff_t unit)
{
    return channels > 1 && channels <= MOST_SHUFFLED_CHANNELS && stride == channels * unit;
}

/* Whether that beats the job's `usual` method. */
bool separates_channels(const problem *p, const isa *widest, const axis_job *whole, const axis_method *usual,
                        separation *result);

brim_status add_separated_channels(schedule *s, const separation *how);

#endif
