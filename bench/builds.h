/* Brimstone as a contender: the build that is linked in, and another one from a shared library. */
#ifndef BENCH_BUILDS_H
#define BENCH_BUILDS_H

#include "contender.h"

extern const contender bench_ours;

/* Loads a libbrimstone.so and opens the same device in it, or ends the program. It shares the arrays and the stream,
 * and sits out the cases that it refuses. */
const contender *other_build_load(const char *path, const brim_device_info *device);

#endif
