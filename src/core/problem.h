/* A transform after checking and normalising: all that a device sees of a descriptor. It reads in the order in which
 * the data goes: the input array, the steps of loading, the axes, the steps of storing, the output array. */
#ifndef BRIM_CORE_PROBLEM_H
#define BRIM_CORE_PROBLEM_H

#include "brimstone.h"

#include <stdbool.h>

enum { MAX_DIMENSIONS = 2 * BRIM_MAX_RANK }; /* the axes and the batch dimensions together */

typedef enum scalar_type {
    SCALAR_FLOAT,
    SCALAR_DOUBLE,
    SCALAR_INT8,
    SCALAR_UINT8,
    SCALAR_INT16,
    SCALAR_UINT16,
    SCALAR_INT32,
    SCALAR_HALF,
    SCALAR_BFLOAT16
} scalar_type;

typedef enum element_form {
    ELEMENT_REAL,
    ELEMENT_INTERLEAVED, /* complex, with the two parts side by side */
    ELEMENT_SPLIT        /* complex, as two real arrays with the same strides */
} element_form;

/* Strides count scalars, so packed interleaved elements are 2 apart. A stride is 0 where there is only one element. */
typedef struct problem_array {
    scalar_type scalar;
    element_form form;
    int64_t length[BRIM_MAX_RANK]; /* elements along each axis */
    int64_t stride[BRIM_MAX_RANK];
    int64_t batch_stride[BRIM_MAX_RANK];
} problem_array;

enum { MAX_STEP_FACTORS = BRIM_MAX_FACTORS + 1 }; /* the caller's, and the spectrum */

/* Numbers of the problem's precision, one for each element of the input or the output, wherever its strides put that.
 * Strides count scalars and are 0 where the factor broadcasts. A real array's factors are real, but for those of
 * complex bins whose power is stored. */
typedef struct factor_array {
    bool complex;
    /* NULL where each call passes the factor. Otherwise it is a table, with no negative stride, which the plan copies.
     */
    const void *table;
    int64_t stride[BRIM_MAX_RANK];
    int64_t batch_stride[BRIM_MAX_RANK];
} factor_array;

typedef struct factor_list {
    int count;
    factor_array factor[MAX_STEP_FACTORS];
} factor_list;

/* Those that each call passes, which come before any table. */
static inline int passed_factors(const factor_list *list)
{
    int count = 0;

    while (count < list->count && !list->factor[count].table)
        count++;
    return count;
}

/* How the frames of an STFT lie in their signal. */
typedef struct frame_padding {
    int64_t samples;
    int64_t stride; /* from one to the next */
    int64_t hop;
    int64_t padding; /* samples that the first frame has before the signal */
    brim_pad mode;
} frame_padding;

/* Here and in store_steps, tables are in host memory and valid only while planning. In order:
 * 1. Convert from the array's scalars to the problem's precision, and subtract `zero`.
 * 2. Multiply by the windows and the factors.
 * 3. Along a centred axis of the array's length L, move element j to (j - L/2) mod L, as ifftshift does.
 * 4. Pad with zeros, from the array's length to the axis's: at the end, or as `modes` says. */
typedef struct load_steps {
    /* With padding, the rank is 1 and the last batch dimension counts frames. Their elements beyond the signal are not
     * read where the strides put them. Only a device with `pads_frames` is given that. */
    frame_padding framing;
    double zero;
    const double *window[BRIM_MAX_RANK]; /* NULL, or a weight for each of the array's elements along that axis */
    factor_list before;
    bool centered[BRIM_MAX_RANK]; /* never where the array has one element, or only bins 0 to n/2 */
    /* 0, or m below n where the array holds the spectrum of m points. On a complex axis, the elements beyond m/2 are
     * negative frequencies and move up by n - m. For even m, element m/2 is halved, and on a complex axis also goes to
     * n - m/2. A real-to-real axis is padded at its end. Modes reach a device only out of place and at rank 1. */
    int64_t modes[BRIM_MAX_RANK];
} load_steps;

/* In the order of the fields, and then the result is rounded to the array's scalars. */
typedef struct store_steps {
    /* 0, or m below n to keep the spectrum of m points, in the places that load_steps describes. For even m, element
     * m/2 is the sum of bins m/2 and n - m/2, which for R2C is twice the real part. */
    int64_t modes[BRIM_MAX_RANK];
    double scale;
    bool centered[BRIM_MAX_RANK]; /* element k of L goes to (k + L/2) mod L, as fftshift does; set as in load_steps */
    factor_list after;
    brim_output output; /* the values, their power, or that in decibels */
} store_steps;

