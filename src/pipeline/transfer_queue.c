#include "pipeline/transfer_queue.h"

#include "core/integers.h"
#include "core/memory.h"
#include "core/status.h"

#include <stdlib.h>

/* Up to this size a block is not copied: the kernel reaches pinned memory more slowly than a copy engine does, but two
 * fewer calls are queued. */
enum { DIRECT_BLOCK_BYTES = 256 << 10 };

/* Longer frames may take several passes, which would cross the bus more than once. */
enum { DIRECT_ROW_BYTES = 32 << 10 };

/* Whole pages, so that slots share none. */
enum { PART_ALIGNMENT = 4096 };

brim_status queue_plan(transfer_queue *q, brim_device *device, const brim_fft *fft, const framing *f)
{
    *q = (transfer_queue){.device = device_retain(device),
                          .framing = *f,
                          .frames = fft->batch,
                          .in_place = fft->flags & BRIM_IN_PLACE,
                          .is_one_line = fft->rank == 1};
    return brim_plan_fft(&q->plan, device, fft);
}

/* ---- Making slots ---- */

/* Where a slot's parts lie in its share of the two allocations; -1 for a part that it lacks. */
typedef struct slot_offsets {
    int64_t samples, rows, pinned_bytes;
    int64_t uploaded, transformed, workspace, carry, device_bytes;
} slot_offsets;

static int64_t reserve(int64_t *total, int64_t bytes, bool wanted)
{
    const int64_t offset = *total;

    if (!wanted)
        return -1;
    *total += round_up(bytes, PART_ALIGNMENT);
    return offset;
}

static bool is_direct(const transfer_queue *q, const queue_shape *shape)
{
    const framing *f = &q->framing;

    if (device_works_in_host_memory(q->device))
        return true;
    return !shape->rows_replace_samples && q->is_one_line && f->hop >= f->length && f->row_bytes <= DIRECT_ROW_BYTES &&
           brim_plan_workspace_size(q->plan) == 0 && q->frames * framing_step_bytes(f) <= DIRECT_BLOCK_BYTES;
}

static slot_offsets lay_out_slot(const transfer_queue *q, const queue_shape *shape)
{
    const framing *f = &q->framing;
    const bool direct = is_direct(q, shape);
    const int64_t sample_bytes = shape->samples * f->sample_bytes;
    const int64_t row_bytes = shape->rows * f->row_bytes;
    const int64_t spectra_bytes = q->frames * f->row_bytes * (shape->folds ? 2 : 1); /* a fold takes complex bins */
    const int64_t workspace_bytes = (int64_t)brim_plan_workspace_size(q->plan);
    slot_offsets at = {0};

    reserve(&at.pinned_bytes, shape->lead_samples * f->sample_bytes, true);
    at.samples = reserve(&at.pinned_bytes, max64(sample_bytes, shape->rows_replace_samples ? row_bytes : 0), true);
    at.rows = shape->rows_replace_samples ? at.samples : reserve(&at.pinned_bytes, row_bytes, true);
    at.uploaded = reserve(&at.device_bytes, framing_span(f, q->frames) * f->sample_bytes, !direct);
    at.transformed = q->in_place ? at.uploaded : reserve(&at.device_bytes, spectra_bytes, !direct || shape->folds);
    at.workspace = reserve(&at.device_bytes, workspace_bytes, workspace_bytes > 0);
    at.carry = reserve(&at.device_bytes, f->bins * FOLD_CARRY_BYTES, shape->folds);
    return at;
}

static void *part_of(void *memory, int64_t share, int64_t offset)
{
    return offset < 0 ? NULL : (char *)memory + share + offset;
}

static void place_slot(const transfer_queue *q, const slot_offsets *at, int index)
{
    const int64_t pinned_share = index * at->pinned_bytes;
    const int64_t device_share = index * at->device_bytes;
    /* A device that does one block at a time can keep one scratch area warm in its caches. */
    const int64_t scratch_share = device_works_in_host_memory(q->device) ? 0 : device_share;

    q->slots[index] = (slot){.samples = part_of(q->pinned, pinned_share, at->samples),
                             .rows = part_of(q->pinned, pinned_share, at->rows),
                             .uploaded = part_of(q->memory, scratch_share, at->uploaded),
                             .transformed = part_of(q->memory, scratch_share, at->transformed),
                             .workspace = part_of(q->memory, scratch_share, at->workspace),
                             .carry = part_of(q->memory, device_share, at->carry)};
}

