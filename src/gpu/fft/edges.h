/* A real piece has bins that are their own mirror images: its first and, if it is even, its last. In the work array
 * they take twice the room that they need. A frugal schedule leaves them out, and keeps the real numbers that they
 * stand for at the start of the workspace. Between those and every edge_step-th bin of the caller's lies just a shorter
 * real transform, which has a plan of its own. */
#ifndef BRIM_GPU_FFT_EDGES_H
#define BRIM_GPU_FFT_EDGES_H

#include "gpu/fft/schedule.h"

/* In scalars, among those real numbers. Axis -1 gives their count. */
int64_t edge_stride(const gpu_schedule *s, int axis);

/* The shorter transform. Its window or spectrum is still that of the whole. */
problem edge_problem(const gpu_schedule *s);

/* Replaces that by the part that applies. The caller frees `table` after planning. */
brim_status thin_edge_steps(const gpu_schedule *s, problem *edges, void **table);

#endif
