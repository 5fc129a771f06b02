/* How much of the machine this process may use. */
#ifndef BRIM_CPU_RUN_LIMITS_H
#define BRIM_CPU_RUN_LIMITS_H

#include "core/device.h"

#include <sched.h>
#include <stdbool.h>

/* Processors that an affinity mask can name. */
enum { MASK_PROCESSORS = 8192 };

typedef cpu_set_t affinity_mask[MASK_PROCESSORS / CPU_SETSIZE];

/* The main thread's mask, which is what taskset sets and shows. The calling thread may be pinned more tightly. */
bool process_affinity(affinity_mask mask);

/* The processors' worth of time, rounded up, that the process's cgroup and those above it allow; at most MAX_THREADS.
 * /proc and the cgroup file systems are looked for under `root`, which is "" but for tests. */
int cgroup_processors(const char *root);

/* $BRIMSTONE_THREADS, else the least of the affinity mask, the cgroup quota and $OMP_NUM_THREADS. */
brim_status default_thread_count(int *threads);

#endif
