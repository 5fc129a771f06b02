/* Planning takes far less time than judging a result. So this plans many random scenarios, and runs only those with a
 * pair of passes that it has seldom seen.
 * Usage: test_rare_schedules TARGET FIRST_SEED COUNT POINTS */
#include "core/integers.h"
#include "core/text.h"
#include "target.h"
#include "trial.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { RUNS_OF_EACH_FORM = 2, FORMS = 1 << 24 };

/* Kernels take a step that is alone on its side, which a draw of all steps seldom gives. */
static void add_lone_step(generator *g, text *line)
{
    const bool has_bins = strncmp(line->characters, "c2r", 3) != 0;
    const bool converts = !strstr(line->characters, "inplace") && !strstr(line->characters, "split");
    const int64_t seed = random_between(g, 1, 999);
    const int64_t step = random_between(g, 0, 7);

    if (step == 0 && converts)
        text_append(line, " in=i16");
    else if (step == 1 && converts && has_bins)
        text_append(line, " power");
    else if (step == 2 && has_bins)
        text_append(line, " spectrum=%" PRId64, seed);
    else if (step == 3)
        text_append(line, one_in(g, 2) ? " cin" : " cout");
    else
        text_append(line, " %s=%" PRId64, step == 4 ? "window" : one_in(g, 2) ? "before" : "after", seed);
}

static void vary(generator *g, char *line, uint64_t seed)
{
    if (one_in(g, 5))
        scenario_make_r2r(line, seed);
    if (one_in(g, 10))
        scenario_make_narrow(line, seed);
    if (one_in(g, 3))
        scenario_make_spectral(line, seed);
}

static void draw_line(char *line, uint64_t seed, int64_t points)
{
    generator g = generator_from(seed + 3);
    const int64_t lone_steps = one_in(&g, 2) ? random_between(&g, 1, 2) : 0;
    text t = {0};

    scenario_random(line, seed, points, lone_steps == 0 && one_in(&g, 3));
    if (lone_steps == 0)
        vary(&g, line, seed);
    text_append(&t, "%s", line);
    for (int64_t i = 0; i < lone_steps; i++)
        add_lone_step(&g, &t);
    if (one_in(&g, 12))
        text_append(&t, " leanest");
    text_append(&t, " threads=%" PRId64, one_in(&g, 4) ? random_between(&g, 2, 5) : 1);
    (void)snprintf(line, SCENARIO_TEXT_BYTES, "%s", t.characters);
    text_release(&t);
}

/* Such a line has one bin. Where a factor weakens that, or a C2R drops its larger part, the result is ill-conditioned,
 * and among so many draws some would miss any bound that is relative to it. */
static bool has_constant_lines(const scenario *s)
{
    bool any = false;

    for (int i = s->in.rank - s->fft.rank; i < s->in.rank; i++)
        any |= s->in.stride[i] == 0;
    return any;
}

/* What a call adds to its plan. */
static uint64_t form_of_call(const scenario *s)
{
    const bool is_partial = s->part && s->part < s->in.count[0];

    return (uint64_t)s->fft.kind << 3 | (uint64_t)is_partial << 2 | (uint64_t)(s->fft.layout != NULL) << 1 |
           ((s->fft.flags & BRIM_IN_PLACE) != 0);
}

/* Counts each pair of the description's lines after the first, without their numbers. */
static bool is_rare(const trial *t, uint8_t *runs)
{
    uint64_t earlier = 0;
    uint64_t form = 0;
    bool rare = false;

    for (const char *c = strchr(brim_plan_describe(t->plan), '\n') + 1; *c; c++) {
        if (*c != '\n') {
            form = isdigit((unsigned char)*c) ? form : 31 * form + (unsigned char)*c;
            continue;
        }

        uint8_t *count = &runs[random_at(random_at(earlier + form_of_call(&t->scenario)) + form) % FORMS];

        if (*count < RUNS_OF_EACH_FORM) {
            rare = true;
            ++*count;
        }
        earlier = form;
        form = 0;
    }
    return rare;
}

int main(int argc, char **argv)
{
    const target *isa = argc == 5 ? target_named(argv[1]) : NULL;
    brim_device *device = NULL;
    const int status = isa ? target_open(isa, &device) : EXIT_FAILURE;

    if (status != EXIT_SUCCESS)
        return status;

    uint8_t *runs = must_allocate(FORMS, 1);
    int ran = 0;
    int failures = 0;

    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    for (uint64_t seed = strtoull(argv[2], NULL, 10), left = strtoull(argv[3], NULL, 10); left > 0; left--) {
        char line[SCENARIO_TEXT_BYTES];
        trial t;

        draw_line(line, seed++, strtoll(argv[4], NULL, 10));
        if (trial_begin(&t, device, line) && trial_plan(&t) && !has_constant_lines(&t.scenario) && is_rare(&t, runs)) {
            trial_complete(&t);
            ran++;
        }

        const verdict v = trial_end(&t);

        if (v.failed)
            printf("FAILED: %s\n    check %s '%s'\n", v.reason, isa->name, line);
        failures += v.failed;
    }
    printf("%d of %d failed\n", failures, ran);
    free(runs);
    brim_device_close(device);
    return failures || !ran ? EXIT_FAILURE : EXIT_SUCCESS;
}
