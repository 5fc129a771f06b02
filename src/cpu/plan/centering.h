/* How each side of each axis is centred. Shifting one side of a Fourier transform is the same as multiplying the other
 * by a phase for each index, and for an even length those are 1 and -1. So there are three ways, the cheapest first:
 * signs in the twiddles that the passes have anyway, a factor on the other side, or moving the numbers. */
#ifndef BRIM_CPU_PLAN_CENTERING_H
#define BRIM_CPU_PLAN_CENTERING_H

#include "cpu/plan/pass.h"

/* A bit for each axis whose twiddles might centre that side. */
uint32_t axes_for_twiddles(const problem *p, side s);

/* What is left to the steps, when the twiddles centre those axes of each side. */
problem without_centering(const problem *p, const uint32_t *axes);

/* Gives the passes the signs for the schedule's `centered_axes`. False if some cannot take them, whose bits are then
 * cleared. */
bool center_in_twiddles(const problem *p, schedule *s);

/* Which of the other two ways a side of an axis takes, if it is centred. */
bool centers_by_phases(const problem *p, side s, int axis);
bool centers_by_moving(const problem *p, side s, int axis);

bool is_centered(const problem *p, side s, int axis);

#endif
