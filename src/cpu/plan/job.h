/* The transform of one axis: what is asked, and how it is best done. */
#ifndef BRIM_CPU_PLAN_JOB_H
#define BRIM_CPU_PLAN_JOB_H

#include "core/workspace.h"
#include "cpu/plan/factorization.h"
#include "cpu/plan/r2r_kinds.h"

/* One side of a line. */
typedef struct view {
    buffer buffer;
    ptrdiff_t offset;
    ptrdiff_t stride;
    int64_t index_stride;
    bool packed;         /* each number's imaginary part follows its real one */
    bool has_split_rows; /* or each part has adjacent reals, which are converted where steps would be */
    bool padded;
    bool of_reals; /* a pass of steps takes them singly, since they do not come in pairs */
    bool steps;
    bool needs_index;   /* they differ from one number to the next */
    register_step step; /* what they come to */
    double absent;      /* as in an endpoint */
    symmetry symmetry;
    ptrdiff_t unit; /* the stride that adjacent numbers would have */
} view;

typedef struct axis_job {
    brim_kind kind;
    int axis;
    int64_t n;
    int sign;
    view view[SIDE_COUNT];
    bool in_place;
    bool from_is_spare;        /* the source may be overwritten */
    bool to_is_spare;          /* so may the destination, before its store steps are done */
    bool only_multiplies_bins; /* as plan/steps.h says of a real axis */
    bool centers[SIDE_COUNT];  /* its twiddles are to centre that side, if they can */
    bool multiplies;           /* its last butterflies are to apply a spectrum */
    bool low_memory;           /* workspace matters more than time */
    bool small_tiles;          /* so much that even scratch does */
    bool merges_batch;         /* its loop joins the one inside it, where they run on from one another */
    bool runs_once;            /* so rough prices will do */
    int64_t reach;             /* bytes touched since these numbers last were */
    uint32_t indexed;          /* a bit for each dimension along which its steps change */
    int64_t folded;            /* if not 0, the store steps add two bins that are this far apart */
    int64_t period; /* if not 0, the axis is the first factor of a length this long, and ends with its twiddles */

    int64_t woven; /* as in an endpoint: the destination if it ends with twiddles, and otherwise the source */

    /* R2R: the axis; and if its lines are those of small blocks, their other axis, which is transformed too. */
    const problem_axis *r2r[MAX_TILE_AXES];
    loop layers;

    /* Everything else that the data varies over, outermost first. */
    loop around[MAX_LOOPS];
    int around_count;
    int fixed;  /* this many stay outermost, because other axes share them */
    int joined; /* with the axis before */
} axis_job;

typedef enum vectorization {
    ACROSS_LINES,      /* each lane has a line of its own */
    WITHIN_LINE,       /* the lanes share one line */
    WITHIN_CONVOLUTION /* likewise, as a convolution */
} vectorization;

typedef struct axis_method {
    vectorization vectorization;
    const kernel_set *kernels;
    int lane_loop;           /* ACROSS_LINES: which of `around` gives the lanes; -1 for a single lane */
    tile_kernel *row_kernel; /* and if not NULL, this does the whole of each line */
    int64_t padded;
    bool keeps_all_bins; /* an odd real line is copied into a complex one, and its result out of that */
    factorization factors;
    double cost; /* cycles for each number */
} axis_method;

axis_method choose_method(const axis_job *job, const isa *widest, brim_precision precision);

/* A real line of even length is transformed as a complex one of half that. */
static inline bool is_even_real(const axis_job *job)
{
    return (job->kind == BRIM_R2C || job->kind == BRIM_C2R) && job->n % 2 == 0;
}

/* The numbers do not come from a core's own cache, which holds those of the other side too. */
static inline bool is_far(const axis_job *job, const kernel_set *kernels)
{
    return job->reach > costs_of(kernels)->near_array_bytes;
}

static inline bool is_odd_real(const axis_job *job)
{
    return (job->kind == BRIM_R2C || job->kind == BRIM_C2R) && job->n % 2 != 0;
}

/* A half-complex line takes no more room between its passes than before them, and none if its destination is free. */
static inline bool is_halfcomplex(const axis_job *job, const axis_method *method)
{
    return job->low_memory && is_odd_real(job) && method->vectorization == WITHIN_LINE;
}

static inline int64_t complex_length(const axis_job *job)
{
    if (job->kind == BRIM_R2R)
        return r2r_complex_length(job->r2r[0]);
    return is_even_real(job) ? job->n / 2 : job->n;
}

static inline bool has_reals(const axis_job *job, side s)
{
    return job->kind == BRIM_R2R || job->kind == (s == FROM ? BRIM_R2C : BRIM_C2R);
}

/* The job's view of an even real line has a pair of reals for each number. */
static inline int numbers_per_view(const axis_job *job, side s)
{
    return has_reals(job, s) && is_even_real(job) ? 2 : 1;
}

