/* A batch in ordinary host memory. One thread cannot copy to and from pinned memory at the bus's rate, so several each
 * take pieces of the batch through lanes of their own. */
#include "api/arguments.h"
#include "core/integers.h"
#include "pipeline/conveyor.h"
#include "pipeline/failure.h"

#include <pthread.h>
#include <string.h>

/* Smaller pieces pin less memory, which is slow to get, and stay in the caches; larger ones need fewer calls. */
enum { PIECE_BYTES = 1 << 20 };

/* A porter fills one lane while its other is on the device. A further porter must have enough pieces to pay for its
 * lanes, and large items make do with fewer porters rather than pin more than PINNED_BYTES. */
enum { MAX_PORTERS = 8, PORTER_LANES = 2, PIECES_PER_PORTER = 8, PINNED_BYTES = 64 << 20 };

typedef struct haul {
    conveyor conveyor;
    const char *in;
    char *out;
    int64_t items;
    int64_t piece_items;

    pthread_mutex_t lock; /* guards the rest */
    int64_t next_item;
    int next_lane;
    failure failure;
} haul;

typedef struct piece {
    int64_t first;
    int64_t items; /* 0: there is none */
} piece;

/* Also records how the porter's last step went. */
static piece take_piece(haul *h, brim_status status)
{
    pthread_mutex_lock(&h->lock);
    failure_keep(&h->failure, status, brim_last_error());

    const piece taken = {h->next_item,
                         h->failure.status == BRIM_OK ? min64(h->piece_items, h->items - h->next_item) : 0};

    h->next_item += taken.items;
    pthread_mutex_unlock(&h->lock);
    return taken;
}

static brim_status send_piece(const haul *h, const lane *l, piece p)
{
    const framing *f = &h->conveyor.framing;

    memcpy(l->samples, h->in + p.first * f->hop * f->sample_bytes,
           (size_t)(framing_span(f, p.items) * f->sample_bytes));
    return conveyor_send(&h->conveyor, l, l->samples, p.items);
}

static brim_status collect_piece(const haul *h, const lane *l, piece p)
{
    const int64_t row_bytes = h->conveyor.framing.row_bytes;

    if (p.items == 0)
        return BRIM_OK;
    TRY(conveyor_check(&h->conveyor, l, true));
    memcpy(h->out + p.first * row_bytes, l->rows, (size_t)(p.items * row_bytes));
    return BRIM_OK;
}

static void *porter(void *argument)
{
    haul *h = argument;
    piece pieces[PORTER_LANES] = {{0}};

    pthread_mutex_lock(&h->lock);

    const lane *lanes = &h->conveyor.lanes[h->next_lane];
    const int count = (int)min64(PORTER_LANES, h->conveyor.lane_count);

    h->next_lane += count;
    pthread_mutex_unlock(&h->lock);
    for (int i = 0, idle = 0; idle < count; i = (i + 1) % count) {
        pieces[i] = take_piece(h, collect_piece(h, &lanes[i], pieces[i]));
        idle = pieces[i].items ? 0 : idle + 1;

        const brim_status status = pieces[i].items ? send_piece(h, &lanes[i], pieces[i]) : BRIM_OK;

        if (status != BRIM_OK)
            pieces[i] = take_piece(h, status);
    }
    return NULL;
}

/* Porters that cannot be started leave their share to the others. */
static brim_status run_porters(haul *h, int count)
{
    pthread_t helpers[MAX_PORTERS];
    int started = 0;

    pthread_mutex_init(&h->lock, NULL);
    while (started < count - 1 && pthread_create(&helpers[started], NULL, porter, h) == 0)
        started++;
    porter(h);
    while (started > 0)
        pthread_join(helpers[--started], NULL);
    pthread_mutex_destroy(&h->lock);
    return failure_report(&h->failure);
}

static brim_status haul_through(haul *h, brim_device *device, brim_fft *fft, const framing *f)
{
    brim_device_info host = {BRIM_DEVICE_INFO_INIT};

    TRY(cpu_device_describe(&host));
    TRY(device->ops->check_host(device, "in", h->in));
    TRY(device->ops->check_host(device, "out", h->out));
    h->piece_items = fft->batch = min64(h->items, max64(1, PIECE_BYTES / framing_step_bytes(f)));

    const int64_t pieces = divide_up(h->items, h->piece_items);
    const int64_t lane_bytes = max64(framing_span(f, fft->batch) * f->sample_bytes, fft->batch * f->row_bytes);
    const int64_t useful = min64(pieces / PIECES_PER_PORTER, PINNED_BYTES / (PORTER_LANES * lane_bytes));
    const int porters = (int)max64(1, min64(useful, min64(host.threads, MAX_PORTERS)));
    const conveyor_shape shape = {.lanes = (int)min64(pieces, (int64_t)porters * PORTER_LANES),
                                  .samples = framing_span(f, fft->batch),
                                  .rows = fft->batch,
                                  .rows_replace_samples = true};

    TRY(conveyor_plan(&h->conveyor, device, fft, f));
    TRY(conveyor_equip(&h->conveyor, fft, &shape));
    return run_porters(h, porters);
}

/* What brim_execute() would check, had it been given the whole arrays. */
static brim_status check_arrays(const haul *h, const request *r, const framing *f)
{
    const uintptr_t in = (uintptr_t)h->in;
    const uintptr_t out = (uintptr_t)h->out;
    const bool in_place = r->fft.flags & BRIM_IN_PLACE;
    const bool overlap = out - in < (uintptr_t)(framing_span(f, h->items) * f->sample_bytes) ||
                         in - out < (uintptr_t)(h->items * f->row_bytes);

    TRY(check_address("in", h->in, scalar_bytes(r->problem.in.scalar)));
    TRY(check_address("out", h->out, precision_bytes(r->fft.precision)));
    if (in_place ? in != out : overlap)
        return FAIL(BRIM_ERROR_ARGUMENT, "in is %p and out is %p, but %s", (const void *)h->in, (void *)h->out,
                    in_place ? "in place they must be equal" : "without BRIM_IN_PLACE they must not overlap");
    return BRIM_OK;
}

static brim_status transform_where_it_lies(brim_device *device, const brim_fft *fft, const void *in, void *out)
{
    brim_plan *plan = NULL;

    TRY(brim_plan_fft(&plan, device, fft));

    const brim_status status = brim_execute(plan, in, out, NULL);

    brim_plan_destroy(plan);
    return status;
}

brim_status brim_transform_host(brim_device *device, const brim_fft *fft, const void *in, void *out)
{
    request r;
    framing f;

    REQUIRE(device);
    TRY(framing_read(fft, BRIM_IN_PLACE, &r, &f));

    haul h = {.in = in, .out = out, .items = max64(r.fft.batch, 1)};

    TRY(check_arrays(&h, &r, &f));
    if (device_works_in_host_memory(device))
        return transform_where_it_lies(device, &r.fft, in, out);

    const brim_status status = haul_through(&h, device, &r.fft, &f);

    conveyor_release(&h.conveyor);
    return status;
}
