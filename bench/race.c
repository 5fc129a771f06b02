#include "race.h"

#include "accuracy.h"
#include "builds.h"
#include "input.h"
#include "support.h"

#include <math.h>
#include <sys/param.h>

enum {
    FEWEST_SAMPLES = 5,
    USUAL_SAMPLES = 21, /* more, shorter samples follow a noisy machine better and feel the clock's cost more */
    NAN_BYTE = 0xff
};

void track_allocate(track *t, const case_list *list)
{
    size_t bytes = 0;
    for (int i = 0; i < list->count; i++)
        bytes = MAX(bytes, MAX(list->cases[i].in_bytes, list->cases[i].out_bytes));
    require(brim_stream_create(t->device, &t->stream));
    require(brim_alloc(t->device, &t->in, bytes + (size_t)t->offset));
    require(brim_alloc(t->device, &t->out, bytes + (size_t)t->offset));
    require(brim_alloc(t->device, &t->pristine, bytes));
    require(brim_alloc_host(t->device, &t->host, bytes));
}

void track_free(track *t)
{
    brim_free_host(t->device, t->host);
    brim_free(t->device, t->pristine);
    brim_free(t->device, t->out);
    brim_free(t->device, t->in);
    brim_stream_destroy(t->device, t->stream);
}

static void enter(race *r, const contender *who)
{
    void *prepared = who->prepare(&r->job);
    if (prepared)
        r->entries[r->count++] = (entry){who, prepared, NAN, NAN};
}

static void restore_input(const race *r)
{
    require(brim_copy_async(r->job.device, r->job.in, r->where->pristine, r->job.c->in_bytes, r->job.stream));
}

static double error_of(const race *r, const entry *e)
{
    const bench_job *job = &r->job;
    require(brim_fill_async(job->device, job->out, NAN_BYTE, job->c->out_bytes, job->stream));
    restore_input(r);
    entry_run(job, e, 1);
    require(brim_copy_async(job->device, r->where->host, job->out, job->c->out_bytes, job->stream));
    require(brim_stream_synchronize(job->device, job->stream));
    return accuracy_error(job->c, r->where->host);
}

void race_begin(race *r, const track *t, const bench_case *c)
{
    char *in = (char *)t->in + t->offset;
    *r = (race){t, .job = {c, t->device, t->stream, t->threads, in, c->in_place ? in : (char *)t->out + t->offset}};
    const double start = seconds_now();
    enter(r, &bench_ours);
    r->plan_seconds = seconds_now() - start;
    enter(r, &bench_copy);
    for (int i = 0; i < t->peer_count; i++)
        enter(r, t->peers[i]);

    input_fill(c, t->host);
    require(brim_copy(t->device, t->pristine, t->host, c->in_bytes));
    for (int i = 0; i < r->count; i++)
        if (i != ENTRY_COPY)
            r->entries[i].error = error_of(r, &r->entries[i]);
}

static double sample(const race *r, const entry *e, stopwatch *watch, int calls)
{
    const bench_case *c = r->job.c;
    if (!c->is_scaling && (c->in_place || c->fft.kind == BRIM_C2R))
        restore_input(r);
    return watch(&r->job, e, calls) / calls;
}

/* Returns the calls that fill a sample, and leaves a first estimate in the entry. */
static int calibrate(const race *r, entry *e, stopwatch *watch, double sample_seconds)
{
    for (int calls = 1;; calls *= 4) {
        e->seconds = sample(r, e, watch, calls);
        if (4 * calls * e->seconds >= sample_seconds)
            return (int)ceil(sample_seconds / e->seconds);
    }
}

void race_time(race *r, stopwatch *watch)
{
    const double budget = r->where->seconds_per_case;
    int calls[ENTRY_FIRST_PEER + MOST_PEERS] = {0};
    double round_seconds = 0;
    for (int i = 0; i < r->count; i++) {
        calls[i] = calibrate(r, &r->entries[i], watch, budget / USUAL_SAMPLES / r->count);
        round_seconds += calls[i] * r->entries[i].seconds;
    }
    const int rounds = (int)fmax(FEWEST_SAMPLES, fmin(USUAL_SAMPLES, budget / round_seconds)) | 1;

    double samples[(ENTRY_FIRST_PEER + MOST_PEERS) * USUAL_SAMPLES];
    double seconds[ENTRY_FIRST_PEER + MOST_PEERS];
    for (int round = 0; round < rounds; round++)
        for (int i = 0; i < r->count; i++)
            samples[i * rounds + round] = sample(r, &r->entries[i], watch, calls[i]);
    paired_medians(samples, r->count, rounds, seconds);
    for (int i = 0; i < r->count; i++)
        r->entries[i].seconds = seconds[i];
}

void race_end(race *r)
{
    for (entry *e = r->entries; e < r->entries + r->count; e++)
        if (e->who->release)
            e->who->release(&r->job, e->prepared);
}
