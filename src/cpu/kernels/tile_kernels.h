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

/* What each number of a patch is multiplied by. */
typedef struct patch_factor {
    const char *data;
    ptrdiff_t stride;
    ptrdiff_t pitch;
    ptrdiff_t second; /* of reals: from the one for a number's first part to the one for its second, which may be 0 */
    bool complex;
} patch_factor;

/* The problem's own factors; and for each axis a window, and a phase or the weight of a Nyquist bin. */
enum { MAX_PATCH_FACTORS = MAX_STEP_FACTORS + 2 * BRIM_MAX_RANK + 1 };

/* A kernel takes one of each list in a sweep. */
typedef struct patch_factors {
    bool reals; /* the staged numbers are */
    int along_count;
    int across_count;
    patch_factor along[MAX_PATCH_FACTORS];
    patch_factor across[MAX_PATCH_FACTORS]; /* those with a stride of 0 */
} patch_factors;

/* The lists are long and seldom filled, so they are not cleared. */
static inline void start_factors(patch_factors *by, bool reals)
{
    by->reals = reals;
    by->along_count = by->across_count = 0;
}

static inline bool has_factors(const patch_factors *by)
{
    return by->along_count + by->across_count > 0;
}

static inline void add_factor(patch_factors *by, patch_factor f)
{
    *(f.stride ? &by->along[by->along_count++] : &by->across[by->across_count++]) = f;
}

/* How a vector of a factor is loaded. One across the rows is none, or of the first two kinds. */
typedef enum factor_layout {
    FACTOR_NONE,
    FACTOR_PARTS, /* a real for each part */
    FACTOR_COMPLEX,
    FACTOR_DOUBLED, /* a real for each complex number */
    FACTOR_SCATTERED,
    FACTOR_OF_CONJUGATES /* complex, and the numbers are conjugated first */
} factor_layout;

static inline factor_layout layout_along(const patch_factor *f, bool reals, ptrdiff_t real_bytes)
{
    if (!f)
        return FACTOR_NONE;
    if (f->complex)
        return f->stride == 2 * real_bytes ? FACTOR_COMPLEX : FACTOR_SCATTERED;
    if (f->stride == real_bytes && f->second == 0)
        return reals ? FACTOR_PARTS : FACTOR_DOUBLED;
    return f->stride == 2 * real_bytes && f->second == real_bytes ? FACTOR_PARTS : FACTOR_SCATTERED;
}

static inline factor_layout layout_across(const patch_factor *f)
{
    return !f ? FACTOR_NONE : f->complex ? FACTOR_COMPLEX : FACTOR_PARTS;
}

/* Adjacent numbers, their factors, and where the products go, which may be where the numbers are. */
typedef struct product_rows {
    const char *from;
    ptrdiff_t from_pitch;
    char *to;
    ptrdiff_t to_pitch;
    ptrdiff_t bytes; /* of a row */
    ptrdiff_t rows;
    const char *along;
    ptrdiff_t along_pitch;
    const char *across;
    ptrdiff_t across_pitch;
    ptrdiff_t second;      /* of the one across */
    ptrdiff_t ahead;       /* if not 0, the numbers this far on are prefetched, */
    ptrdiff_t along_ahead; /* and the factors of those this far on */
} product_rows;

/* For rows of at least a vector. */
typedef void product_kernel(const product_rows *r);

/* For one row of `bytes`, which may be too short to repay the loops over several. It and its result fill a vector. */
typedef void row_kernel(const char *from, char *to, const void *factors, ptrdiff_t bytes);

/* Where a few bytes lie in an array, and in its rearranged copy. */
typedef struct piece_move {
    uint16_t from;
    uint16_t to;
} piece_move;

typedef enum piece_size { PIECE_OF_REAL, PIECE_OF_NUMBER, PIECE_OF_VECTOR, PIECE_SIZES } piece_size;

/* Where the numbers of a small array lie, in bytes. */
typedef struct move_list {
    const int32_t *offsets;
    ptrdiff_t per_item; /* offsets, for each item of the first batch dimension */
    ptrdiff_t ahead;    /* if not 0, kernels of whole vectors prefetch this far on */
} move_list;

/* Between that many items, at least one, and their packed copy. */
typedef void move_kernel(const move_list *moves, char *array, char *imaginaries, char *packed, ptrdiff_t items);

