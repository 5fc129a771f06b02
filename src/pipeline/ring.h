/* Passing blocks around a pipeline's ring. All of this is called between ring_enter() and ring_leave(), which hold the
 * lock; it is given up while the device works or is waited for. */
#ifndef BRIM_PIPELINE_RING_H
#define BRIM_PIPELINE_RING_H

#include "pipeline/pipeline.h"

void ring_enter(brim_pipeline *p);

/* Returns `status`. */
brim_status ring_leave(brim_pipeline *p, brim_status status);

static inline sent_block *ring_block(const brim_pipeline *p, int64_t block)
{
    return &p->sent[block % p->queue.slot_count];
}

static inline bool ring_is_full(const brim_pipeline *p)
{
    return p->submitted - p->retired == p->queue.slot_count;
}

/* The submitted samples from the next output's first on; negative while the stream is in a gap between frames. */
static inline int64_t ring_leftover(const brim_pipeline *p)
{
    return p->outputs.leading_zeros + p->position - p->next_output * p->outputs.hop;
}

/* Refuses a pipeline that has failed or finished. */
brim_status ring_check_open(const brim_pipeline *p);

/* Makes the next block's slot `lent`, once it is free. Without `wait`, BRIM_NOT_READY before that. */
brim_status ring_acquire(brim_pipeline *p, bool wait);

/* The whole frames that `samples` more samples in `lent` would complete, into the slot's rows. */
transfer ring_next_transfer(const brim_pipeline *p, int64_t samples);

/* Adds those samples to the stream, and sends `t`, if it has frames. `lent` must hold at least those of them that later
 * frames need. The results are lent by receive if `out` is NULL; otherwise `*out` moves past where they go. */
brim_status ring_submit(brim_pipeline *p, int64_t samples, const transfer *t, char **out);

/* Whether the samples so far give outputs of a filter that no whole frame has. */
bool ring_holds_outputs_back(const brim_pipeline *p);

/* Sends those, with `out` as above. */
brim_status ring_flush(brim_pipeline *p, char **out);

/* Sends the unfinished fold as a row. The next block's slot is free. */
brim_status ring_send_carry(brim_pipeline *p);

/* Sees whether the device has done the oldest block. One with nothing to lend is retired here, by either thread, so
 * that a producer need not receive during a long fold. */
brim_status ring_settle_oldest(brim_pipeline *p, bool wait);

/* Takes back the results that receive has lent, if any. */
void ring_take_back_rows(brim_pipeline *p);

#endif
