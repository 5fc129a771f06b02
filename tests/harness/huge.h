/* Checks on arrays too large for the oracle or for a second copy. They use every processor, and are skipped on a
 * device without the memory. */
#ifndef BRIM_TESTS_HUGE_H
#define BRIM_TESTS_HUGE_H

#include "support.h"

/* For a plain C2C or R2C problem string: sums some bins of the first and last item directly, and takes every element
 * back through the opposite transform. */
verdict huge_transform(brim_device *device, const char *problem);

/* Doubles `count` floats, and looks at each. */
verdict huge_scaling(brim_device *device, int64_t count);

#endif