typedef struct problem_axis {
    brim_kind kind; /* only the last axis can be R2C or C2R, and either all are R2R or none */
    int64_t n;      /* may be 1 */
    /* For R2R, never BRIM_USUAL_R2R. It already follows the direction, and is BRIM_DHT, a copy, where n is 1. */
    brim_r2r r2r;
    bool orthogonal; /* as BRIM_ORTHOGONAL says */
} problem_axis;

/* Which bytes the input and the output share. */
typedef enum aliasing {
    ALIASING_NONE,
    /* Each line along the last axis shares bytes with its own output alone, or is the only line. A pass that reads
     * whole lines before it writes them is safe. */
    ALIASING_LINES,
    /* Any. A device takes this for a single batch item only. Each result depends on all of the item's input, so it is
     * safe if the data lies in the workspace between one axis and the next. */
    ALIASING_ANY
} aliasing;

typedef struct problem {
    brim_precision precision; /* of the arithmetic */
    int sign;                 /* -1 or +1 */

    problem_array in;
    load_steps load;
    int rank; /* at least 1 */
    problem_axis axes[BRIM_MAX_RANK];
    store_steps store;
    problem_array out;

    /* Counts are at least 1, and so is the rank. A call may run fewer items of batch[0], whose strides can be the
     * smallest. The others are merged where possible and sorted by falling output stride. */
    int batch_rank;
    int64_t batch[BRIM_MAX_RANK];

    aliasing aliasing;
    size_t max_workspace; /* bytes, or SIZE_MAX; core/workspace.h says who does what to meet it */
    bool runs_once;       /* so planning time counts as much as its own */
} problem;

/* A dimension of both arrays, as FFTW's guru interface has it, and of their factors. */
typedef struct iodim {
    int64_t count;
    int64_t in_stride;
    int64_t out_stride;
    int64_t before_stride[MAX_STEP_FACTORS];
    int64_t after_stride[MAX_STEP_FACTORS];
} iodim;

static inline size_t scalar_bytes(scalar_type type)
{
    static const size_t bytes[] = {
        [SCALAR_FLOAT] = 4,  [SCALAR_DOUBLE] = 8, [SCALAR_INT8] = 1, [SCALAR_UINT8] = 1,   [SCALAR_INT16] = 2,
        [SCALAR_UINT16] = 2, [SCALAR_INT32] = 4,  [SCALAR_HALF] = 2, [SCALAR_BFLOAT16] = 2};

    return bytes[type];
}

static inline scalar_type precision_scalar(brim_precision precision)
{
    return precision == BRIM_DOUBLE ? SCALAR_DOUBLE : SCALAR_FLOAT;
}

static inline size_t precision_bytes(brim_precision precision)
{
    return precision == BRIM_DOUBLE ? sizeof(double) : sizeof(float);
}

static inline size_t scaling_element_bytes(const brim_scaling *scaling)
{
    return precision_bytes(scaling->precision) * (scaling->kind == BRIM_REAL_BY_REAL ? 1 : 2);
}

/* Scalars in one element; for a split array, in one element of either part. */
static inline int array_scalars(const problem_array *array)
{
    return array->form == ELEMENT_INTERLEAVED ? 2 : 1;
}

static inline bool array_is_split(const problem_array *array)
{
    return array->form == ELEMENT_SPLIT;
}

/* The kind of the last axis, after which the whole transform is named. */
static inline brim_kind problem_kind(const problem *p)
{
    return p->axes[p->rank - 1].kind;
}

static inline bool problem_in_place(const problem *p)
{
    return p->aliasing != ALIASING_NONE;
}

/* Whether the input's scalars differ from those of the arithmetic. */
static inline bool problem_converts_input(const problem *p)
{
    return p->in.scalar != precision_scalar(p->precision);
}

static inline bool problem_converts_output(const problem *p)
{
    return p->out.scalar != precision_scalar(p->precision);
}

/* Whether it keeps only bins 0 to n/2. */
static inline bool axis_is_halved(const problem_axis *axis)
{
    return axis->kind == BRIM_R2C || axis->kind == BRIM_C2R;
}

/* Elements along `axis` on the frequency side. */
static inline int64_t problem_bins(const problem *p, int axis)
{
    return axis_is_halved(&p->axes[axis]) ? p->axes[axis].n / 2 + 1 : p->axes[axis].n;
}

/* Elements that the transform takes along `axis`, after padding. */
static inline int64_t problem_in_extent(const problem *p, int axis)
{
    return p->axes[axis].kind == BRIM_C2R ? problem_bins(p, axis) : p->axes[axis].n;
}

/* Elements that it gives, before any are dropped. */
static inline int64_t problem_out_extent(const problem *p, int axis)
{
    return p->axes[axis].kind == BRIM_R2C ? problem_bins(p, axis) : p->axes[axis].n;
}

