/* Passing blocks around a pipeline's ring. The lock is given up while the device works or is waited for. */
#include "api/arguments.h"
#include "core/integers.h"
#include "pipeline/filtering.h"
#include "pipeline/pipeline.h"

#include <string.h>

static const slot *slot_of(const brim_pipeline *p, int64_t block)
{
    return &p->queue.slots[block % p->queue.slot_count];
}

static brim_block *results_of(const brim_pipeline *p, int64_t block)
{
    return &p->results[block % p->queue.slot_count];
}

static bool is_full(const brim_pipeline *p)
{
    return p->submitted - p->retired == p->queue.slot_count;
}

static void enter(brim_pipeline *p)
{
    pthread_mutex_lock(&p->lock);
    p->callers++;
}

static brim_status leave_with(brim_pipeline *p, brim_status status)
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

static void retire_oldest(brim_pipeline *p)
{
    p->retired++;
    pthread_cond_broadcast(&p->changed);
}

/* Sees whether the device has done the oldest block. One without rows is retired here, by either thread, so that a
 * producer need not receive during a long fold. */
static brim_status settle_oldest(brim_pipeline *p, bool wait)
{
    const int64_t oldest = p->retired;

    pthread_mutex_unlock(&p->lock);
    TRY(relock_after(p, queue_check(&p->queue, slot_of(p, oldest), wait)));
    if (p->retired == oldest && results_of(p, oldest)->count == 0)
        retire_oldest(p);
    return BRIM_OK;
}

/* ---- Sending ---- */

static brim_status send_folded(brim_pipeline *p, int64_t block, const char *first, brim_block *results)
{
    device_fold *fold = &p->fold;

    fold->frames = results->frames;
    TRY(queue_send_folded(&p->queue, slot_of(p, block), slot_of(p, block + p->queue.slot_count - 1), first, fold));
    results->count = fold_rows(fold);
    results->frames = fold->frames ? results->count * fold->group : fold->carried;
    results->first_sample -= fold->carried * p->queue.framing.hop;
    fold->carried += fold->frames - results->frames;
    return BRIM_OK;
}

/* Sends `frames` frames as the next block; with none, the unfinished fold. */
static brim_status send_block(brim_pipeline *p, const char *first, int64_t frames)
{
    const framing *f = &p->queue.framing;
    const int64_t block = p->submitted;
    const slot *s = slot_of(p, block);
    brim_block results = {BRIM_BLOCK_INIT, .data = s->rows, .count = frames, .first_sample = p->next_frame * f->hop,
                          .frames = frames};

    pthread_mutex_unlock(&p->lock);
    TRY(relock_after(p, p->fold.kind == BRIM_FOLD_NONE ? queue_send(&p->queue, s, first, frames)
                                                       : send_folded(p, block, first, &results)));
    results.bytes = (size_t)(results.count * f->row_bytes);
    *results_of(p, block) = results;
    p->next_frame += frames;
    p->submitted++;
    pthread_cond_broadcast(&p->changed);
    return BRIM_OK;
}

/* ---- The producer ---- */

/* Negative while the stream is in a gap between frames. */
static int64_t leftover_samples(const brim_pipeline *p)
{
    return p->queue.framing.leading_zeros + p->position - p->next_frame * p->queue.framing.hop;
}

static brim_status find_free_slot(brim_pipeline *p, bool wait, const slot **free_slot)
{
    TRY(failure_report(&p->failure));
    if (p->finished)
        return FAIL(BRIM_ERROR_ARGUMENT, "pipeline takes no more samples after brim_pipeline_finish()");
    while (is_full(p)) {
        if (results_of(p, p->retired)->count == 0)
            TRY(settle_oldest(p, wait));
        else if (wait)
            pthread_cond_wait(&p->changed, &p->lock);
        else
            return BRIM_NOT_READY;
        TRY(failure_report(&p->failure));
    }
    *free_slot = slot_of(p, p->submitted);
    return BRIM_OK;
}

static brim_status check_request(const brim_pipeline *pipeline, const brim_block *block, brim_wait wait)
{
    REQUIRE(pipeline);
    TRY(descriptor_check("block", block));
    return check_between("wait", (int)wait, BRIM_WAIT, BRIM_WAIT_IF_FULL);
}

/* Puts the samples of an unfinished frame into the slot, and returns where the next ones go. At first they lie in the
 * room before the slot's samples, which keeps those aligned. A frame that takes several submits moves once more, to
 * the start of that room, and is then appended to, so that feeding it takes time in proportion to its length. */
static char *continue_frame(brim_pipeline *p, const slot *s)
{
    const framing *f = &p->queue.framing;
    const int64_t bytes = leftover_samples(p) * f->sample_bytes;

    if (bytes <= 0)
        return s->samples;

    const bool has_grown = p->leftover_is_in_slot && p->leftover != s->samples - bytes;
    char *first = s->samples - (has_grown ? (f->length - 1) * f->sample_bytes : bytes);

    if (p->leftover != first)
        p->leftover = memmove(first, p->leftover, (size_t)bytes);
    p->leftover_is_in_slot = true;
    return first + bytes;
}

