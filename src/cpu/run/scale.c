#include "cpu/run/scale.h"

#include "core/integers.h"
#include "core/problem.h"
#include "cpu/run/threads.h"

enum {
    /* Elements in the blocks that threads share out: large enough that they share few cache lines. */
    BLOCK_ELEMENTS = 4096,
    /* The least that repays a thread. */
    THREAD_BYTES = 256 << 10,
    /* About what a core streams from its second cache level. */
    BYTES_PER_CYCLE = 16,
};

typedef struct scaling_job {
    scale_kernel *kernel;
    const brim_scaling *scaling;
    char *x;
    int64_t stride;
} scaling_job;

static void scale_blocks(const void *context, int thread, int64_t first, int64_t end)
{
    const scaling_job *job = context;
    const int64_t start = first * BLOCK_ELEMENTS;

    (void)thread;
    job->kernel(job->scaling, job->x + start * job->stride, min64(end * BLOCK_ELEMENTS, job->scaling->count) - start);
}

__attribute__((noinline)) static void scale_shared(scale_kernel *kernel, int threads, const brim_scaling *scaling,
                                                   void *x)
{
    const int64_t element_bytes = (int64_t)scaling_element_bytes(scaling);
    const int64_t bytes = scaling->count * element_bytes;
    const int useful = (int)min64(threads, bytes / THREAD_BYTES);

    threads_run(&(thread_job){
        .work = scale_blocks,
        .context = &(scaling_job){kernel, scaling, x, max64(scaling->increment, 1) * element_bytes},
        .items = divide_up(scaling->count, BLOCK_ELEMENTS),
        .threads = useful,
        .cycles = (double)bytes / BYTES_PER_CYCLE,
        .call_cycles = (double)bytes / BYTES_PER_CYCLE,
    });
}

void cpu_scale(scale_kernel *kernel, int threads, const brim_scaling *scaling, void *x)
{
    const int64_t bytes = scaling->count * (int64_t)scaling_element_bytes(scaling);

    if (threads < 2 || bytes < 2 * THREAD_BYTES)
        kernel(scaling, x, scaling->count);
    else
        scale_shared(kernel, threads, scaling, x);
}
