/* Runs scenarios by hand: the tool for repeating and narrowing down a failure of the suite. */
#include "convolution_trial.h"
#include "huge.h"
#include "target.h"
#include "trial.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

static const char USAGE[] =
    "usage: check [OPTION...] TARGET SCENARIO...     such as 'r2c 64x48 b3 f64 inplace layout=7'; - reads lines\n"
    "       check [OPTION...] TARGET random COUNT [SEED [POINTS]]\n"
    "  -q  print only failures, and no plans\n"
    "  -p  only plan\n"
    "  -s  with random: fused steps too\n"
    "  -r  with random: real-to-real kinds\n"
    "  -n  with random: narrow types, half and bfloat16\n"
    "  -m  with random: centring, low modes and factors\n"
    "  -c  with random: convolutions, whose lines tests/harness/convolution_trial.h describes\n"
    "  -h  huge: check a plain problem by directly summed bins and the round trip\n"
    "A scenario's words are listed in tests/harness/scenario.h.\n";

enum { DEFAULT_POINTS = 4096 };

typedef struct checker {
    const target *target;
    brim_device *device;
    bool quiet;
    bool only_plan;
    bool steps;
    bool r2r;
    bool narrow;
    bool spectral;
    bool convolutions;
    bool huge;
    int cases;
    int failures;
} checker;

static verdict run_trial(const checker *c, const char *line)
{
    trial t;

    if (is_convolution_line(line))
        return convolution_check(c->device, line, c->only_plan, c->quiet);
    if (trial_begin(&t, c->device, line) && trial_plan(&t) && !c->quiet)
        printf("%s", brim_plan_describe(t.plan));
    if (!c->only_plan)
        trial_complete(&t);
    return trial_end(&t);
}

static void check(checker *c, const char *line)
{
    if (!c->quiet)
        printf("== %s\n", line);

    const verdict v = c->huge ? huge_transform(c->device, line) : run_trial(c, line);

    if (v.failed)
        printf("FAILED: %s\n    check %s '%s'\n", v.reason, c->target->name, line);
    else if (v.skipped)
        printf("skipped for lack of memory: %s\n", line);
    else if (!c->quiet && !c->only_plan)
        printf("error: %.3g\n", v.error);
    c->cases++;
    c->failures += v.failed;
}

static void check_random(checker *c, char **words, int count)
{
    int64_t numbers[] = {1, 1, DEFAULT_POINTS};
    char line[SCENARIO_TEXT_BYTES];

    for (int i = 0; i < count && i < COUNT_OF(numbers); i++)
        numbers[i] = max64(1, strtoll(words[i], NULL, 10));
    for (int64_t i = 0; i < numbers[0]; i++) {
        const uint64_t seed = random_at((uint64_t)numbers[1]) + (uint64_t)i;

        scenario_random(line, seed, numbers[2], c->steps);
        if (c->r2r)
            scenario_make_r2r(line, seed);
        if (c->narrow)
            scenario_make_narrow(line, seed);
        if (c->spectral)
            scenario_make_spectral(line, seed);
        if (c->convolutions)
            convolution_random(line, seed, numbers[2]);
        check(c, line);
    }
}

/* Takes the first column, and passes over comments. */
static void check_standard_input(checker *c)
{
    char line[SCENARIO_TEXT_BYTES];

    while (fgets(line, sizeof line, stdin)) {
        line[strcspn(line, "#\t\n")] = '\0';
        if (line[0])
            check(c, line);
    }
}

static bool read_options(checker *c, int argc, char **argv)
{
    for (int option; (option = getopt(argc, argv, "qpsrnmch")) != -1;) {
        if (option == '?')
            return false;
        c->quiet |= option == 'q';
        c->only_plan |= option == 'p';
        c->steps |= option == 's';
        c->r2r |= option == 'r';
        c->narrow |= option == 'n';
        c->spectral |= option == 'm';
        c->convolutions |= option == 'c';
        c->huge |= option == 'h';
    }
    c->target = optind + 1 < argc ? target_named(argv[optind++]) : NULL;
    return c->target != NULL;
}

int main(int argc, char **argv)
{
    checker c = {0};

    if (!read_options(&c, argc, argv)) {
        (void)fputs(USAGE, stderr);
        target_print_names();
        return EXIT_FAILURE;
    }

    const int status = target_open(c.target, &c.device);

    if (status != EXIT_SUCCESS)
        return status;
    (void)setvbuf(stdout, NULL, _IOLBF, 0); /* after a crash, the last line names the case */
    if (strcmp(argv[optind], "random") == 0)
        check_random(&c, argv + optind + 1, argc - optind - 1);
    else if (strcmp(argv[optind], "-") == 0)
        check_standard_input(&c);
    else
        for (int i = optind; i < argc; i++)
            check(&c, argv[i]);
    printf("%d of %d failed\n", c.failures, c.cases);
    brim_device_close(c.device);
    return c.failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
