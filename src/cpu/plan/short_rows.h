/* An axis of packed rows of a few points, as one pass whose kernel does all of the work: see kernels/short_rows.h. */
#ifndef BRIM_CPU_PLAN_SHORT_ROWS_H
#define BRIM_CPU_PLAN_SHORT_ROWS_H

#include "cpu/plan/writer.h"

/* With the lanes from that one of the job's loops. Its cost is infinite if the set has no kernel for those rows. */
axis_method short_rows_method(const axis_job *job, const isa *set, brim_precision precision, int lane_loop);

void add_short_rows(writer *w);

#endif
