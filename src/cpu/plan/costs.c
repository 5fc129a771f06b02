/* Fitted to the times of many plans for each of 150 shapes, on AMD's Zen 3 and Intel's Emerald Rapids. */
#include "cpu/plan/costs.h"

/* A vector is part of a cache line, so a line that crowding evicts is fetched again for the next part. */
static const costs for_narrow_vectors = {
    .operation = 0.3,
    .stage = 0.9,
    .butterfly = 5,
    .spill = 0.8,
    .twiddle = 1.7,
    .crowded_load = 2.1,
    .crowded_store = 2.2,
    .copy = 2.5,

    .transpose = 4.2,
    .twiddled_transpose = 5.6,
    .fused_transpose = 3.1,

    .second_cache = 0.35,
    .far = 5.1,
    .far_tile = 2.4,
    .far_run = 2.3,
    .far_transpose = 1.3,
    .far_rows = 1.3,

    .ways = 6,
    .near_tile_bytes = 16 << 10,
    .far_tile_bytes = 32 << 10,
    .near_line_bytes = 384 << 10,
    .whole_table_bytes = 384 << 10,
    .resident_line_bytes = 32 << 10,
    .unhinted_bytes = 2 << 20,
    .unhinted_short_bytes = 1 << 20,
};

/* Processors with these have larger caches too, and wait for memory sooner. */
static const costs for_widest_vectors = {
    .operation = 0.42,
    .stage = 0.6,
    .butterfly = 4,
    .spill = 0.7,
    .twiddle = 1.1,
    .crowded_load = 0.5,
    .crowded_store = 2,
    .copy = 2.3,

    .transpose = 5.3,
    .twiddled_transpose = 5.4,
    .fused_transpose = 2.3,

    .second_cache = 0.7,
    .far = 7.1,
    .far_tile = 4.2,
    .far_run = 3.8,
    .far_transpose = 1.8,
    .far_rows = 3.1,

    .ways = 8,
    .near_tile_bytes = 8 << 10,
    .far_tile_bytes = 128 << 10,
    .near_line_bytes = 768 << 10,
    .whole_table_bytes = 384 << 10,
    .resident_line_bytes = 32 << 10,
    .unhinted_bytes = 1 << 20,
    .unhinted_short_bytes = 96 << 10,
};

const costs *costs_of(const kernel_set *kernels)
{
    return vector_bytes(kernels) == CACHE_LINE_BYTES ? &for_widest_vectors : &for_narrow_vectors;
}
