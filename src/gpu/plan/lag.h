/* How far each fused pass trails the one that feeds it. */
#ifndef BRIM_GPU_PLAN_LAG_H
#define BRIM_GPU_PLAN_LAG_H

#include "gpu/plan/schedule.h"

/* In units, at least one: enough that a unit's last producer has ended when its first consumer starts. */
double lag_units(const gpu_schedule *s, const gpu_pass *passes, int resident_blocks);

/* The same before the tiles are laid out, when the resident blocks are a guess. */
double likely_lag_units(const gpu_schedule *s, const gpu_pass *passes);

/* Of a ring between two passes, so that a slot's last consumer has ended when its next producer stores. */
int ring_slots_wanted(const gpu_schedule *s, const gpu_pass *passes);

void choose_lags(const gpu_schedule *s, gpu_pass *passes, int resident_blocks);

#endif
