/* Times the CPU's fused steps on one thread, beside the bare transform and beside that with loops around it.
 *
 *     brimstone-bench-steps 'c2c 320x320 b32 inverse: centered' ...
 *
 * Without arguments it reads a case from each line of its input. steps.txt explains the words. */
#include "job.h"

#include "problem_string.h"
#include "support.h"

#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SAMPLE_SECONDS 0.0003
#define CASE_SECONDS 0.25

enum { FEWEST_SAMPLES = 7, MOST_SAMPLES = 201 };

typedef struct totals {
    int count;
    double log_ratio[WAY_COUNT]; /* of each way's time to that of FUSED */
} totals;

static double time_calls(const job *j, way w, int calls)
{
    j->run(j, w); /* so that no way pays for the one before it having emptied the caches */

    const double start = seconds_now();

    for (int i = 0; i < calls; i++)
        j->run(j, w);
    return (seconds_now() - start) / calls;
}

static void time_ways(const job *j, double *seconds)
{
    int calls = 1;
    double each;

    while ((each = time_calls(j, FUSED, calls)) * calls < SAMPLE_SECONDS)
        calls *= 2;

    const int count = (int)fmax(FEWEST_SAMPLES, fmin(MOST_SAMPLES, CASE_SECONDS / (WAY_COUNT * each * (calls + 1))));
    double samples[WAY_COUNT * MOST_SAMPLES];

    for (int i = 0; i < count; i++)
        for (way w = 0; w < WAY_COUNT; w++)
            samples[w * count + i] = time_calls(j, w, calls);
    paired_medians(samples, WAY_COUNT, count, seconds);
}

static void check_result(const job *j, const char *name)
{
    array fused = allocated(j->result);

    j->run(j, FUSED);
    memcpy(fused.data, j->result.data, array_bytes(&fused));
    j->run(j, SEPARATE);

    const double error = difference(&fused, &j->result);

    if (!(error < (fused.precision == BRIM_DOUBLE ? 1e-14 : 3e-6)))
        errx(EXIT_FAILURE, "%s: the fused result and the separate one differ by %g", name, error);
    array_free(&fused);
}

static job *parse_job(brim_device *device, const char *name)
{
    char text[256];
    brim_fft fft;
    problem_error error;

    (void)snprintf(text, sizeof text, "%s", name);

    char *words = strchr(text, ':');

    if (!words)
        errx(EXIT_FAILURE, "%s: a colon and the steps must follow the transform", name);
    *words++ = '\0';
    if (!problem_parse(text, &fft, &error))
        errx(EXIT_FAILURE, "%s: %s", name, error.message);
    if (fft.steps || fft.flags & BRIM_IN_PLACE)
        errx(EXIT_FAILURE, "%s: only floats and doubles out of place are timed", name);

    job *j = fft.kind == BRIM_C2R && strstr(words, "dealias") ? round_trip_job(device, &fft)
                                                              : steps_job(device, &fft, words);

    if (!j)
        errx(EXIT_FAILURE, "%s: no such step for this transform", name);
    return j;
}

static void measure(brim_device *device, const char *name, totals *all)
{
    job *j = parse_job(device, name);
    double seconds[WAY_COUNT];

    check_result(j, name);
    time_ways(j, seconds);
    j->destroy(j);
    printf("%-44s %10.3f %10.3f %10.3f %10.2f %10.2f\n", name, seconds[FUSED] * 1e6, seconds[BARE] * 1e6,
           seconds[SEPARATE] * 1e6, seconds[FUSED] / seconds[BARE], seconds[SEPARATE] / seconds[FUSED]);
    (void)fflush(stdout);
    all->count++;
    for (way w = 0; w < WAY_COUNT; w++)
        all->log_ratio[w] += log(seconds[w] / seconds[FUSED]);
}

static void print_means(totals *all)
{
    if (all->count > 1)
        printf("%-77s %10.2f %10.2f\n\n", "geometric mean", exp(-all->log_ratio[BARE] / all->count),
               exp(all->log_ratio[SEPARATE] / all->count));
    *all = (totals){0};
}

int main(int argc, char **argv)
{
    brim_device *device;
    brim_device_info info = {BRIM_DEVICE_INFO_INIT};
    totals all = {0};
    char line[256];

    require(brim_device_open(&device, "cpu"));
    require(brim_device_set_threads(device, 1));
    require(brim_device_describe(device, &info));
    printf("%s, %s, one thread; microseconds\n%-44s %10s %10s %10s %10s %10s\n", info.model, info.architecture, "case",
           "fused", "bare", "separate", "of bare", "speed-up");
    for (int i = 1; i < argc; i++)
        measure(device, argv[i], &all);
    while (argc == 1 && fgets(line, sizeof line, stdin)) {
        line[strcspn(line, "#\n")] = '\0';
        if (*line)
            measure(device, line, &all);
        else
            print_means(&all);
    }
    print_means(&all);
    brim_device_close(device);
    return 0;
}
