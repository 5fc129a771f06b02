/* Times each transform of a file on two CPU threads beside one, in one process. Two callers that each run a plan of
 * their own show what the machine allows: two virtual processors may be halves of one core.
 *
 *     brimstone-bench-threads bench/threads.txt */
#include "cases.h"
#include "support.h"

#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SAMPLE_SECONDS 0.0045
#define LONG_CALL_SECONDS 150e-6 /* the mean is over calls that take one thread at least this long */

enum { MOST_THREADS = 2, SAMPLES = 15 };
enum { ALONE, SHARED, SIDE_BY_SIDE, WAYS };

typedef struct callers {
    const brim_plan *plan;
    void *in[MOST_THREADS];
    void *out[MOST_THREADS];
    int calls;
    double *seconds; /* of each one's calls */
} callers;

/* The first two calls bring the arrays into the caches. */
static double time_calls(const brim_plan *plan, const void *in, void *out, int calls)
{
    double start = 0;

    for (int i = -2; i < calls; i++) {
        start = i == 0 ? seconds_now() : start;
        require(brim_execute(plan, in, out, NULL));
    }
    return (seconds_now() - start) / calls;
}

static void time_callers(const void *context, int64_t first, int64_t end)
{
    const callers *c = context;

    for (int64_t i = first; i < end; i++)
        c->seconds[i] = time_calls(c->plan, c->in[i], c->out[i], c->calls);
}

static void time_case(brim_device *const *devices, const bench_case *c, double *seconds)
{
    brim_plan *plans[MOST_THREADS];
    double samples[WAYS * SAMPLES];
    double each[MOST_THREADS];
    callers both = {.seconds = each};

    if (c->is_scaling || c->in_place)
        errx(EXIT_FAILURE, "%s: only transforms out of place are timed", c->name);
    for (int i = 0; i < MOST_THREADS; i++) {
        require(brim_alloc(devices[0], &both.in[i], c->in_bytes));
        require(brim_alloc(devices[0], &both.out[i], c->out_bytes));
        memset(both.in[i], 0x3c, c->in_bytes); /* an ordinary number of every type */
        require(brim_plan_fft(&plans[i], devices[i], &c->fft));
    }
    both.plan = plans[ALONE];
    both.calls = 2 + (int)(SAMPLE_SECONDS / time_calls(both.plan, both.in[0], both.out[0], 1));
    for (int i = 0; i < SAMPLES; i++) {
        in_parallel(MOST_THREADS, time_callers, &both);
        samples[SIDE_BY_SIDE * SAMPLES + i] = 1 / (1 / each[0] + 1 / each[1]);
        for (int way = ALONE; way <= SHARED; way++)
            samples[way * SAMPLES + i] = time_calls(plans[way], both.in[0], both.out[0], both.calls);
    }
    paired_medians(samples, WAYS, SAMPLES, seconds);
    for (int i = 0; i < MOST_THREADS; i++) {
        brim_plan_destroy(plans[i]);
        brim_free(devices[0], both.in[i]);
        brim_free(devices[0], both.out[i]);
    }
}

int main(int argc, char **argv)
{
    brim_device *devices[MOST_THREADS];
    case_list list = {0};
    double log_gain[WAYS] = {0};
    int long_calls = 0;

    if (argc != 2)
        errx(EXIT_FAILURE, "give a file of cases, such as bench/threads.txt");
    cases_add_file(&list, argv[1], false);
    for (int i = 0; i < MOST_THREADS; i++) {
        require(brim_device_open(&devices[i], "cpu"));
        require(brim_device_set_threads(devices[i], i + 1));
    }
    puts("# case\tmicroseconds on one thread\tspeed-up on two\tthat of two callers");
    for (const bench_case *c = list.cases; c < list.cases + list.count; c++) {
        double seconds[WAYS];

        time_case(devices, c, seconds);
        printf("%s\t%.1f\t%.2f\t%.2f\n", c->name, seconds[ALONE] * 1e6, seconds[ALONE] / seconds[SHARED],
               seconds[ALONE] / seconds[SIDE_BY_SIDE]);
        if (seconds[ALONE] < LONG_CALL_SECONDS)
            continue;
        long_calls++;
        for (int way = 0; way < WAYS; way++)
            log_gain[way] += log(seconds[ALONE] / seconds[way]);
    }
    if (long_calls > 0)
        printf("# geometric means of the %d longer calls: %.2f and %.2f\n", long_calls,
               exp(log_gain[SHARED] / long_calls), exp(log_gain[SIDE_BY_SIDE] / long_calls));
    for (int i = 0; i < MOST_THREADS; i++)
        brim_device_close(devices[i]);
    free(list.cases);
    return 0;
}
