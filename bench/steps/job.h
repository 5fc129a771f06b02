/* One job, done in three ways. */
#ifndef BENCH_STEPS_JOB_H
#define BENCH_STEPS_JOB_H

#include "stages.h"

typedef enum way {
    FUSED,
    BARE,     /* the transforms alone, whose result is of no use */
    SEPARATE, /* with loops around them */
    WAY_COUNT
} way;

typedef struct job {
    void (*run)(const struct job *, way);
    void (*destroy)(struct job *);
    array result; /* of FUSED and of SEPARATE */
} job;

/* A transform with the steps that `words` name. Returns NULL if there is no such step. */
job *steps_job(brim_device *device, const brim_fft *fft, char *words);

/* The 3/2 rule: C2R from two thirds of each axis's modes, and R2C back. SEPARATE uses FFTW. */
job *round_trip_job(brim_device *device, const brim_fft *fft);

#endif
