#include "pipeline/ring.h"

#include "core/integers.h"
#include "pipeline/host_arrays.h"

#include <string.h>

static const slot *slot_of(const brim_pipeline *p, int64_t block)
{
    return &p->queue.slots[block % p->queue.slot_count];
}

void ring_enter(brim_pipeline *p)
{
    pthread_mutex_lock(&p->lock);
    p->callers++;
}

brim_status ring_leave(brim_pipeline *p, brim_status status)
{
    p->callers--;
    pthread_mutex_unlock(&p->lock);
    return status;
}

/* Takes the lock back after a call to the device, and makes a failure of that call everyone's. */
static brim_status relock_after(brim_pipeline *p, brim_status status)
{
    pthread_mutex_lock(&p->lock);
    if (status != BRIM_OK && status != BRIM_NOT_READY) {
        failure_keep(&p->failure, status, brim_last_error());
        pthread_cond_broadcast(&p->changed);
    }
    TRY(failure_report(&p->failure));
    return status;
}

/* ---- Retiring ---- */

static void retire_oldest(brim_pipeline *p)
{
    p->retired++;
    pthread_cond_broadcast(&p->changed);
}

brim_status ring_settle_oldest(brim_pipeline *p, bool wait)
{
    const int64_t oldest = p->retired;
    const sent_block *b = ring_block(p, oldest);

    pthread_mutex_unlock(&p->lock);
    TRY(relock_after(p, queue_check(&p->queue, slot_of(p, oldest), wait)));
    if (p->retired != oldest || b->is_to_lend)
        return BRIM_OK;
    if (b->copy_to)
        copier_copy(&p->queue.copier, b->copy_to, b->results.data, (int64_t)b->results.bytes);
    retire_oldest(p);
    return BRIM_OK;
}

void ring_take_back_rows(brim_pipeline *p)
{
    if (p->rows_lent)
        retire_oldest(p);
    p->rows_lent = false;
}

/* ---- Sending ---- */

static brim_status send_folded(brim_pipeline *p, int64_t block, const transfer *t, brim_block *results)
{
    device_fold *fold = &p->fold;

    TRY(queue_send_folded(&p->queue, slot_of(p, block), slot_of(p, block + p->queue.slot_count - 1), t, fold));
    results->count = fold_rows(fold);
    results->frames = fold->frames ? results->count * fold->group : fold->carried;
    results->first_sample -= fold->carried * p->outputs.hop;
    fold->carried += fold->frames - results->frames;
    return BRIM_OK;
}

/* Sends the next block, and moves the leftover, which ends at `end`, past its first `outputs` outputs. */
static brim_status send_block(brim_pipeline *p, const transfer *t, int64_t outputs, const char *end, char **out)
{
    const int64_t block = p->submitted;
    brim_block results = {BRIM_BLOCK_INIT, .data = t->rows, .count = outputs, .first_sample = t->position,
                          .frames = p->queue.filter ? 0 : outputs};

    pthread_mutex_unlock(&p->lock);
    TRY(relock_after(p, p->fold.kind == BRIM_FOLD_NONE ? queue_send(&p->queue, slot_of(p, block), t)
                                                       : send_folded(p, block, t, &results)));
    results.bytes = (size_t)(results.count * p->outputs.row_bytes);
    *ring_block(p, block) = (sent_block){results, .is_to_lend = !out && results.count > 0,
                                         .copy_to = out && *out != t->rows ? *out : NULL, .call = p->calls};
    if (out && results.count > 0)
        *out += results.bytes;
    p->next_output += outputs;
    p->leftover = end - max64(ring_leftover(p), 0) * p->outputs.sample_bytes;
    p->leftover_is_in_slot = false;
    p->submitted++;
    pthread_cond_broadcast(&p->changed);
    return BRIM_OK;
}

/* Puts the samples of an unfinished frame into the slot, and returns where the next ones go. At first they lie in the
 * room before the slot's samples, which keeps those aligned. A frame that takes several submits moves once more, to
 * the start of that room, and is then appended to, so that feeding it takes time in proportion to its length. */
static char *continue_frame(brim_pipeline *p, const slot *s)
{
    const framing *f = &p->queue.framing;
    const int64_t bytes = ring_leftover(p) * f->sample_bytes;

    if (bytes <= 0)
        return s->samples;

    const bool has_grown = p->leftover_is_in_slot && p->leftover != s->samples - bytes;
    char *first = s->samples - (has_grown ? (f->length - 1) * f->sample_bytes : bytes);

    if (p->leftover != first)
        p->leftover = memmove(first, p->leftover, (size_t)bytes);
    p->leftover_is_in_slot = true;
    return first + bytes;
}

brim_status ring_check_open(const brim_pipeline *p)
{
    TRY(failure_report(&p->failure));
    if (p->finished)
        return FAIL(BRIM_ERROR_ARGUMENT, "pipeline takes no more samples after brim_pipeline_finish()");
    return BRIM_OK;
}

brim_status ring_acquire(brim_pipeline *p, bool wait)
{
    while (ring_is_full(p)) {
        if (!ring_block(p, p->retired)->is_to_lend)
            TRY(ring_settle_oldest(p, wait));
        else if (wait)
            pthread_cond_wait(&p->changed, &p->lock);
        else
            return BRIM_NOT_READY;
        TRY(failure_report(&p->failure));
    }

    const slot *s = slot_of(p, p->submitted);

    pthread_mutex_unlock(&p->lock); /* the consumer need not wait for the copying */
    p->lent = continue_frame(p, s);
    pthread_mutex_lock(&p->lock);
    return BRIM_OK;
}

static transfer transfer_of(const brim_pipeline *p, const char *first, int64_t frames)
{
    return (transfer){.first = first,
                      .frames = frames,
                      .position = p->next_output * p->outputs.hop,
                      .rows = slot_of(p, p->submitted)->rows};
}

transfer ring_next_transfer(const brim_pipeline *p, int64_t samples)
{
    const int64_t frames = framing_count(&p->queue.framing, ring_leftover(p) + samples);

    return transfer_of(p, frames > 0 ? p->lent - ring_leftover(p) * p->outputs.sample_bytes : NULL, frames);
}

brim_status ring_submit(brim_pipeline *p, int64_t samples, const transfer *t, char **out)
{
    const char *end = p->lent + samples * p->outputs.sample_bytes;

    p->lent = NULL;
    p->position += samples;
    if (t->frames > 0)
        return send_block(p, t, t->frames * (p->queue.framing.hop / p->outputs.hop), end, out);
    p->leftover = end - max64(ring_leftover(p), 0) * p->outputs.sample_bytes;
    p->leftover_is_in_slot = true;
    return BRIM_OK;
}

bool ring_holds_outputs_back(const brim_pipeline *p)
{
    return framing_count(&p->outputs, ring_leftover(p)) > 0;
}

/* The samples are completed to a frame with zeros, whose outputs are left out. */
brim_status ring_flush(brim_pipeline *p, char **out)
{
    const framing *f = &p->queue.framing;
    const int64_t samples = ring_leftover(p);

    TRY(ring_acquire(p, true));

    const char *end = memset(p->lent, 0, (size_t)((f->length - samples) * f->sample_bytes));
    const transfer t = transfer_of(p, p->leftover, 1);

    p->lent = NULL;
    return send_block(p, &t, framing_count(&p->outputs, samples), end, out);
}

brim_status ring_send_carry(brim_pipeline *p)
{
    const transfer t = transfer_of(p, NULL, 0);

    return send_block(p, &t, 0, p->leftover + max64(ring_leftover(p), 0) * p->outputs.sample_bytes, NULL);
}
