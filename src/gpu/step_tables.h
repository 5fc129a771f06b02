/* The numbers of a problem's steps that its plan holds on the device. The plans that serve it read the same copies. */
#ifndef BRIM_GPU_STEP_TABLES_H
#define BRIM_GPU_STEP_TABLES_H

#include "gpu/plan/schedule.h"
#include "gpu/runtime/context.h"

typedef struct step_tables {
    void *windows;                               /* one after another, as window_start() says */
    void *factors[SIDE_COUNT][MAX_STEP_FACTORS]; /* NULL where each call passes one */
    size_t bytes;
} step_tables;

/* `tables` starts as {0}. Release it even if this fails. */
brim_status step_tables_load(gpu_device *gpu, const problem *p, step_tables *tables);

/* The device's context is current. */
void step_tables_release(gpu_device *gpu, const step_tables *tables);

/* Points a call at the factors that are tables. */
void step_tables_supply(const step_tables *tables, device_call *call);

#endif
