/* A plan with several lanes, each of which carries one block of frames from pinned memory through the device and back.
 * Lanes run side by side, so one block's upload overlaps another's download. Different threads may use different lanes.
 */
#ifndef BRIM_PIPELINE_CONVEYOR_H
#define BRIM_PIPELINE_CONVEYOR_H

#include "core/device.h"
#include "pipeline/framing.h"

typedef struct conveyor_shape {
    int lanes;
    int64_t lead_samples; /* room before a lane's `samples` */
    int64_t samples;
    int64_t rows;
    bool folds;
    bool rows_replace_samples; /* saves pinned memory where the samples are not needed again */
} conveyor_shape;

typedef struct lane {
    char *samples; /* pinned */
    char *rows;
    char *uploaded; /* on the device; NULL where the transform uses the pinned memory itself */
    char *transformed;
    double *carry; /* the unfinished group that this lane's fold left */
    void *workspace;
    brim_stream stream;
    device_event done;
} lane;

/* Starts as {0}. */
typedef struct conveyor {
    brim_device *device;
    brim_plan *plan;
    framing framing;
    void *pinned;
    void *memory;
    lane *lanes;
    int lane_count;
} conveyor;

static inline bool device_works_in_host_memory(const brim_device *device)
{
    return !device->ops->stream_create;
}

/* Plans `fft`, whose batch is the most frames in a block. Release the conveyor whatever the outcome. */
brim_status conveyor_plan(conveyor *c, brim_device *device, const brim_fft *fft, const framing *f);

/* Makes the lanes. */
brim_status conveyor_equip(conveyor *c, const brim_fft *fft, const conveyor_shape *shape);

/* Waits for the device. */
void conveyor_release(conveyor *c);

/* Queues the transform of `frames` frames, the first at `first` in the lane's pinned memory, into its rows. */
brim_status conveyor_send(const conveyor *c, const lane *l, const char *first, int64_t frames);

/* The same for `fold->frames` frames, which may be none, with a fold on the way. It fills in the fold's arrays, and
 * goes on from the fold on lane `previous`. */
brim_status conveyor_send_folded(const conveyor *c, const lane *l, const lane *previous, const char *first,
                                 device_fold *fold);

/* BRIM_OK once the lane's rows are there. Without `wait`, BRIM_NOT_READY before that. */
brim_status conveyor_check(const conveyor *c, const lane *l, bool wait);

#endif
