/* Small things that every part of the benchmark needs. A failure ends the program with one line. */
#ifndef BENCH_SUPPORT_H
#define BENCH_SUPPORT_H

#include <brimstone.h>

void require(brim_status status);

/* realloc for an array. */
void *resize(void *memory, size_t count, size_t size);

double seconds_now(void);

/* Sorts the values. */
double median(double *values, int count);

/* The times of several ways that took turns, from a row of `rounds` samples for each, which it overwrites. The first is
 * its median, and each other is that times the median of its ratios to the first. A shared core changes its speed
 * by half within a run, which the two samples of one round feel alike. */
void paired_medians(double *samples, int ways, int rounds, double *seconds);

/* Calls `work` on ranges that together cover 0 to `count`, one for each processor in the affinity mask. */
void in_parallel(int64_t count, void (*work)(const void *context, int64_t first, int64_t end), const void *context);

/* Random bits as a function of a counter (SplitMix64), so that any element of the input can be recomputed. */
static inline uint64_t mix_bits(uint64_t counter)
{
    uint64_t bits = (counter + 1) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

#endif