/* As the array has them. */
static inline int64_t line_numbers(const axis_job *job, side s)
{
    return has_reals(job, s) || job->kind == BRIM_C2C ? job->n : job->n / 2 + 1;
}

/* As that side's view counts them. */
static inline int64_t viewed_numbers(const axis_job *job, side s)
{
    return line_numbers(job, s) / numbers_per_view(job, s);
}

/* How many numbers a line has, and how many of those fit a vector, as its views count them. */
static inline int64_t viewed_length(const axis_job *job)
{
    return job->kind == BRIM_R2R ? job->n : complex_length(job);
}

static inline int viewed_lanes(const axis_job *job, const kernel_set *kernels)
{
    return kernels->lanes * (job->kind == BRIM_R2R ? 2 : 1);
}

/* Whether to stage a tile lane after lane, rather than element after element: where the lanes lie closer, or where
 * the elements are too few to repay starting a row, unless the rows run on from one another and can be transposed
 * a vector at a time. */
static inline bool stages_by_lanes(int64_t elements, const loop *lanes, ptrdiff_t lane_stride, ptrdiff_t stride)
{
    enum { SHORT_ROW = 16 };
    const bool one_row = 2 * elements >= SHORT_ROW && lane_stride == elements * stride;

    return abs64(lane_stride) <= abs64(stride) || (elements < SHORT_ROW && !one_row && lanes->count > elements);
}

/* Whether staging differs from one number to the next. */
static inline bool is_indexed(const view *v)
{
    return v->needs_index || (v->symmetry != SYMMETRY_NONE && v->symmetry != SYMMETRY_REAL);
}

/* Whether the last pass of a transform with those factors has both of the bins that are added in one tile. */
static inline bool folds_in_tile(const axis_job *job, const factorization *f)
{
    return job->folded == 0 || job->folded % (job->n / f->length[f->count - 1]) == 0;
}

/* Kernels can use it as it lies, wherever the strides suit them. */
static inline bool is_plain(const view *v)
{
    return v->packed && !v->steps && v->symmetry == SYMMETRY_NONE;
}

/* It is packed, and differs from a complex line by its symmetry at most. */
static inline bool is_bare(const view *v)
{
    return v->packed && !v->steps && v->stride == v->unit;
}

static inline bool is_converted(const view *v)
{
    return v->steps || v->has_split_rows;
}

/* It is bare, or converting it makes a copy that is. */
static inline bool has_rows(const view *v)
{
    return is_converted(v) ? v->stride == v->unit : is_bare(v);
}

/* Whether there is a kernel between that side of an odd real transform and a complex line. */
static inline bool has_odd_line(const axis_job *job, const kernel_set *kernels, side s)
{
    return is_odd_real(job) && has_rows(&job->view[s]) && job->n > 4 * (int64_t)kernels->lanes;
}

/* Whether a tile of whole lines has kernels for that side of an odd real transform. */
static inline bool has_odd_rows(const axis_job *job, const axis_method *m, side s)
{
    const view *v = &job->view[s];

    return m->vectorization == ACROSS_LINES && m->factors.count == 1 && v->symmetry != SYMMETRY_NONE && has_rows(v) &&
           job->n > 2 * (int64_t)m->kernels->chunk_lanes;
}

static inline view without_steps(view v)
{
    v.steps = v.needs_index = false;
    v.step = STEP_NONE;
    return v;
}

static inline bool is_contiguous(const view *v)
{
    return is_plain(v) && v->stride == v->unit;
}

/* What a kernel could do of the steps, as it goes along the line. */
static inline register_step step_along(const view *v)
{
    return v->stride == v->unit && (v->packed || v->step == STEP_POWER) ? v->step : STEP_NONE;
}

/* A short line's steps are a pass of their own, which takes several lines at a time and leaves the butterflies plain,
 * and so is gathering it. So are the store steps of any line that stays near, since its last tiles may have runs too
 * short for their kernels. */
static inline bool has_pass_for_steps(const axis_job *job, const view *v, side s, const kernel_set *kernels)
{
    const costs *k = costs_of(kernels);
    const bool copies = v->stride == v->unit ? is_converted(v) : s == FROM;
    const int64_t most_bytes = s == TO           ? k->near_line_bytes
                               : is_converted(v) ? k->loaded_line_bytes
                                                 : k->line_group_bytes;
    const int64_t bytes = complex_length(job) * complex_bytes(kernels);
    /* Such a split line would leave the first cache level for its copy, and is long enough for tiles. */
    const bool crowds = v->has_split_rows && !v->steps && bytes > FIRST_CACHE_BYTES / 4 && bytes <= FIRST_CACHE_BYTES;

    return copies && !crowds && !job->low_memory && job->kind != BRIM_R2R && !is_odd_real(job) && bytes <= most_bytes;
}

#endif
