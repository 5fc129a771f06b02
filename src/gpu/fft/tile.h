/* The decisions that make a tile, in the order in which they are taken. */
#ifndef BRIM_GPU_FFT_TILE_H
#define BRIM_GPU_FFT_TILE_H

#include "gpu/fft/schedule.h"

/* Splits the pass's dimensions into digits and groups them into stages. */
brim_status choose_stages(const gpu_schedule *s, const gpu_pass *pass, gpu_tile *tile);

/* Gives each digit its stride in shared memory, and each stage its counters. */
void choose_layout(const gpu_schedule *s, const gpu_pass *pass, gpu_tile *tile);

/* Work items for each block. */
static inline int block_items(const gpu_pass *pass, const gpu_stage *stage)
{
    return stage->remote ? (stage->items + pass->cluster - 1) / pass->cluster : stage->items;
}

#endif
