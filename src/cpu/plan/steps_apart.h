/* Steps that take a pass of their own along whole items, where that is sooner than staging each tile. */
#ifndef BRIM_CPU_PLAN_STEPS_APART_H
#define BRIM_CPU_PLAN_STEPS_APART_H

#include "cpu/plan/axis_jobs.h"

/* An item that stays in a cache is multiplied sooner where it lies, in one sweep, than staged a tile at a time. If so,
 * this takes the factors from the job of the last axis. Lines that share their tiles are staged anyway. */
bool takes_factors_apart(const array_shape *shape, int own, const isa *widest, axis_job *job);

/* Multiplies the items where the job of the last axis leaves them. */
brim_status add_factors_apart(const array_shape *shape, const axis_job *last, const isa *set, schedule *s);

/* Whether tiny items go through that end's steps on their way to or from the buffer between axes. Every axis then keeps
 * its fastest kernels, and the steps take a group of items as one run. */
bool has_steps_apart(const array_shape *shape, const kernel_set *kernels, side end);

/* The job of an axis, with whole items for its lines, to follow the passes that there are. */
void along_items(const array_shape *shape, const schedule *s, axis_job *job);

/* The pass for those steps. */
brim_status add_steps_apart(const array_shape *shape, const isa *set, side end, schedule *s);

#endif
