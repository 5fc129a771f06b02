/* One scenario on one device: its plan, its buffers, and the judging of what a run left in them. */
#ifndef BRIM_TESTS_TRIAL_H
#define BRIM_TESTS_TRIAL_H

#include "buffer.h"
#include "oracle.h"

/* The input or the output. */
typedef struct trial_array {
    const shape *shape;
    brim_input type;
    brim_precision precision;
    int64_t scalar_bytes;
    int parts; /* 2 for complex elements */
    bool split;
    buffer *buffers[2];
} trial_array;

enum { TRIAL_BUFFERS = 4 };

/* It points into itself, so it must not be moved. */
typedef struct trial {
    scenario scenario;
    brim_device *device;
    brim_plan *plan;
    brim_run run;
    buffer buffers[TRIAL_BUFFERS];
    buffer workspace;
    buffer factors[2][BRIM_MAX_FACTORS]; /* before, and after */
    const void *factor_addresses[2][BRIM_MAX_FACTORS];
    trial_array in;
    trial_array out;
    exact *result;                            /* the output elements of the latest run, in row-major order */
    const struct cost_profile *usual_profile; /* while the scenario's takes its place */
    verdict verdict;
} trial;

/* Each step returns whether all has gone well so far, and does nothing once something has failed. */

/* Reads the line. The caller may then change the scenario. Always followed by trial_end(). */
bool trial_begin(trial *t, brim_device *device, const char *line);

bool trial_plan(trial *t);

/* Plans if need be, allocates, and draws random input. */
bool trial_prepare(trial *t);

/* Changes input element `index`, in row-major order. */
void trial_set_input(trial *t, int64_t index, double re, double im);

/* The three parts of a run. trial_collect() rejects a write to anything but the output's elements. */
bool trial_upload(trial *t);
brim_status trial_execute(const trial *t, const brim_plan *plan);
bool trial_collect(trial *t);

/* All three. */
bool trial_run(trial *t);

/* Runs again and rejects any bit that differs. */
bool trial_repeat(trial *t);

/* Holds the result to the oracle. */
bool trial_judge(trial *t);

/* The input's elements in row-major order, for the caller to free. */
exact *trial_input(const trial *t);

/* Everything from trial_prepare() to trial_judge(), as the scenario asks. */
bool trial_complete(trial *t);

verdict trial_end(trial *t);

/* Whether the two hold the same numbers, down to the sign of zero. */
bool same_bits(const exact *a, const exact *b, int64_t count);

#endif