/* A size beyond any memory stays so. */
static size_t total_bytes(int64_t each, int count)
{
    return (size_t)min64(each, INT64_MAX / count) * (size_t)count;
}

brim_status queue_make_slots(transfer_queue *q, const queue_shape *shape)
{
    brim_device *device = q->device;
    const slot_offsets at = lay_out_slot(q, shape);

    q->slots = host_zeroed((size_t)shape->slots, sizeof *q->slots);
    if (!q->slots)
        return BRIM_ERROR_MEMORY;
    q->slot_count = shape->slots;
    TRY(brim_alloc(device, &q->memory, total_bytes(at.device_bytes, shape->slots)));
    TRY(brim_alloc_host(device, &q->pinned, total_bytes(at.pinned_bytes, shape->slots)));
    for (int i = 0; i < shape->slots; i++) {
        place_slot(q, &at, i);
        if (device_works_in_host_memory(device))
            continue;
        TRY(device->ops->stream_create(device, &q->slots[i].stream));
        TRY(device->ops->event_create(device, &q->slots[i].done));
    }
    return BRIM_OK;
}

void queue_release(transfer_queue *q)
{
    brim_free_host(q->device, q->pinned);
    brim_free(q->device, q->memory);
    brim_free(q->device, q->filter);
    for (int i = 0; i < q->slot_count; i++) {
        if (q->slots[i].done)
            q->device->ops->event_destroy(q->device, q->slots[i].done);
        brim_stream_destroy(q->device, q->slots[i].stream);
    }
    free(q->slots);
    brim_plan_destroy(q->plan);
    brim_device_close(q->device);
    *q = (transfer_queue){0};
}

/* ---- Carrying blocks ---- */

static brim_status transform(const transfer_queue *q, const slot *s, const char *first, int64_t frames)
{
    const brim_run run = {BRIM_RUN_INIT,
                          .stream = s->stream,
                          .workspace = s->workspace,
                          .workspace_bytes = brim_plan_workspace_size(q->plan),
                          .batch = frames,
                          .filter = q->filter};
    const size_t bytes = (size_t)(framing_span(&q->framing, frames) * q->framing.sample_bytes);

    if (s->uploaded)
        TRY(q->device->ops->copy(q->device, s->uploaded, first, bytes, s->stream));
    return brim_execute(q->plan, s->uploaded ? s->uploaded : first, s->transformed ? s->transformed : s->rows, &run);
}

brim_status queue_send(const transfer_queue *q, const slot *s, const char *first, int64_t frames)
{
    brim_device *device = q->device;

    TRY(transform(q, s, first, frames));
    if (s->transformed)
        TRY(device->ops->copy(device, s->rows, s->transformed, (size_t)(frames * q->framing.row_bytes), s->stream));
    return s->done ? device->ops->event_record(device, s->done, s->stream) : BRIM_OK;
}

brim_status queue_send_folded(const transfer_queue *q, const slot *s, const slot *previous, const char *first,
                              device_fold *fold)
{
    brim_device *device = q->device;

    fold->spectra = s->transformed;
    fold->carry_in = previous->carry;
    fold->carry_out = s->carry;
    fold->rows = s->rows;
    if (fold->frames > 0)
        TRY(transform(q, s, first, fold->frames));
    if (device_works_in_host_memory(device))
        return device->ops->fold(device, fold, NULL);
    /* Even with nothing carried: the chain also keeps this fold from overwriting a carry that is yet to be read. */
    TRY(device->ops->stream_await(device, s->stream, previous->done));
    TRY(device->ops->fold(device, fold, s->stream));
    return device->ops->event_record(device, s->done, s->stream);
}

brim_status queue_check(const transfer_queue *q, const slot *s, bool wait)
{
    return s->done ? q->device->ops->event_check(q->device, s->done, wait) : BRIM_OK;
}
