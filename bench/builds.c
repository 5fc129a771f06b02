#include "builds.h"

#include "support.h"

#include <dlfcn.h>
#include <err.h>
#include <stdlib.h>

#define EACH_FUNCTION(X) \
    X(last_error)        \
    X(device_open) X(device_set_threads) X(plan_fft) X(plan_workspace_size) X(plan_destroy) X(execute) X(scale)
#define DECLARE(name) __typeof__(brim_##name) *(name);
#define LINK(name) brim_##name,
#define LOAD(name) other.name = (__typeof__(other.name))find(library, "brim_" #name);

/* Both builds are called through this, so that a call costs each the same. An older one takes today's longer
 * descriptors for as long as the fields that it lacks are zero. */
typedef struct build {
    EACH_FUNCTION(DECLARE)
} build;

static const build ours = {EACH_FUNCTION(LINK)};
static build other;
static brim_device *other_device;
static const char *other_path;

typedef struct planned {
    const build *by;
    brim_device *device;
    brim_plan *plan; /* NULL for scaling */
    brim_run run;
} planned;

static void check(const build *b, brim_status status)
{
    if (status != BRIM_OK)
        errx(EXIT_FAILURE, "%s", b->last_error());
}

static planned *prepare(const build *b, brim_device *device, const bench_job *job)
{
    brim_plan *plan = NULL;
    if (!job->c->is_scaling && b->plan_fft(&plan, device, &job->c->fft) != BRIM_OK)
        return NULL;
    planned *p = resize(NULL, 1, sizeof *p);
    *p = (planned){b,
                   device,
                   plan,
                   {BRIM_RUN_INIT, .stream = job->stream, .workspace_bytes = plan ? b->plan_workspace_size(plan) : 0}};
    require(brim_alloc(job->device, &p->run.workspace, p->run.workspace_bytes));
    return p;
}

static void *prepare_ours(const bench_job *job)
{
    planned *p = prepare(&ours, job->device, job);
    if (!p)
        errx(EXIT_FAILURE, "%s: %s", job->c->name, brim_last_error());
    return p;
}

static void *prepare_other(const bench_job *job)
{
    return prepare(&other, other_device, job);
}

static void run(const bench_job *job, void *prepared)
{
    const planned *p = prepared;
    check(p->by, p->plan ? p->by->execute(p->plan, job->in, job->out, &p->run)
                         : p->by->scale(p->device, &job->c->scaling, job->out, job->stream));
}

static void release(const bench_job *job, void *prepared)
{
    planned *p = prepared;
    brim_free(job->device, p->run.workspace);
    p->by->plan_destroy(p->plan);
    free(p);
}

const contender bench_ours = {"brimstone", prepare_ours, run, release, brim_version};

static void *find(void *library, const char *name)
{
    void *symbol = dlsym(library, name);
    if (!symbol)
        errx(EXIT_FAILURE, "%s", dlerror());
    return symbol;
}

static const char *path_of_other(void)
{
    return other_path;
}

const contender *other_build_load(const char *path, const brim_device_info *device)
{
    static const contender peer = {"other", prepare_other, run, release, path_of_other};
    /* The program exports none of its own build's symbols, so the library's calls stay inside the library. */
    other_path = realpath(path, NULL);
    if (!other_path)
        err(EXIT_FAILURE, "%s", path);
    void *library = dlopen(other_path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        errx(EXIT_FAILURE, "%s", dlerror());
    EACH_FUNCTION(LOAD)
    check(&other, other.device_open(&other_device, device->name));
    check(&other, other.device_set_threads(other_device, device->threads));
    return &peer;
}
