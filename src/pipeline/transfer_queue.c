#include "pipeline/transfer_queue.h"

#include "core/integers.h"
#include "core/memory.h"
#include "core/status.h"

#include <stdlib.h>

/* Up to this size a block is not copied: the kernel reaches pinned memory more slowly than a copy engine does, but two
 * fewer calls are queued. It is slower still where its accesses straddle the bus's packets, as in arrays from malloc.
 */
enum { DIRECT_BLOCK_BYTES = 512 << 10, DIRECT_UNALIGNED_BYTES = 128 << 10, BUS_PACKET_BYTES = 128 };

/* Longer frames may take several passes, which would cross the bus more than once. */
enum { DIRECT_FRAME_BYTES = 32 << 10 };

/* A call that waits for its results has this many blocks, so that uploads, downloads and the host's copies overlap,
 * unless they would be so short that queuing them costs more than that gains. */
enum { BLOCKS_TO_WAIT_FOR = 4, LEAST_BLOCK_BYTES = 128 << 10 };

int64_t queue_frames_to_wait_for(const framing *f, int64_t frames)
{
    return max64(divide_up(frames, BLOCKS_TO_WAIT_FOR), divide_up(LEAST_BLOCK_BYTES, framing_step_bytes(f)));
}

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
    *total += round_up(bytes, HOST_PAGE_BYTES);
    return offset;
}

/* Whether the transform of that many frames had better use pinned memory itself. */
static bool is_direct(const transfer_queue *q, int64_t frames, bool aligned)
{
    const int64_t most_bytes = aligned ? DIRECT_BLOCK_BYTES : DIRECT_UNALIGNED_BYTES;
    const int64_t frame_bytes = max64(q->framing.length * q->framing.sample_bytes, q->framing.row_bytes);

    return device_works_in_host_memory(q->device) ||
           (q->is_one_line && frame_bytes <= DIRECT_FRAME_BYTES && frames * frame_bytes <= most_bytes &&
            brim_plan_workspace_size(q->plan) == 0);
}

/* A GPU would cross the bus twice more to shift rows that lie in pinned memory. */
static bool shifts_in_device_memory(const transfer_queue *q)
{
    return q->shift.phasors && !device_works_in_host_memory(q->device);
}

static slot_offsets lay_out_slot(const transfer_queue *q, const queue_shape *shape)
{
    const framing *f = &q->framing;
    const bool direct = is_direct(q, q->frames, false);
    const bool keeps_rows = !direct || shape->folds || shifts_in_device_memory(q);
    const int64_t spectra_bytes = q->frames * f->row_bytes * (shape->folds ? 2 : 1); /* a fold takes complex bins */
    const int64_t workspace_bytes = (int64_t)brim_plan_workspace_size(q->plan);
    slot_offsets at = {0};

    reserve(&at.pinned_bytes, shape->lead_samples * f->sample_bytes, true);
    at.samples = reserve(&at.pinned_bytes, shape->samples * f->sample_bytes, true);
    at.rows = q->in_place ? at.samples : reserve(&at.pinned_bytes, shape->rows * f->row_bytes, true);
    at.uploaded = reserve(&at.device_bytes, framing_span(f, q->frames) * f->sample_bytes, !direct);
    at.transformed = q->in_place ? at.uploaded : reserve(&at.device_bytes, spectra_bytes, keeps_rows);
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

brim_status queue_make_slots(transfer_queue *q, const queue_shape *shape)
{
    brim_device *device = q->device;
    const slot_offsets at = lay_out_slot(q, shape);

    q->slots = host_zeroed((size_t)shape->slots, sizeof *q->slots);
    if (!q->slots)
        return BRIM_ERROR_MEMORY;
    q->slot_count = shape->slots;
    TRY(brim_alloc(device, &q->memory, bytes_of(shape->slots, at.device_bytes)));
    TRY(brim_alloc_host(device, &q->pinned, bytes_of(shape->slots, at.pinned_bytes)));
    q->bytes = bytes_of(shape->slots, at.device_bytes + at.pinned_bytes);
    TRY(copier_make(device, &q->copier));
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
    brim_free(q->device, q->shift.phasors);
    for (int i = 0; i < q->slot_count; i++) {
        if (q->slots[i].done)
            q->device->ops->event_destroy(q->device, q->slots[i].done);
        brim_stream_destroy(q->device, q->slots[i].stream);
    }
    free(q->slots);
    brim_plan_destroy(q->plan);
    device_release(q->device);
    *q = (transfer_queue){0};
}

/* ---- Carrying blocks ---- */

static brim_status upload(const transfer_queue *q, const slot *s, const transfer *t)
{
    brim_device *device = q->device;
    const int64_t bytes = framing_span(&q->framing, t->frames) * q->framing.sample_bytes;

    TRY(device->ops->copy(device, s->uploaded, t->first, (size_t)(t->rest ? t->first_bytes : bytes), s->stream));
    if (!t->rest)
        return BRIM_OK;
    return device->ops->copy(device, s->uploaded + t->first_bytes, t->rest, (size_t)(bytes - t->first_bytes),
                             s->stream);
}

static bool uploads(const transfer_queue *q, const transfer *t)
{
    return t->rest || !is_direct(q, t->frames, ((uintptr_t)t->first | (uintptr_t)t->rows) % BUS_PACKET_BYTES == 0);
}

static brim_status transform(const transfer_queue *q, const slot *s, const transfer *t, char *out)
{
    const brim_run run = {BRIM_RUN_INIT,
                          .stream = s->stream,
                          .workspace = s->workspace,
                          .workspace_bytes = brim_plan_workspace_size(q->plan),
                          .batch = t->frames,
                          .filter = q->filter};

    if (!uploads(q, t))
        return brim_execute(q->plan, t->first, out, &run);
    TRY(upload(q, s, t));
    return brim_execute(q->plan, s->uploaded, out, &run);
}

static brim_status shift(const transfer_queue *q, const slot *s, const transfer *t, void *rows)
{
    const device_rotation rotation = {.precision = q->shift.precision,
                                      .samples = rows,
                                      .count = t->frames * q->framing.bins,
                                      .start = phasor_at(q->shift.cycles, t->position),
                                      .phasors = q->shift.phasors};

    return q->device->ops->rotate(q->device, &rotation, s->stream);
}

brim_status queue_send(const transfer_queue *q, const slot *s, const transfer *t)
{
    brim_device *device = q->device;
    const bool downloads = uploads(q, t) || shifts_in_device_memory(q);
    char *rows = downloads ? s->transformed : t->rows;

    TRY(transform(q, s, t, rows));
    if (q->shift.phasors)
        TRY(shift(q, s, t, rows));
    if (downloads)
        TRY(device->ops->copy(device, t->rows, rows, (size_t)(t->frames * q->framing.row_bytes), s->stream));
    return s->done ? device->ops->event_record(device, s->done, s->stream) : BRIM_OK;
}

brim_status queue_send_folded(const transfer_queue *q, const slot *s, const slot *previous, const transfer *t,
                              device_fold *fold)
{
    brim_device *device = q->device;

    fold->frames = t->frames;
    fold->spectra = s->transformed;
    fold->carry_in = previous->carry;
    fold->carry_out = s->carry;
    fold->rows = t->rows;
    if (t->frames > 0)
        TRY(transform(q, s, t, s->transformed));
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

void queue_await_all(const transfer_queue *q)
{
    for (int i = 0; i < q->slot_count; i++)
        brim_stream_synchronize(q->device, q->slots[i].stream);
}
