/* The simulated driver's state, which one lock guards. */
#ifndef BRIM_TESTS_SIMULATOR_STATE_H
#define BRIM_TESTS_SIMULATOR_STATE_H

#include "gpu/runtime/driver.h"
#include "simulator/machine.h"

enum { ERROR_INVALID_CONTEXT = 201, ERROR_LAUNCH_FAILED = 719, ERROR_INJECTED = 999 };

typedef struct simulator_state {
    simulator_model model;
    long calls_until_failure;
    long live_objects;
    long compilations;
    long waits;
    bool busy;
    bool capture_ruined;
    bool counting;
    simulator_counts counts;
    driver_result unreported; /* what the next wait returns */
    char fault[FAULT_BYTES];
} simulator_state;

extern simulator_state simulator;

/* Takes the lock, and returns the failure that this call is to have, if any. */
driver_result call_begin(bool needs_context);

/* The same for a call that releases something, which always succeeds. */
void release_begin(void);

/* Marks the call at hand as one that a graph capture tolerates only in the relaxed mode. */
void call_endangers_capture(void);

/* Gives up the lock, and returns `result`. */
driver_result call_end(driver_result result);

/* A whole call that makes a zeroed object, and one that frees it. */
driver_result object_create(void **object, size_t bytes);
driver_result object_destroy(void *object);

/* Leaves a fault for the next wait, and returns its code. */
driver_result report_fault(const char *fault);

/* Each file's entries of the driver table. */
void add_stream_calls(gpu_driver *driver);
void add_memory_calls(gpu_driver *driver);
void add_module_calls(gpu_driver *driver);
void add_graph_calls(gpu_driver *driver);

/* ---- queue.c ---- */

typedef struct stream_state {
    unsigned long long id;
    bool non_blocking;
    int max_cluster;        /* 0 unless it is a green context's */
    simulator_graph *graph; /* that it is capturing */
} stream_state;

typedef struct work {
    void (*run)(struct work *w); /* NULL for a marker */
    brim_stream stream;
    void *to;
    const void *from;
    size_t bytes;
    unsigned char value;
    launch launch;
    long sequence;
    long after; /* the sequence of work on another stream that must come first */
} work;

/* Returns the work's sequence number. */
long queue_add(work w);
void queue_finish_stream(brim_stream stream);
void queue_finish_all(void);
bool queue_launches(const program *p);

/* ---- graph.c ---- */

/* False if the work's stream is not capturing. */
bool graph_capture(const work *w);

/* Runs the work when the graph is destroyed. */
void graph_defer(simulator_graph *graph, work w);

static inline simulator_graph *capturing_graph(const stream_state *stream)
{
    return stream ? stream->graph : NULL;
}

#endif
