#include "contender.h"

#include "support.h"

#include <dlfcn.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

const contender bench_copy = {"copy", prepare_copy, run_copy, release_copy, NULL};

int peers_load(brim_device_type type, const char *wanted, const contender *peers[MOST_PEERS])
{
    static const char *const names[][MOST_PEERS] = {
        [BRIM_DEVICE_CPU] = {"mkl", "fftw", "ducc", "openblas"},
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
