/* A plan with several slots, each of which carries one block of frames from pinned memory through the device and back.
 * Slots run side by side, so one block's upload overlaps another's download. Different threads may use different slots.
 */
#ifndef BRIM_PIPELINE_TRANSFER_QUEUE_H
#define BRIM_PIPELINE_TRANSFER_QUEUE_H

#include "pipeline/host_arrays.h"

typedef struct queue_shape {
    int slots;
    int64_t lead_samples; /* room before a slot's `samples` */
    int64_t samples;
    int64_t rows;
    bool folds;
} queue_shape;

typedef struct slot {
    char *samples; /* pinned */
    char *rows;
    char *uploaded; /* on the device; this and the next are NULL where the transform always uses the pinned memory
                       itself */
    char *transformed;
    void *carry; /* the unfinished group that this slot's fold left */
    void *workspace;
    brim_stream stream;
    device_event done;
} slot;

/* One block's way from pinned memory to pinned memory. */
typedef struct transfer {
    const char *first; /* the first frame's start */
    const char *rest;  /* NULL, or where the samples go on after `first_bytes`; only if the queue uploads */
    int64_t first_bytes;
    int64_t frames;
    int64_t position; /* of the first row in the stream */
    char *rows;
} transfer;

/* A frequency shift of a filter's outputs. */
typedef struct queue_shift {
    brim_precision precision;
    double cycles; /* a sample of the stream */
    void *phasors; /* on the device, as core/rotation.h has them; NULL for no shift */
} queue_shift;

/* Starts as {0}. */
typedef struct transfer_queue {
    brim_device *device;
    brim_plan *plan;
    void *filter; /* prepared, if the plan is a convolution */
    queue_shift shift;
    framing framing;
    int64_t frames; /* the most in a block */
    bool in_place;
    bool is_one_line; /* each frame, as the plan sees it */
    copier copier;
    void *pinned;
    void *memory;
    size_t bytes; /* of those two */
    slot *slots;
    int slot_count;
} transfer_queue;

static inline bool queue_uploads(const transfer_queue *q)
{
    return q->slots[0].uploaded != NULL;
}

/* The frames in each block of a call that waits for all of its `frames` frames on a GPU. */
int64_t queue_frames_to_wait_for(const framing *f, int64_t frames);

/* Plans `fft`, whose batch is the most frames in a block. Release the queue whatever the outcome. */
brim_status queue_plan(transfer_queue *q, brim_device *device, const brim_fft *fft, const framing *f);

/* Makes the slots. */
brim_status queue_make_slots(transfer_queue *q, const queue_shape *shape);

/* Waits for the device. */
void queue_release(transfer_queue *q);

/* Queues the transfer. */
brim_status queue_send(const transfer_queue *q, const slot *s, const transfer *t);

/* The same with a fold on the way, and then there may be no frames. It fills in the fold's arrays and frames, and goes
 * on from the fold on slot `previous`. */
brim_status queue_send_folded(const transfer_queue *q, const slot *s, const slot *previous, const transfer *t,
                              device_fold *fold);

/* BRIM_OK once the slot's rows are there. Without `wait`, BRIM_NOT_READY before that. */
brim_status queue_check(const transfer_queue *q, const slot *s, bool wait);

/* Waits for all that has been queued, whether or not it fails. */
void queue_await_all(const transfer_queue *q);

#endif
