/* Brings the many ways of stating one transform to the few that devices are tuned for. */
#ifndef BRIM_CORE_NORMALIZE_H
#define BRIM_CORE_NORMALIZE_H

#include "core/problem.h"

/* Drops, sorts and merges axes and batch dimensions. Each item of the old batch[0], if there was one, becomes a run of
 * consecutive items of the new. */
void problem_normalize(problem *p);

/* The part of that which leaves the axes alone. */
void problem_normalize_batch(problem *p);

/* Drops those of count 1, sorts the rest by falling output stride and merges them. Returns how many remain. */
int batch_normalize(iodim *batch, int rank);

/* Gives the problem these batch dimensions, with all but the first normalised. If too many remain, the message starts
 * with `subject`. */
brim_status problem_fit_batch(problem *p, iodim *batch, int rank, const char *subject);

#endif
