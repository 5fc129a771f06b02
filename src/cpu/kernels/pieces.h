/* Rearranges a small array by a list, where its runs are too short to repay a loop each. */
#ifndef BRIM_CPU_KERNELS_PIECES_H
#define BRIM_CPU_KERNELS_PIECES_H

#include "cpu/kernels/tile_kernels.h"
#include "cpu/kernels/vector.h"

#include <string.h>

INLINE void move_pieces(const char *from, char *to, const piece_move *list, ptrdiff_t list_bytes, size_t piece_bytes)
{
    const piece_move *end = (const piece_move *)((const char *)list + list_bytes);

#pragma GCC unroll 2
    for (const piece_move *p = list; p < end; p++) {
        if (piece_bytes == VECTOR_BYTES)
            store_vector(to + p->to, load_vector(from + p->from));
        else
            memcpy(to + p->to, from + p->from, piece_bytes);
    }
}

static void move_reals(const char *from, char *to, const void *list, ptrdiff_t bytes)
{
    move_pieces(from, to, list, bytes, REAL_BYTES);
}

static void move_numbers(const char *from, char *to, const void *list, ptrdiff_t bytes)
{
    move_pieces(from, to, list, bytes, COMPLEX_BYTES);
}

static void move_vectors(const char *from, char *to, const void *list, ptrdiff_t bytes)
{
    move_pieces(from, to, list, bytes, VECTOR_BYTES);
}

#endif
