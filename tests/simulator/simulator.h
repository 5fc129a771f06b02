/* A simulated NVIDIA driver, for tests. Once it is installed, "cuda" opens a GPU that interprets each kernel's IR under
 * the real device code.
 *
 * It is stricter than hardware. Device addresses cannot be dereferenced by the host, and queued work runs only when
 * something waits for it. A kernel fails on an access that is out of bounds, misaligned, of unwritten memory or in a
 * race, on a 32-bit overflow that matters, and on a misused barrier or counter. The next wait then returns
 * BRIM_ERROR_DEVICE with the cause in brim_last_error(), and the device goes on working. Freeing memory and unloading a
 * module do not wait, so work that still needs either fails. */
#ifndef BRIM_TESTS_SIMULATOR_H
#define BRIM_TESTS_SIMULATOR_H

#include "gpu/plan/limits.h"

#include <stdbool.h>
#include <stdio.h>

typedef struct simulator_model {
    gpu_limits limits;
    size_t memory_bytes;
    int driver_version; /* 13000 for CUDA 13.0 */
    int gpus;
    bool lacks_pools;
} simulator_model;

/* Copy one and change it for any other. The tiny one makes small transforms take the schedules of large ones. */
extern const simulator_model SIMULATOR_H100;
extern const simulator_model SIMULATOR_TURING;
extern const simulator_model SIMULATOR_TINY;

/* Devices opened from now on are of this model; close the earlier ones first. Three variables of the environment help
 * with tuning: BRIMSTONE_SIMULATOR_PTX names a folder for the PTX of every kernel, BRIMSTONE_SIMULATOR_IR prints its
 * instructions to stderr, numbered as a fault names them, and BRIMSTONE_SIMULATOR_COUNTS prints a line of counts there
 * for every launch. */
void simulator_install(const simulator_model *model);

/* Brings back the real driver. */
void simulator_remove(void);

/* The `n`th driver call from now that can fail does, once; 0 disarms. The library ignores a failure while it releases
 * something, so not every one is reported. */
void simulator_fail_call(long n);

/* Whether that call is still to come. */
bool simulator_failure_pending(void);

/* Allocations, streams, events, modules, pools and context references that exist now. */
long simulator_live_objects(void);
size_t simulator_live_bytes(void);

/* A fault that no wait has reported yet, or "". Runs all queued work, and forgets the fault. */
const char *simulator_take_fault(void);

/* Between these, another thread is taken to be capturing a graph, in the global mode. The second tells whether that
 * capture survived. Synchronising the context ruins it, and so does a call that allocates, frees or waits on a thread
 * whose capture mode is not relaxed. */
void simulator_begin_capture(void);
bool simulator_end_capture(void);

/* While the GPU is busy, as with a long kernel, queries find queued work unfinished. Gives the number of calls since
 * the last use of this function that would have waited for such a kernel. */
long simulator_set_busy(bool busy);

/* Makes it the stream of a green context, whose clusters have at most that many blocks. */
void simulator_limit_stream(void *stream, int max_cluster);

/* Graphs. Memory that a capture takes from a pool lasts as long as the graph, and pointer queries do not know it. */
typedef struct simulator_graph simulator_graph;
void simulator_graph_begin(void *stream);
simulator_graph *simulator_graph_end(void *stream);
void simulator_graph_launch(const simulator_graph *graph, void *stream);
void simulator_graph_destroy(simulator_graph *graph);

/* Instructions and accesses are counted by warps. An ideal count is what the same bytes would need at best. */
typedef struct simulator_counts {
    long launches;
    long instructions;
    long floating_instructions;
    long load_sectors;
    long ideal_load_sectors;
    long store_sectors;
    long ideal_store_sectors;
    long table_sectors;
    long shared_wavefronts;
    long bank_conflicts; /* wavefronts beyond the ideal */
    long remote_bytes;   /* to and from other blocks of a cluster */
    long barriers;       /* by blocks */
} simulator_counts;

/* Counting is slow, so it happens only between these two. Both run all queued work. */
void simulator_start_counting(void);
simulator_counts simulator_stop_counting(void);

/* How many modules have been compiled since the simulator was installed. */
long simulator_compilations(void);

#endif
