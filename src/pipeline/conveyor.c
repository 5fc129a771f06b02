#include "pipeline/conveyor.h"

#include "api/device.h"
#include "core/integers.h"
#include "core/memory.h"
#include "core/status.h"
#include "pipeline/host_fold.h"

#include <stdlib.h>

/* Up to this size a block is not copied: the kernel reaches pinned memory more slowly than a copy engine does, but two
 * fewer calls are queued. */
enum { DIRECT_BLOCK_BYTES = 256 << 10 };

/* Longer frames may take several passes, which would cross the bus more than once. */
enum { DIRECT_ROW_BYTES = 32 << 10 };

/* Whole pages, so that lanes share none. */
enum { PART_ALIGNMENT = 4096 };

brim_status conveyor_plan(conveyor *c, brim_device *device, const brim_fft *fft, const framing *f)
{
    c->device = device_retain(device);
    c->framing = *f;
    return brim_plan_fft(&c->plan, device, fft);
}

/* ---- Making lanes ---- */

/* Where a lane's parts lie in its share of the two allocations; -1 for a part that it lacks. */
typedef struct lane_offsets {
    int64_t samples, rows, pinned_bytes;
    int64_t uploaded, transformed, workspace, carry, device_bytes;
} lane_offsets;

static int64_t reserve(int64_t *total, int64_t bytes, bool wanted)
{
    const int64_t offset = *total;

    if (!wanted)
        return -1;
    *total += round_up(bytes, PART_ALIGNMENT);
    return offset;
}

static bool is_direct(const conveyor *c, const brim_fft *fft, const conveyor_shape *shape)
{
    const framing *f = &c->framing;

    if (device_works_in_host_memory(c->device))
        return true;
    return !shape->rows_replace_samples && fft->rank == 1 && f->hop >= f->length && f->row_bytes <= DIRECT_ROW_BYTES &&
           brim_plan_workspace_size(c->plan) == 0 && fft->batch * framing_step_bytes(f) <= DIRECT_BLOCK_BYTES;
}

static lane_offsets lay_out_lane(const conveyor *c, const brim_fft *fft, const conveyor_shape *shape)
{
    const framing *f = &c->framing;
    const bool direct = is_direct(c, fft, shape);
    const int64_t sample_bytes = shape->samples * f->sample_bytes;
    const int64_t row_bytes = shape->rows * f->row_bytes;
    const int64_t workspace_bytes = (int64_t)brim_plan_workspace_size(c->plan);
    lane_offsets at = {0};

    reserve(&at.pinned_bytes, shape->lead_samples * f->sample_bytes, true);
    at.samples = reserve(&at.pinned_bytes, max64(sample_bytes, shape->rows_replace_samples ? row_bytes : 0), true);
    at.rows = shape->rows_replace_samples ? at.samples : reserve(&at.pinned_bytes, row_bytes, true);
    at.uploaded = reserve(&at.device_bytes, framing_span(f, fft->batch) * f->sample_bytes, !direct);
    at.transformed = fft->flags & BRIM_IN_PLACE
                         ? at.uploaded
                         : reserve(&at.device_bytes, fft->batch * f->row_bytes, !direct || shape->folds);
    at.workspace = reserve(&at.device_bytes, workspace_bytes, workspace_bytes > 0);
    at.carry = reserve(&at.device_bytes, f->bins * (int64_t)sizeof(double), shape->folds);
    return at;
}

static void *part_of(void *memory, int64_t share, int64_t offset)
{
    return offset < 0 ? NULL : (char *)memory + share + offset;
}

static void place_lane(const conveyor *c, const lane_offsets *at, int index)
{
    const int64_t pinned_share = index * at->pinned_bytes;
    const int64_t device_share = index * at->device_bytes;
    /* A device that does one block at a time can keep one scratch area warm in its caches. */
    const int64_t scratch_share = device_works_in_host_memory(c->device) ? 0 : device_share;

    c->lanes[index] = (lane){.samples = part_of(c->pinned, pinned_share, at->samples),
                             .rows = part_of(c->pinned, pinned_share, at->rows),
                             .uploaded = part_of(c->memory, scratch_share, at->uploaded),
                             .transformed = part_of(c->memory, scratch_share, at->transformed),
                             .workspace = part_of(c->memory, scratch_share, at->workspace),
                             .carry = part_of(c->memory, device_share, at->carry)};
}

