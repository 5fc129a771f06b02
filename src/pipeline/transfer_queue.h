/* A plan with several slots, each of which carries one block of frames from pinned memory through the device and back.
 * Slots run side by side, so one block's upload overlaps another's download. Different threads may use different slots.
 */
#ifndef BRIM_PIPELINE_TRANSFER_QUEUE_H
#define BRIM_PIPELINE_TRANSFER_QUEUE_H

#include "core/device.h"
#include "pipeline/framing.h"

typedef struct queue_shape {
    int slots;
    int64_t lead_samples; /* room before a slot's `samples` */
    int64_t samples;
    int64_t rows;
    bool folds;
    bool rows_replace_samples; /* saves pinned memory where the samples are not needed again */
} queue_shape;

typedef struct slot {
    char *samples; /* pinned */
    char *rows;
    char *uploaded; /* on the device; NULL where the transform uses the pinned memory itself */
    char *transformed;
    void *carry; /* the unfinished group that this slot's fold left */
    void *workspace;
    brim_stream stream;
    device_event done;
} slot;

/* Starts as {0}. */
typedef struct transfer_queue {
    brim_device *device;
    brim_plan *plan;
    void *filter; /* prepared, if the plan is a convolution */
    framing framing;
    int64_t frames; /* the most in a block */
    bool in_place;
    bool is_one_line; /* each frame, as the plan sees it */
    void *pinned;
    void *memory;
    slot *slots;
    int slot_count;
} transfer_queue;

static inline bool device_works_in_host_memory(const brim_device *device)
{
    return !device->ops->stream_create;
}

/* Plans `fft`, whose batch is the most frames in a block. Release the queue whatever the outcome. */
brim_status queue_plan(transfer_queue *q, brim_device *device, const brim_fft *fft, const framing *f);

/* Makes the slots. */
brim_status queue_make_slots(transfer_queue *q, const queue_shape *shape);

/* Waits for the device. */
void queue_release(transfer_queue *q);

/* Queues the transform of `frames` frames, the first at `first` in the slot's pinned memory, into its rows. */
brim_status queue_send(const transfer_queue *q, const slot *s, const char *first, int64_t frames);

/* The same for `fold->frames` frames, which may be none, with a fold on the way. It fills in the fold's arrays, and
 * goes on from the fold on slot `previous`. */
brim_status queue_send_folded(const transfer_queue *q, const slot *s, const slot *previous, const char *first,
                              device_fold *fold);

/* BRIM_OK once the slot's rows are there. Without `wait`, BRIM_NOT_READY before that. */
brim_status queue_check(const transfer_queue *q, const slot *s, bool wait);

#endif
