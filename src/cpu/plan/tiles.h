/* How wide a tile is, and what a pass over such tiles costs, in cycles for each vector. */
#ifndef BRIM_CPU_PLAN_TILES_H
#define BRIM_CPU_PLAN_TILES_H

#include "cpu/plan/costs.h"
#include "cpu/plan/radices.h"

/* Vectors in each element of a tile with that many elements, whose runs lie `far` from the core or not. */
int64_t choose_tile_vectors(const kernel_set *kernels, int64_t elements, bool far);

/* The least that it should have where its elements lie `stride` apart, which may leave them few sets of a cache. */
int64_t least_tile_vectors(const kernel_set *kernels, int64_t elements, ptrdiff_t stride);

/* Vectors in each element of a tile of whole real-to-real lines, in an array of which `reach` bytes have been touched
 * since they were. */
int64_t choose_r2r_tile_vectors(const kernel_set *kernels, int64_t elements, int64_t reach);

/* Its butterflies, and what a tile that outgrows a cache adds to them. */
double pass_cost(const kernel_set *kernels, int64_t length, const radix_sequence *r, bool far);

/* What a pass adds to that for the shape of its tiles, when there are `lanes` lanes. */
double tile_cost(const kernel_set *kernels, int64_t length, int64_t lanes, bool far);

/* Moving a vector across the lanes of a tile of that length, which costs `in_first_cache` for a short one. */
double transpose_cost(const kernel_set *kernels, int64_t length, double in_first_cache);

/* How large a cache must be to keep the lines of that many numbers, until their neighbours are needed. */
int64_t room_in_cache(int64_t count, ptrdiff_t stride);

#endif
