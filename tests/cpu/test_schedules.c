/* Runs each case of schedules.txt on one instruction set, and checks that it gets the schedule that it is there for.
 * Usage: test_schedules TARGET FILE */
#include "cpu/plan/costs.h"
#include "target.h"
#include "trial.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>

static bool describes(const brim_plan *plan, const char *pattern)
{
    regex_t compiled;

    if (regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB) != 0)
        return false;

    const bool found = regexec(&compiled, brim_plan_describe(plan), 0, NULL, 0) == 0;

    regfree(&compiled);
    return found;
}

static bool passes(brim_device *device, const char *line, const char *pattern)
{
    trial t;

    if (trial_begin(&t, device, line) && trial_plan(&t) && !describes(t.plan, pattern)) {
        reject(&t.verdict, "its plan does not match '%s'", pattern);
        fputs(brim_plan_describe(t.plan), stdout);
    }
    trial_complete(&t);

    const verdict v = trial_end(&t);

    if (v.failed)
        printf("FAILED: '%s': %s\n", line, v.reason);
    return !v.failed;
}

int main(int argc, char **argv)
{
    const target *isa = argc == 3 ? target_named(argv[1]) : NULL;
    brim_device *device = NULL;
    const int status = isa ? target_open(isa, &device) : EXIT_FAILURE;

    if (status != EXIT_SUCCESS)
        return status;

    current_profile = cost_profiles; /* the patterns are to hold on any processor */

    FILE *file = fopen(argv[2], "r");
    char line[2 * SCENARIO_TEXT_BYTES];
    int failures = file ? 0 : 1;

    while (file && fgets(line, sizeof line, file)) {
        char *rest;
        const char *words = strtok_r(line, ":\n", &rest);

        if (!words || words[0] == '#')
            continue;

        const char *targets = strtok_r(NULL, ":", &rest);
        const char *pattern = strtok_r(NULL, "\n", &rest);

        if (!pattern) {
            printf("FAILED: '%s' does not say what it is there for\n", words);
            failures++;
        } else if (strstr(targets, "all") || strstr(targets, isa->name)) {
            failures += !passes(device, words, pattern + strspn(pattern, " "));
        }
    }
    if (file)
        fclose(file);
    brim_device_close(device);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
