#include "pipeline/large_items.h"

#include "core/integers.h"
#include "core/status.h"

/* A shorter item has shorter pieces, so that it has this many: its first and last overlap nothing. */
enum { LEAST_PIECES = 8 };

brim_status carrier_make(item_carrier *c, brim_device *device, const brim_fft *fft, const framing *f)
{
    *c = (item_carrier){.device = device, .framing = *f, .batch = fft->batch, .in_place = fft->flags & BRIM_IN_PLACE};
    c->framing.length = framing_span(f, fft->batch);
    c->framing.hop *= fft->batch;
    c->framing.row_bytes *= fft->batch;
    TRY(copier_make(device, &c->copier));
    TRY(brim_plan_fft(&c->plan, device, fft));
    TRY(brim_alloc_host(device, &c->pinned, (size_t)ITEM_PIECES * ITEM_PIECE_BYTES));
    for (int i = 0; i < ITEM_STREAMS; i++)
        TRY(device->ops->stream_create(device, &c->streams[i]));
    for (int i = 0; i < ITEM_PIECES; i++)
        TRY(device->ops->event_create(device, &c->crossed[i]));
    return BRIM_OK;
}

void carrier_release(item_carrier *c)
{
    brim_free_host(c->device, c->pinned);
    for (int i = 0; i < ITEM_PIECES && c->crossed[i]; i++)
        c->device->ops->event_destroy(c->device, c->crossed[i]);
    for (int i = 0; i < ITEM_STREAMS; i++)
        brim_stream_destroy(c->device, c->streams[i]);
    brim_plan_destroy(c->plan);
    *c = (item_carrier){0};
}

typedef struct piece {
    int64_t offset;
    int64_t bytes; /* 0 or less after the last */
    char *buffer;
    device_event crossed;
} piece;

static piece piece_of(const item_carrier *c, int64_t item_bytes, int64_t index)
{
    const int64_t each = min64(ITEM_PIECE_BYTES, round_up(divide_up(item_bytes, LEAST_PIECES), HOST_PAGE_BYTES));

    return (piece){index * each, min64(each, item_bytes - index * each),
                   (char *)c->pinned + index % ITEM_PIECES * ITEM_PIECE_BYTES, c->crossed[index % ITEM_PIECES]};
}

static brim_status upload(const item_carrier *c, char *to, const char *from, int64_t bytes, brim_stream stream)
{
    brim_device *device = c->device;
    piece p;

    for (int64_t i = 0; (p = piece_of(c, bytes, i)).bytes > 0; i++) {
        TRY(device->ops->event_check(device, p.crossed, true));
        copier_copy(&c->copier, p.buffer, from + p.offset, p.bytes);
        TRY(device->ops->copy(device, to + p.offset, p.buffer, (size_t)p.bytes, stream));
        TRY(device->ops->event_record(device, p.crossed, stream));
    }
    return BRIM_OK;
}

/* The stream has been the last to use the buffers, if any is in use. */
static brim_status download(const item_carrier *c, char *to, const char *from, int64_t bytes, brim_stream stream)
{
    brim_device *device = c->device;
    piece p;

    for (int64_t i = 0, queued = 0; (p = piece_of(c, bytes, i)).bytes > 0; i++) {
        for (piece next; queued < i + ITEM_PIECES && (next = piece_of(c, bytes, queued)).bytes > 0; queued++) {
            TRY(device->ops->copy(device, next.buffer, from + next.offset, (size_t)next.bytes, stream));
            TRY(device->ops->event_record(device, next.crossed, stream));
        }
        TRY(device->ops->event_check(device, p.crossed, true));
        copier_copy(&c->copier, to + p.offset, p.buffer, p.bytes);
    }
    return BRIM_OK;
}

static brim_status carry(const item_carrier *c, const host_arrays *a, int64_t item, char *uploaded, char *transformed)
{
    brim_device *device = c->device;
    brim_stream stream = c->streams[item % ITEM_STREAMS];
    const framing *f = &c->framing;
    const int64_t in_bytes = f->length * f->sample_bytes;
    const char *in = a->in + item * f->hop * f->sample_bytes;
    char *out = a->out + item * f->row_bytes;

    TRY(a->in_is_pinned ? device->ops->copy(device, uploaded, in, (size_t)in_bytes, stream)
                        : upload(c, uploaded, in, in_bytes, stream));
    TRY(brim_execute(c->plan, uploaded, transformed, &(brim_run){BRIM_RUN_INIT, .stream = stream}));
    return a->out_is_pinned ? device->ops->copy(device, out, transformed, (size_t)f->row_bytes, stream)
                            : download(c, out, transformed, f->row_bytes, stream);
}

brim_status carrier_run(const item_carrier *c, const host_arrays *a, int64_t frames)
{
    brim_device *device = c->device;
    const int64_t items = frames / c->batch;
    const framing *f = &c->framing;
    const int64_t rows_offset = c->in_place ? 0 : round_up(f->length * f->sample_bytes, HOST_PAGE_BYTES);
    const size_t bytes = (size_t)max64(f->length * f->sample_bytes, rows_offset + f->row_bytes);

    for (int64_t item = 0; item < items + ITEM_STREAMS; item++) {
        brim_stream stream = c->streams[item % ITEM_STREAMS];
        void *memory = NULL;

        if (item >= ITEM_STREAMS)
            TRY(device->ops->stream_synchronize(device, stream));
        if (item >= items)
            continue;
        TRY(device->ops->borrow(device, bytes, stream, &memory));

        const brim_status status = carry(c, a, item, memory, (char *)memory + rows_offset);

        device->ops->give_back(device, memory, bytes, stream);
        TRY(status);
    }
    return BRIM_OK;
}
