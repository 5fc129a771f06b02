/* A batch in ordinary host memory. One thread cannot copy to and from pinned memory at the bus's rate, so several each
 * take chunks of the batch through slots of their own. */
#include "api/arguments.h"
#include "core/integers.h"
#include "pipeline/failure.h"
#include "pipeline/transfer_queue.h"

#include <pthread.h>
#include <signal.h>
#include <string.h>

/* Smaller chunks pin less memory, which is slow to get, and stay in the caches; larger ones need fewer calls. */
enum { CHUNK_BYTES = 1 << 20 };

/* A copy thread fills one slot while its other is on the device. A further thread must have enough chunks to pay for
 * its slots, and large items make do with fewer threads rather than pin more than PINNED_BYTES. */
enum { MAX_COPY_THREADS = 8, SLOTS_PER_THREAD = 2, CHUNKS_PER_THREAD = 8, PINNED_BYTES = 64 << 20 };

typedef struct transfer {
    transfer_queue queue;
    const char *in;
    char *out;
    int64_t items;
    int64_t chunk_items;

    pthread_mutex_t lock; /* guards the rest */
    int64_t next_item;
    int next_slot;
    failure failure;
} transfer;

typedef struct chunk {
    int64_t first;
    int64_t items; /* 0: there is none */
} chunk;

/* Also records how the thread's last step went. */
static chunk take_chunk(transfer *t, brim_status status)
{
    pthread_mutex_lock(&t->lock);
    failure_keep(&t->failure, status, brim_last_error());

    const chunk taken = {t->next_item,
                         t->failure.status == BRIM_OK ? min64(t->chunk_items, t->items - t->next_item) : 0};

    t->next_item += taken.items;
    pthread_mutex_unlock(&t->lock);
    return taken;
}

static brim_status send_chunk(const transfer *t, const slot *s, chunk p)
{
    const framing *f = &t->queue.framing;

    memcpy(s->samples, t->in + p.first * f->hop * f->sample_bytes,
           (size_t)(framing_span(f, p.items) * f->sample_bytes));
    return queue_send(&t->queue, s, s->samples, p.items);
}

static brim_status collect_chunk(const transfer *t, const slot *s, chunk p)
{
    const int64_t row_bytes = t->queue.framing.row_bytes;

    if (p.items == 0)
        return BRIM_OK;
    TRY(queue_check(&t->queue, s, true));
    memcpy(t->out + p.first * row_bytes, s->rows, (size_t)(p.items * row_bytes));
    return BRIM_OK;
}

static void *copy_thread(void *argument)
{
    transfer *t = argument;
    chunk chunks[SLOTS_PER_THREAD] = {{0}};

    pthread_mutex_lock(&t->lock);

    const slot *slots = &t->queue.slots[t->next_slot];
    const int count = (int)min64(SLOTS_PER_THREAD, t->queue.slot_count);

    t->next_slot += count;
    pthread_mutex_unlock(&t->lock);
    for (int i = 0, idle = 0; idle < count; i = (i + 1) % count) {
        chunks[i] = take_chunk(t, collect_chunk(t, &slots[i], chunks[i]));
        idle = chunks[i].items ? 0 : idle + 1;

        const brim_status status = chunks[i].items ? send_chunk(t, &slots[i], chunks[i]) : BRIM_OK;

        if (status != BRIM_OK)
            chunks[i] = take_chunk(t, status);
    }
    return NULL;
}

/* Threads that cannot be started leave their share to the others. */
static brim_status run_copy_threads(transfer *t, int count)
{
    pthread_t helpers[MAX_COPY_THREADS];
    int started = 0;
    sigset_t all;
    sigset_t callers;

    pthread_mutex_init(&t->lock, NULL);
    sigfillset(&all); /* the program's signals are for its own threads */
    pthread_sigmask(SIG_SETMASK, &all, &callers);
    while (started < count - 1 && pthread_create(&helpers[started], NULL, copy_thread, t) == 0)
        started++;
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    copy_thread(t);
    while (started > 0)
        pthread_join(helpers[--started], NULL);
    pthread_mutex_destroy(&t->lock);
    return failure_report(&t->failure);
}

static brim_status transfer_through(transfer *t, brim_device *device, brim_fft *fft, const framing *f)
{
    brim_device_info host = {BRIM_DEVICE_INFO_INIT};

    TRY(cpu_device_describe(&host));
    TRY(device->ops->check_host(device, "in", t->in));
    TRY(device->ops->check_host(device, "out", t->out));
    t->chunk_items = fft->batch = min64(t->items, max64(1, CHUNK_BYTES / framing_step_bytes(f)));

    const int64_t chunks = divide_up(t->items, t->chunk_items);
    const int64_t slot_bytes = max64(framing_span(f, fft->batch) * f->sample_bytes, fft->batch * f->row_bytes);
    const int64_t useful = min64(chunks / CHUNKS_PER_THREAD, PINNED_BYTES / (SLOTS_PER_THREAD * slot_bytes));
    const int threads = (int)max64(1, min64(useful, min64(host.threads, MAX_COPY_THREADS)));
    const queue_shape shape = {.slots = (int)min64(chunks, (int64_t)threads * SLOTS_PER_THREAD),
                               .samples = framing_span(f, fft->batch),
                               .rows = fft->batch,
                               .rows_replace_samples = true};

    TRY(queue_plan(&t->queue, device, fft, f));
    TRY(queue_make_slots(&t->queue, &shape));
    return run_copy_threads(t, threads);
}

/* What brim_execute() would check, had it been given the whole arrays. */
static brim_status check_arrays(const transfer *t, const request *r, const framing *f)
{
    const uintptr_t in = (uintptr_t)t->in;
    const uintptr_t out = (uintptr_t)t->out;
    const bool in_place = r->fft.flags & BRIM_IN_PLACE;
    const bool overlap = out - in < (uintptr_t)(framing_span(f, t->items) * f->sample_bytes) ||
                         in - out < (uintptr_t)(t->items * f->row_bytes);

    TRY(check_address("in", t->in, scalar_bytes(r->problem.in.scalar)));
    TRY(check_address("out", t->out, scalar_bytes(r->problem.out.scalar)));
    if (in_place ? in != out : overlap)
        return FAIL(BRIM_ERROR_ARGUMENT, "in is %p and out is %p, but %s", (const void *)t->in, (void *)t->out,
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

    transfer t = {.in = in, .out = out, .items = max64(r.fft.batch, 1)};

    TRY(check_arrays(&t, &r, &f));
    if (device_works_in_host_memory(device))
        return transform_where_it_lies(device, &r.fft, in, out);

    const brim_status status = transfer_through(&t, device, &r.fft, &f);

    queue_release(&t.queue);
    return status;
}
