/* How a tile transforms a prime that is too large for a butterfly. */
#ifndef BRIM_GPU_PLAN_PRIMES_H
#define BRIM_GPU_PLAN_PRIMES_H

#include "gpu/plan/schedule.h"

/* Against a length with small primes only. */
typedef struct prime_costs {
    double room;
    double slowdown;
    int butterfly; /* the largest prime that is transformed directly */
} prime_costs;

/* Of a stage of butterflies with this many points, in instructions a point. */
double stage_cost(int points);

/* The largest composite butterfly. */
int max_radix(const gpu_schedule *s, bool idle);

/* The largest prime one. */
int max_direct_prime(const gpu_schedule *s);

/* These two take a larger prime. */
bool uses_rader(int prime);
factor_method plan_convolution(const gpu_schedule *s, int prime, gpu_convolution *c);

/* Multiplies in the costs of each large prime in `length`. */
void add_prime_costs(const gpu_schedule *s, int length, prime_costs *costs);

#endif
