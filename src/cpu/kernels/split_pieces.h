/* Between a small split array and its packed copy, a vector of each part at a time. */
#ifndef BRIM_CPU_KERNELS_SPLIT_PIECES_H
#define BRIM_CPU_KERNELS_SPLIT_PIECES_H

#include "cpu/kernels/bundles.h"
#include "cpu/kernels/tile_kernels.h"

static void join_vectors(char *reals, char *imaginaries, char *packed, const int32_t *list, const int32_t *end)
{
    do
        store_bundles(packed + list[1], 2,
                      (vector[]){load_vector(reals + list[0]), load_vector(imaginaries + list[0])});
    while ((list += 2) < end);
}

static void split_vectors(char *reals, char *imaginaries, char *packed, const int32_t *list, const int32_t *end)
{
    do {
        const ptrdiff_t at = list[0];
        vector parts[2];

        load_bundles(packed + list[1], 2, parts);
        store_vector(reals + at, parts[0]);
        store_vector(imaginaries + at, parts[1]);
    } while ((list += 2) < end);
}

#endif
