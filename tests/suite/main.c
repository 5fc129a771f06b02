#include "suite.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char USAGE[] =
    "usage: suite [--quick | --full] [--shard I --shards N] [--only PATTERN] TARGET [GROUP...]\n"
    "With no group, all but \"huge\" run. Shards divide the sweeps. PATTERN matches test names, with * and ?.\n";

static const struct {
    const char *name;
    int (*run)(void);
} GROUPS[] = {
    {"descriptors", run_descriptor_tests},
    {"calls", run_call_tests},
    {"overlap", run_overlap_tests},
    {"devices", run_device_tests},
    {"workspace", run_workspace_tests},
    {"pitfalls", run_pitfall_tests},
    {"scaling", run_scaling_tests},
    {"steps", run_step_tests},
    {"threads", run_thread_tests},
    {"failures", run_failure_tests},
    {"pipeline", run_pipeline_tests},
    {"host", run_host_array_tests},
    {"ring", run_ring_tests},
    {"sweeps", run_sweep_tests},
    {"r2r", run_r2r_tests},
    {"half", run_half_tests},
    {"convolution", run_convolution_tests},
    {"stft", run_stft_tests},
    {"istft", run_istft_tests},
    {"filtering", run_filtering_tests},
    {"hardware", run_hardware_tests},
    {"huge", run_huge_tests},
};

static int usage(void)
{
    (void)fprintf(stderr, "%sGroups:", USAGE);
    for (int i = 0; i < COUNT_OF(GROUPS); i++)
        (void)fprintf(stderr, " %s", GROUPS[i].name);
    (void)fputc('\n', stderr);
    target_print_names();
    return EXIT_FAILURE;
}

static bool read_options(int argc, char **argv)
{
    static const struct option options[] = {
        {"quick", no_argument, NULL, 'q'},       {"full", no_argument, NULL, 'f'},
        {"shard", required_argument, NULL, 'i'}, {"shards", required_argument, NULL, 'n'},
        {"only", required_argument, NULL, 'o'},  {0}};

    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        if (option == 'q' || option == 'f')
            suite.effort = option == 'q' ? EFFORT_QUICK : EFFORT_FULL;
        else if (option == 'i' || option == 'n')
            *(option == 'i' ? &suite.shard : &suite.shards) = (int)strtol(optarg, NULL, 10);
        else if (option == 'o')
            cmocka_set_test_filter(optarg);
        else
            return false;
    }
    suite.target = optind < argc ? target_named(argv[optind++]) : NULL;
    return suite.target && suite.shard >= 0 && suite.shard < suite.shards;
}

/* A bit for each group that is to run; none if a name is unknown. */
static unsigned chosen_groups(char **names, int count)
{
    unsigned chosen = 0;

    for (int n = 0; n < count; n++) {
        int i = 0;

        while (i < COUNT_OF(GROUPS) && strcmp(names[n], GROUPS[i].name) != 0)
            i++;
        if (i == COUNT_OF(GROUPS))
            return 0;
        chosen |= 1U << i;
    }
    return count ? chosen : (1U << (COUNT_OF(GROUPS) - 1)) - 1;
}

int main(int argc, char **argv)
{
    const unsigned chosen = read_options(argc, argv) ? chosen_groups(argv + optind, argc - optind) : 0;
    int failed = 0;

    if (!chosen)
        return usage();

    const int status = target_open(suite.target, &suite.device);

    if (status != EXIT_SUCCESS)
        return status;
    for (int i = 0; i < COUNT_OF(GROUPS); i++)
        if (chosen & 1U << i)
            failed += GROUPS[i].run();
    brim_device_close(suite.device);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
