/* Times each transform of a file on two CPU threads beside one, in one process.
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

enum { WAYS = 2, SAMPLES = 15 };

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

static void time_case(brim_device *const *devices, const bench_case *c, double *seconds)
{
    brim_plan *plans[WAYS];
    double samples[WAYS * SAMPLES];
    void *in;
    void *out;

    if (c->is_scaling || c->in_place)
        errx(EXIT_FAILURE, "%s: only transforms out of place are timed", c->name);
    require(brim_alloc(devices[0], &in, c->in_bytes));
    require(brim_alloc(devices[0], &out, c->out_bytes));
    memset(in, 0x3c, c->in_bytes); /* an ordinary number of every type */
    for (int way = 0; way < WAYS; way++)
        require(brim_plan_fft(&plans[way], devices[way], &c->fft));

    const int calls = 2 + (int)(SAMPLE_SECONDS / time_calls(plans[0], in, out, 1));

    for (int i = 0; i < SAMPLES; i++)
        for (int way = 0; way < WAYS; way++)
            samples[way * SAMPLES + i] = time_calls(plans[way], in, out, calls);
    paired_medians(samples, WAYS, SAMPLES, seconds);
    for (int way = 0; way < WAYS; way++)
        brim_plan_destroy(plans[way]);
    brim_free(devices[0], in);
    brim_free(devices[0], out);
}

int main(int argc, char **argv)
{
    brim_device *devices[WAYS];
    case_list list = {0};
    double log_gain = 0;
    int long_calls = 0;

    if (argc != 2)
        errx(EXIT_FAILURE, "give a file of cases, such as bench/threads.txt");
    cases_add_file(&list, argv[1], false);
    for (int way = 0; way < WAYS; way++) {
        require(brim_device_open(&devices[way], "cpu"));
        require(brim_device_set_threads(devices[way], way + 1));
    }
    puts("# case\tmicroseconds on one thread\tspeed-up on two");
    for (const bench_case *c = list.cases; c < list.cases + list.count; c++) {
        double seconds[WAYS];

        time_case(devices, c, seconds);
        printf("%s\t%.1f\t%.2f\n", c->name, seconds[0] * 1e6, seconds[0] / seconds[1]);
        long_calls += seconds[0] >= LONG_CALL_SECONDS;
        log_gain += seconds[0] >= LONG_CALL_SECONDS ? log(seconds[0] / seconds[1]) : 0;
    }
    if (long_calls > 0)
        printf("# geometric mean of the %d longer calls: %.2f\n", long_calls, exp(log_gain / long_calls));
    for (int way = 0; way < WAYS; way++)
        brim_device_close(devices[way]);
    free(list.cases);
    return 0;
}
