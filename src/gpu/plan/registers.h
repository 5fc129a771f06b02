/* How many registers a tile's threads will need, which depends on how it is compiled. */
#ifndef BRIM_GPU_PLAN_REGISTERS_H
#define BRIM_GPU_PLAN_REGISTERS_H

#include "gpu/plan/schedule.h"

/* A bare transform of small primes does. */
bool waits_for_memory(const gpu_schedule *s, const gpu_pass *pass);

/* Whether the assembler's level 1 will do for its arithmetic. */
bool is_quick(const gpu_schedule *s, const gpu_pass *pass);

/* Of the registers that one item of a tile's first stage takes while it waits for its loads. */
int64_t bytes_in_flight(const gpu_schedule *s, const gpu_pass *pass, const gpu_stage *first);

/* How many of them a thread may load before it computes. */
int64_t hoisted_bytes(const gpu_stage *first);

/* Errs upwards, since spills cost more than occupancy gains. */
int registers_needed(const gpu_schedule *s, const gpu_pass *pass, const gpu_tile *tile, int threads);

#endif