/* Of one batch item's bins, as packed complex numbers. */
static inline size_t problem_item_bytes(const problem *p)
{
    size_t bytes = 2 * precision_bytes(p->precision);

    for (int axis = 0; axis < p->rank; axis++)
        bytes *= (size_t)problem_bins(p, axis);
    return bytes;
}

/* Of one batch item of an array, if that is packed. */
static inline size_t array_item_bytes(const problem *p, const problem_array *array)
{
    size_t bytes = scalar_bytes(array->scalar) * (array->form == ELEMENT_REAL ? 1 : 2);

    for (int axis = 0; axis < p->rank; axis++)
        bytes *= (size_t)array->length[axis];
    return bytes;
}

/* Gives an array the strides of packed items in the problem's batch, for its own form and lengths. */
static inline void pack_strides(const problem *p, problem_array *array)
{
    int64_t scalars = array_scalars(array);

    for (int a = p->rank - 1; a >= 0; scalars *= array->length[a--])
        array->stride[a] = array->length[a] > 1 ? scalars : 0;
    for (int d = p->batch_rank - 1; d >= 0; scalars *= p->batch[d--])
        array->batch_stride[d] = p->batch[d] > 1 ? scalars : 0;
}

static inline int64_t problem_items(const problem *p)
{
    int64_t items = 1;

    for (int i = 0; i < p->batch_rank; i++)
        items *= p->batch[i];
    return items;
}

/* A factor of `array`, as an array of the same shape. */
static inline problem_array factor_as_array(const problem *p, const factor_array *factor, const problem_array *array)
{
    problem_array result = {precision_scalar(p->precision),
                            .form = factor->complex ? ELEMENT_INTERLEAVED : ELEMENT_REAL};

    for (int i = 0; i < BRIM_MAX_RANK; i++) {
        result.length[i] = array->length[i];
        result.stride[i] = factor->stride[i];
        result.batch_stride[i] = factor->batch_stride[i];
    }
    return result;
}

/* `centered` is that of the problem's load steps or store steps. */
static inline bool problem_centers(const problem *p, const bool *centered)
{
    bool any = false;

    for (int axis = 0; axis < p->rank; axis++)
        any |= centered[axis];
    return any;
}

static inline bool problem_has_modes(const problem *p)
{
    bool any = false;

    for (int axis = 0; axis < p->rank; axis++)
        any |= p->load.modes[axis] || p->store.modes[axis];
    return any;
}

static inline void problem_copy_axis(const problem *from, int i, problem *to, int j)
{
    to->axes[j] = from->axes[i];
    to->in.length[j] = from->in.length[i];
    to->in.stride[j] = from->in.stride[i];
    to->load.window[j] = from->load.window[i];
    to->load.centered[j] = from->load.centered[i];
    to->load.modes[j] = from->load.modes[i];
    to->store.modes[j] = from->store.modes[i];
    to->store.centered[j] = from->store.centered[i];
    to->out.length[j] = from->out.length[i];
    to->out.stride[j] = from->out.stride[i];
    for (int f = 0; f < MAX_STEP_FACTORS; f++) {
        to->load.before.factor[f].stride[j] = from->load.before.factor[f].stride[i];
        to->store.after.factor[f].stride[j] = from->store.after.factor[f].stride[i];
    }
}

static inline iodim problem_batch(const problem *p, int i)
{
    iodim d = {.count = p->batch[i], .in_stride = p->in.batch_stride[i], .out_stride = p->out.batch_stride[i]};

    for (int f = 0; f < MAX_STEP_FACTORS; f++) {
        d.before_stride[f] = p->load.before.factor[f].batch_stride[i];
        d.after_stride[f] = p->store.after.factor[f].batch_stride[i];
    }
    return d;
}

/* An axis as a batch dimension of `count` items. */
static inline iodim problem_axis_as_batch(const problem *p, int axis, int64_t count)
{
    iodim d = {.count = count, .in_stride = p->in.stride[axis], .out_stride = p->out.stride[axis]};

    for (int f = 0; f < MAX_STEP_FACTORS; f++) {
        d.before_stride[f] = p->load.before.factor[f].stride[axis];
        d.after_stride[f] = p->store.after.factor[f].stride[axis];
    }
    return d;
}

static inline void problem_set_batch(problem *p, const iodim *batch, int rank)
{
    p->batch_rank = rank;
    for (int i = 0; i < rank; i++) {
        p->batch[i] = batch[i].count;
        p->in.batch_stride[i] = batch[i].in_stride;
        p->out.batch_stride[i] = batch[i].out_stride;
        for (int f = 0; f < MAX_STEP_FACTORS; f++) {
            p->load.before.factor[f].batch_stride[i] = batch[i].before_stride[f];
            p->store.after.factor[f].batch_stride[i] = batch[i].after_stride[f];
        }
    }
}

#endif