brim_status brim_pipeline_acquire(brim_pipeline *pipeline, brim_block *block, brim_wait wait)
{
    const slot *s = NULL;

    TRY(check_request(pipeline, block, wait));
    enter(pipeline);

    const brim_status status = find_free_slot(pipeline, wait == BRIM_WAIT, &s);

    if (status == BRIM_OK) { /* the consumer need not wait for the copying */
        pthread_mutex_unlock(&pipeline->lock);
        pipeline->lent = continue_frame(pipeline, s);
        pthread_mutex_lock(&pipeline->lock);
    }
    TRY(leave_with(pipeline, status));

    const brim_block lent = {BRIM_BLOCK_INIT, .data = pipeline->lent, .count = pipeline->capacity,
                             .bytes = (size_t)(pipeline->capacity * pipeline->queue.framing.sample_bytes),
                             .first_sample = pipeline->position};

    descriptor_write(block, &lent, sizeof lent);
    return BRIM_OK;
}

static brim_status submit(brim_pipeline *p, int64_t samples)
{
    const framing *f = &p->queue.framing;

    TRY(failure_report(&p->failure));
    if (!p->lent)
        return FAIL(BRIM_ERROR_ARGUMENT, "pipeline has lent no block to submit: call brim_pipeline_acquire() first");
    TRY(check_between("samples", samples, 0, p->capacity));

    const char *end = p->lent + samples * f->sample_bytes;

    p->lent = NULL;
    p->position += samples;

    const int64_t frames = framing_count(f, leftover_samples(p));

    p->leftover_is_in_slot = frames == 0;
    if (frames > 0)
        TRY(send_block(p, end - leftover_samples(p) * f->sample_bytes, frames));
    p->leftover = end - max64(leftover_samples(p), 0) * f->sample_bytes;
    return BRIM_OK;
}

brim_status brim_pipeline_submit(brim_pipeline *pipeline, int64_t samples)
{
    REQUIRE(pipeline);
    enter(pipeline);
    return leave_with(pipeline, submit(pipeline, samples));
}

brim_status brim_pipeline_finish(brim_pipeline *pipeline)
{
    REQUIRE(pipeline);
    enter(pipeline);
    pipeline->lent = NULL;
    pipeline->finished = true;
    pthread_cond_broadcast(&pipeline->changed);
    return leave_with(pipeline, failure_report(&pipeline->failure));
}

/* ---- The consumer ---- */

/* A filter's last samples are completed to a frame with zeros, whose outputs are then left out. */
static brim_status send_last_frame(brim_pipeline *p)
{
    const framing *f = &p->queue.framing;
    const int64_t samples = leftover_samples(p);

    memset(continue_frame(p, slot_of(p, p->submitted)), 0, (size_t)((f->length - samples) * f->sample_bytes));
    return send_block(p, p->leftover, 1);
}

/* With every block retired. What is unfinished waits until now because finishing must not wait for a free slot. */
static brim_status await_block(brim_pipeline *p, brim_wait wait)
{
    if (p->finished && p->queue.filter && p->position > p->next_frame * p->queue.framing.hop)
        return send_last_frame(p);
    if (p->finished)
        return p->fold.carried > 0 ? send_block(p, NULL, 0) : BRIM_END;
    if (wait != BRIM_WAIT)
        return BRIM_NOT_READY;
    pthread_cond_wait(&p->changed, &p->lock);
    return BRIM_OK;
}

static brim_status find_rows(brim_pipeline *p, brim_wait wait, brim_block *found)
{
    if (p->rows_lent)
        retire_oldest(p);
    p->rows_lent = false;
    while (!p->rows_lent) {
        TRY(failure_report(&p->failure));
        if (p->retired == p->submitted) {
            TRY(await_block(p, wait));
            continue;
        }
        *found = *results_of(p, p->retired);
        TRY(settle_oldest(p, wait == BRIM_WAIT || (wait == BRIM_WAIT_IF_FULL && (p->finished || is_full(p)))));
        p->rows_lent = found->count > 0;
    }
    return BRIM_OK;
}

brim_status brim_pipeline_receive(brim_pipeline *pipeline, brim_block *block, brim_wait wait)
{
    brim_block found = {BRIM_BLOCK_INIT};

    TRY(check_request(pipeline, block, wait));
    enter(pipeline);

    const brim_status status = find_rows(pipeline, wait, &found);
    const int64_t position = pipeline->position;

    TRY(leave_with(pipeline, status));
    if (pipeline->queue.filter)
        filtering_finish_block(&pipeline->filtering, &pipeline->queue.framing, position, &found);
    descriptor_write(block, &found, sizeof found);
    return BRIM_OK;
}

void brim_pipeline_cancel(brim_pipeline *pipeline)
{
    if (!pipeline)
        return;
    enter(pipeline);
    failure_keep(&pipeline->failure, BRIM_ERROR_CANCELLED, "the pipeline was cancelled");
    pthread_cond_broadcast(&pipeline->changed);
    leave_with(pipeline, BRIM_OK);
}
