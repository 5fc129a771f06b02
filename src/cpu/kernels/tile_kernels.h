/* The kernels other than codelets. They have a header of their own so that a new step recompiles no codelet. */
#ifndef BRIM_CPU_KERNELS_TILE_KERNELS_H
#define BRIM_CPU_KERNELS_TILE_KERNELS_H

#include "core/fold.h"
#include "core/problem.h"
#include "cpu/kernels/kernels.h"
#include "cpu/kernels/packing.h"

/* Rows of reals, or of complex numbers whose two parts may lie anywhere, and a packed copy of them in scratch. */
typedef struct patch {
    char *data;
    ptrdiff_t stride;    /* along a row */
    ptrdiff_t pitch;     /* between rows */
    ptrdiff_t imaginary; /* from the real part */
    ptrdiff_t count;
    ptrdiff_t rows;
    char *staging;
    ptrdiff_t staging_pitch;
} patch;

/* Whether the scalars of a row lie as they do in the staging, for numbers of that many parts. */
static inline bool has_adjacent_scalars(const patch *p, int parts, ptrdiff_t bytes)
{
    return p->stride == parts * bytes && (parts == 1 || p->imaginary == bytes);
}

/* How numbers are converted on their way in: (x - zero) * weight * window. */
typedef struct load_conversion {
    scalar_type type;
    double zero;
    bool real;          /* so are the staged numbers, and the window has one weight for each */
    int parts;          /* 2; 1 where there is no imaginary part to read; 0 for padding */
    double weight[2];   /* for each part */
    const char *window; /* NULL, or a weight for each part of each number */
    ptrdiff_t window_stride;
    ptrdiff_t window_pitch;
} load_conversion;

/* What is stored of a complex number: both parts, its power, that in decibels, or re + im or re - im. With
 * FORM_REAL, the staged numbers are reals. */
typedef enum output_form { FORM_COMPLEX, FORM_POWER, FORM_DECIBELS, FORM_SUM, FORM_DIFFERENCE, FORM_REAL } output_form;

/* mantissa * 2^exponent, which may lie far outside the range of the kernels' precision. */
typedef struct wide_real {
    double mantissa;
    int exponent;
} wide_real;

typedef struct store_conversion {
    output_form form;
    scalar_type type; /* matters only if it is narrower than the precision */
    wide_real gain;   /* FORM_DECIBELS: multiplies the power */
} store_conversion;

/* `count` elements from `x`, which may be only a part of the call's. */
typedef void scale_kernel(const brim_scaling *scaling, char *x, ptrdiff_t count);

typedef struct tile_kernels {
    tile_kernel *prime;  /* plain or twiddled, for a radix that has no codelet */
    tile_kernel *copy;   /* between runs */
    tile_kernel *gather; /* from rows to padded runs */
    tile_kernel *scatter;

    /* A transposition from padded runs, whose lanes and elements each fill a vector: lane j of element k goes to
     * lane k of element j, times a twiddle. For each vector of j, the table has a vector for each k. Unless `twiddled`
     * it starts at the pass's first lane, and otherwise at the tile's. */
    tile_kernel *transpose;

    /* The step between a real transform and a complex one of `half` points, in either direction; it may work in
     * place. With a = in[k] and b = conj(in[half - k]), out[k] is s + t and out[half - k] is conj(s - t), where
     * s = weight * (a + b) and t = twiddle * (a - b). On padded runs, the table has a twiddle for each k from 1. */
    tile_kernel *process_real_tile;
    /* The same on each element, which is a line whose lanes are at least a vector of k, from 1 more than the first
     * lane. The table has a run. The first tile does k = 0 too, and the others multiply it by AREA_TWIDDLES[0]. */
    tile_kernel *process_real_line;

    /* On a tile of reals, whose vectors have twice the lanes. The table of the last two is a packing. */
    tile_kernel *gather_reals;
    tile_kernel *scatter_reals;
    tile_kernel *pack_tile; /* to padded runs of twice the size, with each element's layers side by side */
    tile_kernel *unpack_tile;
    void (*pack_line)(const line_groups *groups);
    void (*unpack_line)(const line_groups *groups);

    /* To a patch's staging, from it, and (re, im) = (a * re + b * im, c * im) within it. */
    void (*load)(const patch *p, const load_conversion *how);
    void (*store)(const patch *p, store_conversion how);
    void (*mix_parts)(const patch *p, double a, double b, double c);

    /* From the staging to adjacent complex numbers, which may be the same ones, times a factor for each. */
    void (*multiply)(const patch *p, const char *by, ptrdiff_t by_stride, ptrdiff_t by_pitch);

    scale_kernel *scale;
    void (*fold)(const device_fold *fold);
} tile_kernels;

#endif
