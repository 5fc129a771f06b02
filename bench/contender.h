/* Something to time: Brimstone, a plain copy, or a peer.
 *
 * Each peer is a module of its own that exports `bench_peer`. So one that is missing at run time is only left out, and
 * MKL, which also defines FFTW's and OpenBLAS's symbols, cannot stand in for them. */
#ifndef BENCH_CONTENDER_H
#define BENCH_CONTENDER_H

#include "cases.h"

/* The same for every contender. */
typedef struct bench_job {
    const bench_case *c;
    brim_device *device;
    brim_stream stream;
    int threads;
    void *in, *out; /* equal in place */
} bench_job;

typedef struct contender {
    const char *name;
    /* Plans the job, and may overwrite its arrays. Returns what the others take, or NULL if it cannot do the case. */
    void *(*prepare)(const bench_job *job);
    /* Runs the job once, or queues it on the job's stream. Ends the program on failure. */
    void (*run)(const bench_job *job, void *prepared);
    void (*release)(const bench_job *job, void *prepared); /* may be NULL */
    const char *(*version)(void);                          /* may be NULL */
} contender;

extern const contender bench_copy;
BRIM_API extern const contender bench_peer;

enum { MOST_PEERS = 5 }; /* with another build of Brimstone */

/* Loads the peers for this type of device whose names occur in `wanted` (NULL: all), and returns how many. */
int peers_load(brim_device_type type, const char *wanted, const contender *peers[MOST_PEERS]);

#endif
