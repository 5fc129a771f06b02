/* One case from start to finish: every contender plans it, has its result checked, and is timed in turn. */
#ifndef BENCH_RACE_H
#define BENCH_RACE_H

#include "stopwatch.h"

/* What all cases share. Each array is as large as the largest case needs. */
typedef struct track {
    brim_device *device;
    brim_stream stream;
    int threads;
    void *in, *out;
    int offset;     /* bytes from those, which start cache lines, to the arrays that the contenders get */
    void *pristine; /* the input again: in-place runs overwrite `in`, and so do cuFFT's and FFTW's C2R */
    void *host;
    const contender *peers[MOST_PEERS];
    int peer_count;
    double seconds_per_case; /* spent timing, unless the fewest samples take longer */
} track;

enum { ENTRY_OURS, ENTRY_COPY, ENTRY_FIRST_PEER };

typedef struct race {
    const track *where;
    bench_job job;
    entry entries[ENTRY_FIRST_PEER + MOST_PEERS];
    int count;
    double plan_seconds; /* ours */
} race;

void track_allocate(track *t, const case_list *list);
void track_free(track *t);

/* Prepares the contenders that can do `c`, and sets each one's error. */
void race_begin(race *r, const track *t, const bench_case *c);

/* Sets each entry's seconds. */
void race_time(race *r, stopwatch *watch);

void race_end(race *r);

#endif
