/* What tests can run on: an instruction set, a simulated GPU or a real one. */
#ifndef BRIM_TESTS_TARGET_H
#define BRIM_TESTS_TARGET_H

#include "simulator/simulator.h"
#include "support.h"

/* The exit status that CTest reports as skipped. */
enum { EXIT_SKIPPED = 77 };

typedef enum target_kind { TARGET_CPU, TARGET_SIMULATOR, TARGET_GPU } target_kind;

typedef struct target {
    const char *name;
    target_kind kind;
    const simulator_model *model;
    int architecture; /* if not 0, in place of the model's; clusters go with any below 90 */
} target;

/* NULL if there is none. */
const target *target_named(const char *name);

/* A line on stderr. */
void target_print_names(void);

/* Once in a process. Gives an exit status, and prints why if it is not EXIT_SUCCESS. */
int target_open(const target *t, brim_device **device);

/* What brim_device_open() takes for it. */
const char *target_device_name(const target *t);

/* Differs between targets, so that each meets other random cases. */
uint64_t target_seed(const target *t);

#endif
