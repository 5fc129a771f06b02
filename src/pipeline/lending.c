/* A pipeline's calls for a producer and a consumer that work in the ring's own blocks. */
#include "api/arguments.h"
#include "pipeline/ring.h"

static brim_status check_request(const brim_pipeline *pipeline, const brim_block *block, brim_wait wait)
{
    REQUIRE(pipeline);
    TRY(descriptor_check("block", block));
    return check_between("wait", (int)wait, BRIM_WAIT, BRIM_WAIT_IF_FULL);
}

/* ---- The producer ---- */

static brim_status acquire(brim_pipeline *p, brim_wait wait)
{
    TRY(ring_check_open(p));
    return ring_acquire(p, wait == BRIM_WAIT);
}

brim_status brim_pipeline_acquire(brim_pipeline *pipeline, brim_block *block, brim_wait wait)
{
    TRY(check_request(pipeline, block, wait));
    ring_enter(pipeline);
    TRY(ring_leave(pipeline, acquire(pipeline, wait)));

    const brim_block lent = {BRIM_BLOCK_INIT, .data = pipeline->lent, .count = pipeline->capacity,
                             .bytes = (size_t)(pipeline->capacity * pipeline->outputs.sample_bytes),
                             .first_sample = pipeline->position};

    descriptor_write(block, &lent, sizeof lent);
    return BRIM_OK;
}

static brim_status submit(brim_pipeline *p, int64_t samples)
{
    TRY(ring_check_open(p));
    if (!p->lent)
        return FAIL(BRIM_ERROR_ARGUMENT, "pipeline has lent no block to submit: call brim_pipeline_acquire() first");
    TRY(check_between("samples", samples, 0, p->capacity));

    const transfer t = ring_next_transfer(p, samples);

    return ring_submit(p, samples, &t, NULL);
}

brim_status brim_pipeline_submit(brim_pipeline *pipeline, int64_t samples)
{
    REQUIRE(pipeline);
    ring_enter(pipeline);
    return ring_leave(pipeline, submit(pipeline, samples));
}

brim_status brim_pipeline_finish(brim_pipeline *pipeline)
{
    REQUIRE(pipeline);
    ring_enter(pipeline);
    pipeline->finished = true;
    pthread_cond_broadcast(&pipeline->changed);
    return ring_leave(pipeline, failure_report(&pipeline->failure));
}

/* ---- The consumer ---- */

/* With every block retired. What is unfinished waits until now because finishing must not wait for a free slot. */
static brim_status await_block(brim_pipeline *p, brim_wait wait)
{
    if (p->finished && ring_holds_outputs_back(p))
        return ring_flush(p, NULL);
    if (p->finished)
        return p->fold.carried > 0 ? ring_send_carry(p) : BRIM_END;
    if (wait != BRIM_WAIT)
        return BRIM_NOT_READY;
    pthread_cond_wait(&p->changed, &p->lock);
    return BRIM_OK;
}

static brim_status find_rows(brim_pipeline *p, brim_wait wait, brim_block *found)
{
    ring_take_back_rows(p);
    while (!p->rows_lent) {
        TRY(failure_report(&p->failure));
        if (p->retired == p->submitted) {
            TRY(await_block(p, wait));
            continue;
        }

        const sent_block oldest = *ring_block(p, p->retired);

        TRY(ring_settle_oldest(p,
                               wait == BRIM_WAIT || (wait == BRIM_WAIT_IF_FULL && (p->finished || ring_is_full(p)))));
        *found = oldest.results;
        p->rows_lent = oldest.is_to_lend;
    }
    return BRIM_OK;
}

brim_status brim_pipeline_receive(brim_pipeline *pipeline, brim_block *block, brim_wait wait)
{
    brim_block found = {BRIM_BLOCK_INIT};

    TRY(check_request(pipeline, block, wait));
    ring_enter(pipeline);
    TRY(ring_leave(pipeline, find_rows(pipeline, wait, &found)));
    descriptor_write(block, &found, sizeof found);
    return BRIM_OK;
}

void brim_pipeline_cancel(brim_pipeline *pipeline)
{
    if (!pipeline)
        return;
    ring_enter(pipeline);
    failure_keep(&pipeline->failure, BRIM_ERROR_CANCELLED, "the pipeline was cancelled");
    pthread_cond_broadcast(&pipeline->changed);
    ring_leave(pipeline, BRIM_OK);
}