/* A size beyond any memory stays so. */
static size_t total_bytes(int64_t each, int count)
{
    return (size_t)min64(each, INT64_MAX / count) * (size_t)count;
}

brim_status conveyor_equip(conveyor *c, const brim_fft *fft, const conveyor_shape *shape)
{
    brim_device *device = c->device;
    const lane_offsets at = lay_out_lane(c, fft, shape);

    c->lanes = host_zeroed((size_t)shape->lanes, sizeof *c->lanes);
    if (!c->lanes)
        return BRIM_ERROR_MEMORY;
    c->lane_count = shape->lanes;
    TRY(brim_alloc(device, &c->memory, total_bytes(at.device_bytes, shape->lanes)));
    TRY(brim_alloc_host(device, &c->pinned, total_bytes(at.pinned_bytes, shape->lanes)));
    for (int i = 0; i < shape->lanes; i++) {
        place_lane(c, &at, i);
        if (device_works_in_host_memory(device))
            continue;
        TRY(device->ops->stream_create(device, &c->lanes[i].stream));
        TRY(device->ops->event_create(device, &c->lanes[i].done));
    }
    return BRIM_OK;
}

void conveyor_release(conveyor *c)
{
    brim_free_host(c->device, c->pinned);
    brim_free(c->device, c->memory);
    for (int i = 0; i < c->lane_count; i++) {
        if (c->lanes[i].done)
            c->device->ops->event_destroy(c->device, c->lanes[i].done);
        brim_stream_destroy(c->device, c->lanes[i].stream);
    }
    free(c->lanes);
    brim_plan_destroy(c->plan);
    brim_device_close(c->device);
    *c = (conveyor){0};
}

/* ---- Carrying blocks ---- */

static brim_status transform(const conveyor *c, const lane *l, const char *first, int64_t frames)
{
    const brim_run run = {BRIM_RUN_INIT, .stream = l->stream, .workspace = l->workspace,
                          .workspace_bytes = brim_plan_workspace_size(c->plan), .batch = frames};
    const size_t bytes = (size_t)(framing_span(&c->framing, frames) * c->framing.sample_bytes);

    if (l->uploaded)
        TRY(c->device->ops->copy(c->device, l->uploaded, first, bytes, l->stream));
    return brim_execute(c->plan, l->uploaded ? l->uploaded : first, l->transformed ? l->transformed : l->rows, &run);
}

brim_status conveyor_send(const conveyor *c, const lane *l, const char *first, int64_t frames)
{
    brim_device *device = c->device;

    TRY(transform(c, l, first, frames));
    if (l->transformed)
        TRY(device->ops->copy(device, l->rows, l->transformed, (size_t)(frames * c->framing.row_bytes), l->stream));
    return l->done ? device->ops->event_record(device, l->done, l->stream) : BRIM_OK;
}

brim_status conveyor_send_folded(const conveyor *c, const lane *l, const lane *previous, const char *first,
                                 device_fold *fold)
{
    brim_device *device = c->device;

    fold->power = l->transformed;
    fold->carry_in = previous->carry;
    fold->carry_out = l->carry;
    fold->rows = l->rows;
    if (fold->frames > 0)
        TRY(transform(c, l, first, fold->frames));
    if (device_works_in_host_memory(device)) {
        host_fold(fold);
        return BRIM_OK;
    }
    /* Even with nothing carried: the chain also keeps this fold from overwriting a carry that is yet to be read. */
    TRY(device->ops->stream_await(device, l->stream, previous->done));
    TRY(device->ops->fold(device, fold, l->stream));
    return device->ops->event_record(device, l->done, l->stream);
}

brim_status conveyor_check(const conveyor *c, const lane *l, bool wait)
{
    return l->done ? c->device->ops->event_check(c->device, l->done, wait) : BRIM_OK;
}
