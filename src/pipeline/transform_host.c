/* A batch in the caller's host memory. What a call has planned and pinned stays with the device for the next one. */
#include "api/arguments.h"
#include "api/cache.h"
#include "core/integers.h"
#include "core/memory.h"
#include "pipeline/large_items.h"
#include "pipeline/plan_key.h"
#include "pipeline/transfer_queue.h"

#include <stdlib.h>

/* Smaller blocks pin less memory, which is slow to get, and stay in the caches; larger ones need fewer calls. */
enum { BLOCK_BYTES = 2 << 20, MOST_BLOCKS = 4 };

/* All that a call needs. Of the three, the CPU has the plan, and a GPU the queue or the carrier. */
typedef struct host_plan {
    cache_entry entry;
    brim_plan *plan;
    transfer_queue queue;
    item_carrier carrier;
} host_plan;

static void destroy_host_plan(cache_entry *entry)
{
    host_plan *h = (host_plan *)entry;

    brim_plan_destroy(h->plan);
    queue_release(&h->queue);
    carrier_release(&h->carrier);
    free(entry->key);
    free(h);
}

/* In place, modes make items move, so that one's results may replace samples of others. */
static bool items_move(const brim_fft *fft, const framing *f)
{
    return (fft->flags & BRIM_IN_PLACE) && f->length * f->sample_bytes != f->row_bytes;
}

static bool needs_carrier(const brim_fft *fft, const framing *f)
{
    return max64(f->length * f->sample_bytes, f->row_bytes) > BLOCK_BYTES || items_move(fft, f);
}

static int64_t block_items(const framing *f)
{
    return max64(1, BLOCK_BYTES / framing_step_bytes(f));
}

/* The batch that is planned for. On a GPU many share one, so that calls of varying size need few plans. */
static int64_t planned_items(const brim_device *device, const brim_fft *fft, const framing *f, int64_t items)
{
    if (device_works_in_host_memory(device) || items_move(fft, f))
        return items;
    return needs_carrier(fft, f) ? 1 : min64((int64_t)1 << floor_log2(2 * items - 1), MOST_BLOCKS * block_items(f));
}

static brim_status make_queue(transfer_queue *q, brim_device *device, brim_fft fft, const framing *f)
{
    const int64_t items = fft.batch;

    fft.batch = min64(min64(items, block_items(f)), queue_frames_to_wait_for(f, items));
    TRY(queue_plan(q, device, &fft, f));
    return queue_make_slots(q, &(queue_shape){.slots = (int)divide_up(items, fft.batch),
                                              .samples = framing_span(f, fft.batch),
                                              .rows = fft.batch});
}

static brim_status fill_host_plan(host_plan *h, const brim_fft *fft, const framing *f)
{
    brim_device *device = h->entry.device;

    if (device_works_in_host_memory(device))
        TRY(brim_plan_fft(&h->plan, device, fft));
    else
        TRY(needs_carrier(fft, f) ? carrier_make(&h->carrier, device, fft, f) : make_queue(&h->queue, device, *fft, f));
    h->entry.bytes = h->entry.key_bytes + brim_plan_memory_size(h->plan) + brim_plan_memory_size(h->queue.plan) +
                     h->queue.bytes + brim_plan_memory_size(h->carrier.plan) +
                     (h->carrier.pinned ? ITEM_PIECES * ITEM_PIECE_BYTES : 0);
    return BRIM_OK;
}

/* Destroy a `*found` that this has set, even after a failure. */
static brim_status find_host_plan(brim_device *device, const request *r, const framing *f, host_plan **found)
{
    cache_entry entry = {.device = device, .destroy = destroy_host_plan};
    const brim_status status = plan_key_make(device, r, f, &entry.key, &entry.key_bytes);

    if (status != BRIM_OK || (*found = (host_plan *)cache_take(device, entry.key, entry.key_bytes))) {
        free(entry.key);
        return status;
    }
    *found = host_zeroed(1, sizeof **found);
    if (!*found) {
        free(entry.key);
        return BRIM_ERROR_MEMORY;
    }
    (*found)->entry = entry;
    return fill_host_plan(*found, &r->fft, f);
}

/* ---- Through the queue, in which block i uses slot i mod the count ---- */

static brim_status send_block(const transfer_queue *q, const host_arrays *a, int64_t block, int64_t items)
{
    const framing *f = &q->framing;
    const slot *s = &q->slots[block % q->slot_count];
    const int64_t first = block * q->frames;
    const char *in = a->in + first * f->hop * f->sample_bytes;
    const transfer t = {.first = a->in_is_pinned ? in : s->samples,
                        .frames = min64(q->frames, items - first),
                        .rows = a->out_is_pinned ? a->out + first * f->row_bytes : s->rows};

    if (!a->in_is_pinned)
        copier_copy(&q->copier, s->samples, in, framing_span(f, t.frames) * f->sample_bytes);
    return queue_send(q, s, &t);
}

static brim_status collect_block(const transfer_queue *q, const host_arrays *a, int64_t block, int64_t items)
{
    const int64_t row_bytes = q->framing.row_bytes;
    const slot *s = &q->slots[block % q->slot_count];
    const int64_t first = block * q->frames;

    TRY(queue_check(q, s, true));
    if (!a->out_is_pinned)
        copier_copy(&q->copier, a->out + first * row_bytes, s->rows, min64(q->frames, items - first) * row_bytes);
    return BRIM_OK;
}

static brim_status run_queue(const transfer_queue *q, const host_arrays *a, int64_t items)
{
    const int64_t blocks = divide_up(items, q->frames);

    for (int64_t block = 0; block < blocks + q->slot_count; block++) {
        if (block >= q->slot_count)
            TRY(collect_block(q, a, block - q->slot_count, items));
        if (block < blocks)
            TRY(send_block(q, a, block, items));
    }
    return BRIM_OK;
}

static brim_status run_host_plan(const host_plan *h, const host_arrays *a, int64_t items)
{
    if (h->plan)
        return brim_execute(h->plan, a->in, a->out, NULL);
    return h->carrier.plan ? carrier_run(&h->carrier, a, items) : run_queue(&h->queue, a, items);
}

brim_status brim_transform_host(brim_device *device, const brim_fft *fft, const void *in, void *out)
{
    request r;
    framing f;
    host_plan *h = NULL;

    REQUIRE(device);
    TRY(framing_read(fft, BRIM_IN_PLACE, &r, &f));

    const int64_t items = max64(r.fft.batch, 1);
    host_arrays a = {in, out, .in_bytes = bytes_of(framing_span(&f, items), f.sample_bytes),
                     .out_bytes = bytes_of(items, f.row_bytes)};

    TRY(host_arrays_check(device, &f, r.fft.flags & BRIM_IN_PLACE, &a));
    r.fft.batch = planned_items(device, &r.fft, &f, items);

    brim_status status = find_host_plan(device, &r, &f, &h);

    if (status == BRIM_OK)
        status = run_host_plan(h, &a, items);
    if (status == BRIM_OK)
        cache_put(&h->entry);
    else if (h) /* which also waits until the device has let go of the arrays */
        destroy_host_plan(&h->entry);
    return status;
}
