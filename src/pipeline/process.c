/* A pipeline's call for samples and results in the caller's own arrays. The device uses those that are pinned where
 * they lie, and the rest are copied through the ring's blocks. */
#include "api/arguments.h"
#include "core/integers.h"
#include "pipeline/host_arrays.h"
#include "pipeline/ring.h"

#include <inttypes.h>

/* What `samples` more samples will give, but for where it goes. */
static brim_block results_of(const brim_pipeline *p, int64_t samples)
{
    const int64_t frames = framing_count(&p->outputs, ring_leftover(p) + samples);
    const int64_t group = p->fold.kind == BRIM_FOLD_NONE ? 1 : p->fold.group;
    const int64_t rows = (p->fold.carried + frames) / group;

    return (brim_block){BRIM_BLOCK_INIT, .count = rows, .bytes = bytes_of(rows, p->outputs.row_bytes),
                        .first_sample = (p->next_output - p->fold.carried) * p->outputs.hop,
                        .frames = p->queue.filter ? 0 : rows * group};
}

static brim_status check_nothing_to_receive(const brim_pipeline *p)
{
    for (int64_t block = p->retired + p->rows_lent; block < p->submitted; block++)
        if (ring_block(p, block)->is_to_lend)
            return FAIL(BRIM_ERROR_ARGUMENT, "pipeline has results of brim_pipeline_submit(): receive those first");
    return BRIM_OK;
}

/* Points `t` at pinned samples where they lie, `taken` bytes into their array, if the device can read them there. */
static bool read_where_they_lie(const brim_pipeline *p, const char *samples, int64_t taken, transfer *t)
{
    const int64_t earlier_bytes = ring_leftover(p) * p->outputs.sample_bytes;

    if (earlier_bytes <= taken) {
        t->first = samples - earlier_bytes;
    } else if (queue_uploads(&p->queue)) {
        t->first_bytes = earlier_bytes;
        t->rest = samples;
    } else {
        return false;
    }
    return true;
}

/* Passes `count` samples from sample `first` of the array on as one block. */
static brim_status pass_block(brim_pipeline *p, host_arrays *a, int64_t first, int64_t count)
{
    const int64_t size = p->outputs.sample_bytes;
    const char *samples = a->in + first * size;

    TRY(ring_acquire(p, true));

    transfer t = ring_next_transfer(p, count);
    const int64_t needed_later = ring_leftover(p) + count - t.frames * p->queue.framing.hop;
    const bool is_read = t.frames == 0 || (a->in_is_pinned && read_where_they_lie(p, samples, first * size, &t));
    const int64_t skipped = is_read ? count - max64(0, min64(needed_later, count)) : 0;

    copier_copy(&p->queue.copier, p->lent + skipped * size, samples + skipped * size, (count - skipped) * size);
    if (a->out_is_pinned && p->fold.kind == BRIM_FOLD_NONE)
        t.rows = a->out;
    return ring_submit(p, count, &t, &a->out);
}

static brim_status pass_samples(brim_pipeline *p, host_arrays *a, int64_t samples, brim_wait wait)
{
    const framing *f = &p->queue.framing;
    const bool shortens = wait == BRIM_WAIT && !device_works_in_host_memory(p->queue.device);
    const int64_t most =
        shortens ? min64(p->capacity, queue_frames_to_wait_for(f, samples / f->hop) * f->hop) : p->capacity;

    ring_take_back_rows(p);
    p->lent = NULL;
    p->calls++;
    for (int64_t first = 0; first < samples; first += most)
        TRY(pass_block(p, a, first, min64(most, samples - first)));
    if (ring_holds_outputs_back(p))
        TRY(ring_flush(p, &a->out));

    const int64_t last_due = wait == BRIM_WAIT ? p->calls : p->calls - p->queue.slot_count;

    while (p->retired < p->submitted && ring_block(p, p->retired)->call <= last_due)
        TRY(ring_settle_oldest(p, true));
    return BRIM_OK;
}

static brim_status process(brim_pipeline *p, host_arrays *a, int64_t samples, size_t room, brim_wait wait,
                           brim_block *results)
{
    TRY(ring_check_open(p));
    TRY(check_nothing_to_receive(p));
    *results = results_of(p, samples);
    results->data = a->out;
    if (results->bytes > room)
        return FAIL(BRIM_ERROR_ARGUMENT, "out_bytes is %zu, but %" PRId64 " more samples give %zu bytes", room, samples,
                    results->bytes);
    a->in_bytes = bytes_of(samples, p->outputs.sample_bytes);
    a->out_bytes = results->bytes;
    TRY(host_arrays_check(p->queue.device, &p->outputs, false, a));
    return pass_samples(p, a, samples, wait);
}

brim_status brim_pipeline_process(brim_pipeline *pipeline, const void *in, int64_t samples, void *out, size_t out_bytes,
                                  brim_block *results, brim_wait wait)
{
    brim_block made = {BRIM_BLOCK_INIT};

    REQUIRE(pipeline);
    TRY(check_between("samples", samples, 0, BRIM_MAX_ELEMENTS));
    if (results)
        TRY(descriptor_check("results", results));
    if (wait != BRIM_WAIT && wait != BRIM_WAIT_IF_FULL)
        return FAIL(BRIM_ERROR_ARGUMENT, "wait is %d; it must be BRIM_WAIT or BRIM_WAIT_IF_FULL", wait);
    ring_enter(pipeline);

    const brim_status status = process(pipeline, &(host_arrays){.in = in, .out = out}, samples, out_bytes, wait, &made);

    if (pipeline->failure.status != BRIM_OK) { /* the caller may free the arrays next */
        queue_await_all(&pipeline->queue);
        return ring_leave(pipeline, failure_report(&pipeline->failure));
    }
    TRY(ring_leave(pipeline, status));
    if (results)
        descriptor_write(results, &made, sizeof made);
    return BRIM_OK;
}
