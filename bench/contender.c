#include "contender.h"

#include "support.h"

#include <dlfcn.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct our_plan {
    brim_plan *plan;
    brim_run run;
} our_plan;

static void *prepare_ours(const bench_job *job)
{
    our_plan *p = resize(NULL, 1, sizeof *p);
    *p = (our_plan){.run = {BRIM_RUN_INIT, .stream = job->stream}};
    if (!job->c->is_scaling) {
        require(brim_plan_fft(&p->plan, job->device, &job->c->fft));
        p->run.workspace_bytes = brim_plan_workspace_size(p->plan);
        require(brim_alloc(job->device, &p->run.workspace, p->run.workspace_bytes));
    }
    return p;
}

static void run_ours(const bench_job *job, void *prepared)
{
    const our_plan *p = prepared;
    require(p->plan ? brim_execute(p->plan, job->in, job->out, &p->run)
                    : brim_scale(job->device, &job->c->scaling, job->out, job->stream));
}

static void release_ours(const bench_job *job, void *prepared)
{
    our_plan *p = prepared;
    brim_free(job->device, p->run.workspace);
    brim_plan_destroy(p->plan);
    free(p);
}

const contender bench_ours = {"brimstone", prepare_ours, run_ours, release_ours};

/* A copy reads and writes each byte, so it moves what the case does at half of its input and output together. */
static size_t copied_bytes(const bench_case *c)
{
    return (c->in_bytes + c->out_bytes) / 2;
}

static void *prepare_copy(const bench_job *job)
{
    void *target = job->out;
    if (job->c->in_place)
        require(brim_alloc(job->device, &target, copied_bytes(job->c)));
    return target;
}

static void run_copy(const bench_job *job, void *target)
{
    require(brim_copy_async(job->device, target, job->in, copied_bytes(job->c), job->stream));
}

static void release_copy(const bench_job *job, void *target)
{
    if (target != job->out)
        brim_free(job->device, target);
}

const contender bench_copy = {"copy", prepare_copy, run_copy, release_copy};

int peers_load(brim_device_type type, const char *wanted, const contender *peers[MOST_PEERS])
{
    static const char *const names[][MOST_PEERS] = {
        [BRIM_DEVICE_CPU] = {"mkl", "fftw", "openblas"},
        [BRIM_DEVICE_CUDA] = {"cufft", "cublas"},
    };
    int count = 0;
    for (int i = 0; i < MOST_PEERS && names[type][i]; i++) {
        if (wanted && !strstr(wanted, names[type][i]))
            continue;
        char path[64];
        (void)snprintf(path, sizeof path, "$ORIGIN/peer_%s.so", names[type][i]);
        void *module = dlopen(path, RTLD_NOW | RTLD_LOCAL);
        peers[count] = module ? dlsym(module, "bench_peer") : NULL;
        if (peers[count])
            count++;
        else
            warnx("measuring without %s: %s", names[type][i], dlerror());
    }
    return count;
}