/* How numbers are converted on their way in: x - zero. */
typedef struct load_conversion {
    scalar_type type;
    int parts; /* 2; 1 where there is no imaginary part to read; 0 for padding */
    double zero;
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

/* More channels would outgrow the registers, and are gathered and scattered as a tile's rows are. */
enum { MOST_SHUFFLED_CHANNELS = 8 };

/* How many vectors of each channel are shuffled at a time: an even number in all. */
static inline int channel_block_vectors(ptrdiff_t channels)
{
    return channels % 2 ? 2 : 1;
}

/* `count` elements from `x`, which may be only a part of the call's. */
typedef void scale_kernel(const brim_scaling *scaling, char *x, ptrdiff_t count);

typedef struct mirrored_axis {
    ptrdiff_t count;
    ptrdiff_t in_stride;
    ptrdiff_t out_stride;
} mirrored_axis;

/* The axes before the last. An image is one plane. */
typedef struct mirrored_item {
    mirrored_axis planes;
    mirrored_axis rows;
    const char *twiddles; /* for each k below `half`, which is whole vectors */
} mirrored_item;

typedef struct tile_kernels {
    tile_kernel *prime;  /* plain or twiddled, for a radix that has no codelet */
    tile_kernel *copy;   /* between runs */
    tile_kernel *gather; /* from rows to padded runs */
    tile_kernel *scatter;
    tile_kernel *gather_odd_reals; /* see odd_rows.h */
    tile_kernel *gather_hartley;
    tile_kernel *scatter_hartley;
    tile_kernel *widen_line; /* see odd_lines.h */
    tile_kernel *copy_line;
    tile_kernel *spread_hartley;
    tile_kernel *merge_hartley;
    void (*repeat)(const char *from, char *to, ptrdiff_t count); /* each complex number fills a vector */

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
    tile_kernel *process_real_powers; /* stores the power of each bin, and cannot work in place */
    /* And with the bins times adjacent factors, of which those for the next line are a pitch further on. */
    void (*process_real_products)(const tile_op *op, const char *from, char *to, const tile_state *tile,
                                  const patch_factor *f);
    /* The same on each element, which is a mirrored_item, as the table says. Its lanes are the planes from 0 to the
     * middle, or such rows of a single plane, each with its mirror. It cannot work in place. */
    tile_kernel *process_real_items;

    /* On a tile of reals, whose vectors have twice the lanes. The table of the last two is a packing. */
    tile_kernel *gather_reals;
    tile_kernel *scatter_reals;
    tile_kernel *pack_tile; /* to padded runs of twice the size, with each element's layers side by side */
    tile_kernel *unpack_tile;
    void (*pack_line)(const line_groups *groups);
    void (*unpack_line)(const line_groups *groups);

    /* To a patch's staging, and from it. */
    void (*load)(const patch *p, load_conversion how, const patch_factors *by);
    void (*store)(const patch *p, store_conversion how);

    /* Within it. The Hartley form of a number is re - im, with no imaginary part. */
    void (*conjugate)(const patch *p);
    void (*make_hartley)(const patch *p, bool conjugates);

    /* Adds the staged complex numbers that lie `distance` further on to those of the patch. */
    void (*add)(const patch *p, ptrdiff_t distance);

    /* To the staging or from it, where the patch's rows are a few packed channels, of at least a block of pixels. */
    void (*shuffle_channels)(const patch *p, bool reals, bool separates, bool far);

    /* From the staging to adjacent numbers, which may be the same ones, times at least one factor. */
    void (*multiply)(const patch *p, const patch_factors *by);
    product_kernel *products[FACTOR_SCATTERED][FACTOR_DOUBLED]; /* by the layout along the rows, and across them */
    row_kernel *row_products[FACTOR_SCATTERED];
    row_kernel *row_of_conjugates;
    row_kernel *row_conversions[SCALAR_BFLOAT16 + 1]; /* to `bytes` of reals, less the double that stands for factors */
    row_kernel *row_power;                            /* which takes no factors, and cannot work in place */
    row_kernel *move_pieces[PIECE_SIZES];             /* those that `bytes` of a list name; not in place either */

    /* From a split array, and to it. The list has two offsets for each vector of it: in the array, and in the copy. */
    move_kernel *join_vectors;
    move_kernel *split_vectors;

    scale_kernel *scale;
    void (*fold)(const device_fold *fold);
} tile_kernels;

/* Multiplies each row of a patch by the same adjacent complex numbers, of `unit` bytes each. */
static inline void multiply_by_table(const tile_kernels *kernels, const patch *p, const char *table, ptrdiff_t unit)
{
    patch_factors by;

    start_factors(&by, false);
    add_factor(&by, (patch_factor){table, unit, .complex = true});
    kernels->multiply(p, &by);
}

#endif
