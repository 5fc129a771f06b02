#include "pipeline/host_arrays.h"

#include "api/arguments.h"
#include "core/integers.h"
#include "cpu/isa/nontemporal.h"
#include "cpu/run/limits.h"
#include "cpu/run/threads.h"

enum {
    /* More threads than this add little once the memory or the bus is the limit. */
    MOST_THREADS = 8,
    /* The least that repays a thread, and the unit in which threads share a copy out. */
    THREAD_BYTES = 32 << 10,
    /* A shorter copy leaves its bytes in the cache for whoever reads them next; a longer one is twice as fast without.
     */
    CACHED_BYTES = 64 << 10,
    /* A thread copies about this much from memory in a cycle. */
    BYTES_PER_CYCLE = 4,
    /* A copy is one of many in a call or a stream, so it counts as this many when workers would have to be woken. */
    COPIES_IN_A_CALL = 64,
};

static brim_status check_array(brim_device *device, const char *name, const void *first, size_t bytes,
                               int64_t alignment, bool *pinned)
{
    if (bytes == 0)
        return BRIM_OK;
    TRY(check_address(name, first, (size_t)alignment));
    *pinned = true;
    return device->ops->check_host ? device->ops->check_host(device, name, first, bytes, pinned) : BRIM_OK;
}

brim_status host_arrays_check(brim_device *device, const framing *f, bool in_place, host_arrays *a)
{
    const uintptr_t in = (uintptr_t)a->in;
    const uintptr_t out = (uintptr_t)a->out;
    const bool overlap = a->in_bytes > 0 && a->out_bytes > 0 && (out - in < a->in_bytes || in - out < a->out_bytes);

    TRY(check_array(device, "in", a->in, a->in_bytes, f->sample_alignment, &a->in_is_pinned));
    TRY(check_array(device, "out", a->out, a->out_bytes, f->row_alignment, &a->out_is_pinned));
    if (in_place ? in != out : overlap)
        return FAIL(BRIM_ERROR_ARGUMENT, "in is %p and out is %p, but %s", (const void *)a->in, (void *)a->out,
                    in_place ? "in place they must be equal" : "out of place they must not overlap");
    return BRIM_OK;
}

brim_status copier_make(const brim_device *device, copier *c)
{
    *c = (copier){atomic_load(&device->threads), !device_works_in_host_memory(device)};
    return device_works_in_host_memory(device) ? BRIM_OK : default_thread_count(&c->threads);
}

typedef struct copying {
    char *to;
    const char *from;
    int64_t bytes;
    bool bypasses_caches;
} copying;

static void copy_share(const void *context, int thread, int64_t first, int64_t end)
{
    const copying *job = context;
    const int64_t start = first * THREAD_BYTES;
    const size_t bytes = (size_t)(min64(end * THREAD_BYTES, job->bytes) - start);

    (void)thread;
    if (job->bypasses_caches)
        copy_nontemporal(job->to + start, job->from + start, bytes);
    else
        memcpy(job->to + start, job->from + start, bytes);
}

void copier_copy(const copier *c, void *to, const void *from, int64_t bytes)
{
    const double cycles = (double)bytes / BYTES_PER_CYCLE;

    threads_run(&(thread_job){.work = copy_share,
                              .context = &(copying){to, from, bytes, c->bypasses_caches && bytes > CACHED_BYTES},
                              .items = divide_up(bytes, THREAD_BYTES),
                              .threads = (int)min64(min64(c->threads, MOST_THREADS), bytes / THREAD_BYTES),
                              .cycles = cycles,
                              .call_cycles = cycles * COPIES_IN_A_CALL});
}
