/* The factors of brim_steps, from their shapes to strides over a problem's axes and batch. */
#ifndef BRIM_API_FACTORS_H
#define BRIM_API_FACTORS_H

#include "core/problem.h"

/* For a problem whose axes are still in the caller's order, and whose batch is that of `layout`. The spectrum becomes
 * the last factor of the output, with the caller's pointer as its table. */
brim_status factors_place(problem *p, const brim_steps *steps, const brim_layout *layout);

/* Replaces the table of a spectrum by a copy in `table`, which has room for it, moving each factor as centring moves
 * its bin. */
void spectrum_arrange(const problem *p, factor_array *spectrum, void *table);

#endif
