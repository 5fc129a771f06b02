/* Kernels that do a whole tiny transform between packed arrays, which may be the same. Loops, tiles and passes would
 * take longer than its arithmetic. */
#ifndef BRIM_CPU_KERNELS_TINY_H
#define BRIM_CPU_KERNELS_TINY_H

#include "core/device.h"
#include "core/factor.h"
#include "cpu/kernels/kernels.h"

enum { LONGEST_TINY = 128, LONGEST_TINY_CODELET = 24, LONGEST_PAIRED_LINE = 20 };

enum { LONGEST_ROW_OF_ANY_FACTORS = 16, LONGEST_SHORT_ROW = 32, LARGEST_ROW_PRIME = 7 };

/* Longer rows with larger primes are too rare for the room that their kernels would take. */
static inline bool is_short_row(int64_t n)
{
    return n <= LONGEST_ROW_OF_ANY_FACTORS || (n <= LONGEST_SHORT_ROW && largest_prime_factor(n) <= LARGEST_ROW_PRIME);
}

/* The shortest rows have a second, quicker loop for where they are near, adjacent and enough to fill its lanes. Longer
 * ones would gain under a tenth. */
#define HAS_ADJACENT_LOOP(kind, n) ((n) <= ((kind) == BRIM_C2C ? 13 : 8))

static inline __attribute__((always_inline)) ptrdiff_t reals_in_row(brim_kind kind, ptrdiff_t n, bool is_output)
{
    return kind == BRIM_C2C ? 2 * n : (kind == BRIM_R2C) == is_output ? n / 2 * 2 + 2 : n;
}

static inline bool are_adjacent_rows(brim_kind kind, ptrdiff_t n, ptrdiff_t real_bytes, ptrdiff_t in_pitch,
                                     ptrdiff_t out_pitch)
{
    return HAS_ADJACENT_LOOP(kind, n) && in_pitch == reals_in_row(kind, n, false) * real_bytes &&
           out_pitch == reals_in_row(kind, n, true) * real_bytes;
}

/* Each kernel's plan starts with this. */
typedef struct tiny_plan {
    device_plan base;
    int n;
    tiny_scale scale;
    const char *terms; /* see tiny_sums.h */
} tiny_plan;

/* The plan of a kernel for pairs of lines. Distances are in bytes. */
typedef struct tiny_lines {
    tiny_plan line;
    ptrdiff_t count;
    ptrdiff_t in_stride; /* along a complex line; a real one is packed */
    ptrdiff_t out_stride;
    ptrdiff_t in_pitch; /* from one line to the next */
    ptrdiff_t out_pitch;
} tiny_lines;

enum { LONGEST_HELD_COLUMN = 16, LARGEST_SQUARE = 8 };

/* In bytes: where a column of the right factor starts, whose vectors are packed, and where its first sum goes. */
typedef struct product_column {
    int32_t from;
    int32_t to;
} product_column;

/* The plan of a kernel that multiplies `rows` packed rows of n reals by columns of n vectors. The input is the left of
 * those factors if the transform is along its rows, and otherwise the right. The other is `matrix`. */
typedef struct matrix_product {
    device_plan base;
    bool is_along_rows;
    ptrdiff_t n;
    ptrdiff_t rows;
    const char *matrix;
    const product_column *columns;
    const product_column *columns_end;
    ptrdiff_t out_pitch; /* in bytes, from each of a column's sums to the next */
    /* Of the output. A row that is shorter than a vector starts with its first half, and ends with its second; if
     * those are too long, with its first two quarters. */
    ptrdiff_t row_bytes;
} matrix_product;

typedef struct matrix_kernels {
    int shortest_row;                             /* in reals */
    direct_kernel *held[LONGEST_HELD_COLUMN + 1]; /* by n, from 2 */
    direct_kernel *longer;
    /* By their side, and mostly NULL. They take two adjacent plans: that of the rows and that of the columns. */
    direct_kernel *squares[LARGEST_SQUARE + 1];
} matrix_kernels;

typedef struct tiny_kernels {
    /* Straight-line code, by brim_kind and length. NULL for most lengths, where a narrower set may have it. */
    direct_kernel *const (*codelets)[LONGEST_TINY_CODELET + 1];
    /* The same for tiny_lines. */
    direct_kernel *const (*pairs)[LONGEST_PAIRED_LINE + 1];
    /* Direct sums, by brim_kind and the length's last bit, for any length whose summed outputs fill a vector. */
    direct_kernel *sums[BRIM_R2R][2];
    const matrix_kernels *matrices;
    /* For passes: the straight-line code on several rows at once, by brim_kind and length. A set may have none. */
    tile_kernel *const (*rows)[LONGEST_SHORT_ROW + 1];
} tiny_kernels;

/* How many outputs of a direct sum have terms of their own. Symmetry gives the others. */
static inline ptrdiff_t summed_outputs(ptrdiff_t n)
{
    return n >> (n % 2 == 0 ? 2 : 1);
}

#endif
