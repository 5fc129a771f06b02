/* Between a small split array and its packed copy, a vector of each part at a time. */
#ifndef BRIM_CPU_KERNELS_SPLIT_PIECES_H
#define BRIM_CPU_KERNELS_SPLIT_PIECES_H

#include "cpu/kernels/bundles.h"
#include "cpu/kernels/prefetch.h"
#include "cpu/kernels/tile_kernels.h"

INLINE void move_split(const move_list *moves, char *reals, char *imaginaries, char *packed, ptrdiff_t items,
                       bool joins)
{
    const int32_t *list = moves->offsets;
    const int32_t *end = list + moves->per_item * items;
    const uintptr_t ahead = (uintptr_t)moves->ahead;

    do {
        char *at[] = {reals + list[0], imaginaries + list[0]};
        vector parts[2];

        if (ahead) {
            prefetch_run((uintptr_t)at[0] + ahead, 1);
            prefetch_run((uintptr_t)at[1] + ahead, 1);
        }
        if (joins) {
            store_bundles(packed + list[1], 2, (vector[]){load_vector(at[0]), load_vector(at[1])});
        } else {
            load_bundles(packed + list[1], 2, parts);
            store_vector(at[0], parts[0]);
            store_vector(at[1], parts[1]);
        }
    } while ((list += 2) < end);
}

static void join_vectors(const move_list *moves, char *reals, char *imaginaries, char *packed, ptrdiff_t items)
{
    move_split(moves, reals, imaginaries, packed, items, true);
}

static void split_vectors(const move_list *moves, char *reals, char *imaginaries, char *packed, ptrdiff_t items)
{
    move_split(moves, reals, imaginaries, packed, items, false);
}

#endif
