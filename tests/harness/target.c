#include "target.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_WITH_CLUSTERS = 90 };

static const target TARGETS[] = {
    {"cpu", TARGET_CPU, NULL, 0},
    {"baseline", TARGET_CPU, NULL, 0},
    {"avx2", TARGET_CPU, NULL, 0},
    {"avx512", TARGET_CPU, NULL, 0},
    {"cuda", TARGET_GPU, NULL, 0},
    {"sim", TARGET_SIMULATOR, &SIMULATOR_H100, 0},
    {"sim-75", TARGET_SIMULATOR, &SIMULATOR_TURING, 0},
    {"sim-80", TARGET_SIMULATOR, &SIMULATOR_TURING, 80},
    {"sim-120", TARGET_SIMULATOR, &SIMULATOR_TURING, 120},
    {"sim-tiny", TARGET_SIMULATOR, &SIMULATOR_TINY, 0},
    {"sim-tiny-75", TARGET_SIMULATOR, &SIMULATOR_TINY, 75},
};

const target *target_named(const char *name)
{
    for (int i = 0; i < COUNT_OF(TARGETS); i++)
        if (strcmp(TARGETS[i].name, name) == 0)
            return &TARGETS[i];
    return NULL;
}

void target_print_names(void)
{
    (void)fputs("Targets:", stderr);
    for (int i = 0; i < COUNT_OF(TARGETS); i++)
        (void)fprintf(stderr, " %s", TARGETS[i].name);
    (void)fputc('\n', stderr);
}

static void install_simulator(const target *t)
{
    enum { PORTABLE_CLUSTER = 8 };
    simulator_model model = *t->model;

    if (t->architecture) {
        model.limits.architecture = t->architecture;
        model.limits.max_cluster = t->architecture < FIRST_WITH_CLUSTERS ? 1 : PORTABLE_CLUSTER;
    }
    simulator_install(&model);
}

int target_open(const target *t, brim_device **device)
{
    const bool forces_isa = t->kind == TARGET_CPU && strcmp(t->name, "cpu") != 0;

    if (t->kind == TARGET_SIMULATOR)
        install_simulator(t);
    if (forces_isa && setenv("BRIMSTONE_ISA", t->name, 1) != 0)
        return EXIT_FAILURE;

    const brim_status status = brim_device_open(device, target_device_name(t));
    const bool may_be_absent = forces_isa || t->kind == TARGET_GPU;

    if (status == BRIM_OK)
        return EXIT_SUCCESS;
    (void)fprintf(stderr, "%s: %s\n", t->name, brim_last_error());
    return may_be_absent && status == BRIM_ERROR_NO_DEVICE ? EXIT_SKIPPED : EXIT_FAILURE;
}

const char *target_device_name(const target *t)
{
    return t->kind == TARGET_CPU ? "cpu" : "cuda";
}

uint64_t target_seed(const target *t)
{
    return (uint64_t)(t - TARGETS) << 32;
}
