/* How far each fused pass trails the one that feeds it. */
#ifndef BRIM_GPU_PLAN_LAG_H
#define BRIM_GPU_PLAN_LAG_H

#include "gpu/plan/schedule.h"

/* In units, before the tiles are laid out. */
double likely_lag_units(const gpu_schedule *s, const gpu_pass *passes);

/* Of a ring between two passes. */
int ring_slots_wanted(const gpu_schedule *s, const gpu_pass *passes);

void choose_lags(const gpu_schedule *s, gpu_pass *passes, int resident_blocks);

#endif
