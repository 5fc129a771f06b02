/* A window, 16-bit input and the power are done in registers, by a transform's first kernel or its last. A sweep of
 * their own would store each vector once more, which takes longer than they do. */
#ifndef BRIM_CPU_PLAN_REGISTER_STEPS_H
#define BRIM_CPU_PLAN_REGISTER_STEPS_H

#include "cpu/plan/tables.h"

/* What that side's steps come to, for lines along `axis`. */
register_step register_step_of(const problem *p, side s, int axis);

/* NULL if the codelet has no kernel that does the load step `step`. */
tile_kernel *loading_kernel(const codelet *c, register_step step, bool whole_line);

/* NULL if the last stage has no kernel that stores powers. */
tile_kernel *squaring_kernel(const radix_sequence *r);

static inline bool whole_line_can_square(const codelet *c)
{
    return c->variants[WINDOWING_LINE] != NULL;
}

/* Leaves that side's steps to the pass's kernel. */
static inline void take_step(pass *p, side s, register_step step)
{
    p->endpoint[s].step = step;
    p->endpoint[s].staged = p->endpoint[s].needs_index = false;
}

/* Has a last pass whose store steps are STEP_POWER do that in its butterflies. False if it cannot. */
bool square_in_butterflies(pass *last);

/* Gives a first pass that does load steps its weights, in the order in which it reads them. */
brim_status make_window(table_store *store, const problem *p, pass *first);

#endif
