/* What the pipeline is measured against on a GPU. Each returns the seconds that it took. */
#ifndef BENCH_STREAMING_RIVALS_H
#define BENCH_STREAMING_RIVALS_H

#include <stddef.h>
#include <stdint.h>

enum { FRAME = 256, FRAME_BYTES = FRAME * 2 * sizeof(float) };

void rivals_use_gpu(int ordinal);

/* Copies a block up, runs cuFFT and copies it back, for each of the first `blocks` blocks of two arrays. */
double obvious_loop(const char *in, char *out, int64_t frames, int64_t blocks);

/* Copies that many blocks each way at once between pinned and device memory, and transforms nothing. */
double two_way_copy(int64_t frames, int64_t blocks);

/* The same for the first `blocks` blocks of two registered arrays. */
double two_way_copy_of(const char *in, char *out, int64_t frames, int64_t blocks);

#endif
