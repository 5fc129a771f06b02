/* How a tile transforms a prime that is too large for a butterfly. */
#ifndef BRIM_GPU_PLAN_PRIMES_H
#define BRIM_GPU_PLAN_PRIMES_H

#include "gpu/plan/schedule.h"

/* Of a Hermitian tile's first factor. Two of its three bins are kept. */
enum { LEAST_REAL_RADIX = 3 };

/* Of a stage of butterflies with this many points, in instructions a point. */
double stage_cost(int points);

/* The largest composite butterfly. */
int max_radix(const gpu_schedule *s, bool idle);

/* The same for the butterflies of this pass, outside any convolution. */
int widest_radix(const gpu_schedule *s, const gpu_pass *pass);

/* The largest prime one. */
int max_direct_prime(const gpu_schedule *s, int axis);

/* Whether a butterfly is so long that teams of warps would finish it sooner. */
bool is_team_prime(int points);

/* These two take a larger prime. */
bool uses_rader(int prime);
factor_method plan_convolution(const gpu_schedule *s, int prime, gpu_convolution *c);

bool has_huge_butterfly(const gpu_schedule *s, const gpu_pass *pass);

/* Whether a block's tile for a real line can be Hermitian. One of odd length then is. */
bool can_be_hermitian(const gpu_schedule *s, const gpu_pass *pass);

tile_primes primes_of_tile(const gpu_schedule *s, const gpu_pass *pass);

#endif
