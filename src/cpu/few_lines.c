#include "cpu/few_lines.h"

#include "core/integers.h"
#include "core/memory.h"
#include "cpu/plan/tables.h"
#include "cpu/tiny.h"

#include <stdalign.h>

enum { MOST_AXES = 4, BETWEEN_BYTES = 8 << 10 };

/* In points of a pair of lines, fitted to the times of 1,800 shapes on a Zen 5. */
#define CALL_COST 1.44
#define PASS_COST 5.0
#define NEST_COST 8.7
#define ROWS_POINT_COST 0.34 /* for each point of the rows that a pass takes at once, */
#define ROW_POINT_COST 0.14  /* and of each of those rows */
#define ADJACENT_SHARE 0.7   /* of those, where the whole call is the quicker loop for adjacent rows, */
#define ADJACENT_SAVING 7.0  /* which also starts sooner */

/* The lines along one axis. Each call of the kernel takes `lines.count` of them. */
typedef struct axis_sweep {
    tiny_lines lines;
    direct_kernel *kernel;
    ptrdiff_t calls;
    ptrdiff_t in_pitch; /* from one call to the next */
    ptrdiff_t out_pitch;
} axis_sweep;

/* It starts with the device_plan of its first sweep. Between two sweeps the bins lie packed on the stack. */
typedef struct few_lines {
    axis_sweep sweep[MOST_AXES];
    int count;
    int64_t batch;
} few_lines;

/* In bytes, for the batch and then each axis. */
typedef struct strides {
    ptrdiff_t of[1 + MOST_AXES];
} strides;

/* A dimension across the lines. */
typedef struct spread {
    ptrdiff_t count;
    ptrdiff_t in_stride;
    ptrdiff_t out_stride;
} spread;

static strides strides_in(const problem *p, const problem_array *array)
{
    const ptrdiff_t real_bytes = (ptrdiff_t)precision_bytes(p->precision);
    strides s = {{array->batch_stride[0] * real_bytes}};

    for (int a = 0; a < p->rank; a++)
        s.of[1 + a] = array->stride[a] * real_bytes;
    return s;
}

static strides packed_bins(const problem *p)
{
    strides s = {0};

    s.of[p->rank] = 2 * (ptrdiff_t)precision_bytes(p->precision);
    for (int a = p->rank - 1; a >= 0; a--)
        s.of[a] = s.of[1 + a] * problem_bins(p, a);
    return s;
}

static direct_kernel *kernel_along(const problem *p, const isa *set, int axis)
{
    const problem_axis *a = &p->axes[axis];

    for (; set && a->kind < BRIM_R2R && a->n <= LONGEST_PAIRED_LINE; set = isa_narrower(set))
        if (set->tiny[p->precision]->pairs[a->kind][a->n])
            return set->tiny[p->precision]->pairs[a->kind][a->n];
    return NULL;
}

/* Lists the dimensions other than `axis`, outermost first and merged where they can be, and returns their number. */
static int list_across(const problem *p, int axis, const strides *from, const strides *to, spread *across)
{
    int count = 0;

    for (int i = 0; i <= p->rank; i++) {
        const spread d = {i == 0 ? p->batch[0] : problem_bins(p, i - 1), from->of[i], to->of[i]};
        const spread *outer = count > 0 ? &across[count - 1] : NULL;

        if (i == 1 + axis || d.count == 1)
            continue;
        if (outer && outer->in_stride == d.count * d.in_stride && outer->out_stride == d.count * d.out_stride)
            across[count - 1] = (spread){outer->count * d.count, d.in_stride, d.out_stride};
        else
            across[count++] = d;
    }
    return count;
}

static bool lay_out_sweep(const problem *p, int axis, const strides *from, const strides *to, axis_sweep *sweep)
{
    const ptrdiff_t real_bytes = (ptrdiff_t)precision_bytes(p->precision);
    const brim_kind kind = p->axes[axis].kind;
    spread across[MOST_AXES];
    int count = list_across(p, axis, from, to, across);
    const spread paired = count > 0 ? across[--count] : (spread){.count = 1};
    const spread called = count > 0 ? across[--count] : (spread){.count = 1};
    const tiny_lines lines = {{.n = (int)p->axes[axis].n},
                              .count = paired.count,
                              from->of[1 + axis],
                              to->of[1 + axis],
                              paired.in_stride,
                              paired.out_stride};

    *sweep = (axis_sweep){lines, NULL, called.count, called.in_stride, called.out_stride};
    return count == 0 && (kind == BRIM_C2C || (lines.in_stride == real_bytes * (kind == BRIM_R2C ? 1 : 2) &&
                                               lines.out_stride == real_bytes * (kind == BRIM_C2R ? 1 : 2)));
}

static int swept_axis(const problem *p, int turn)
{
    return problem_kind(p) == BRIM_C2R ? turn : p->rank - 1 - turn;
}

/* False if some axis has no kernel that can reach its lines. */
static bool lay_out(const problem *p, const isa *widest, few_lines *f)
{
    const strides in = strides_in(p, &p->in);
    const strides out = strides_in(p, &p->out);
    const strides between = packed_bins(p);

    f->count = p->rank;
    f->batch = p->batch[0];
    for (int i = 0; i < p->rank; i++) {
        const int axis = swept_axis(p, i);
        axis_sweep *sweep = &f->sweep[i];

        if (!lay_out_sweep(p, axis, i == 0 ? &in : &between, i == p->rank - 1 ? &out : &between, sweep))
            return false;
        sweep->lines.line.scale =
            scale_of_lines(precision_bytes(p->precision), p->axes[axis].kind, p->sign, i == 0 ? p->store.scale : 1);
        sweep->kernel = kernel_along(p, widest, axis);
        if (!sweep->kernel)
            return false;
    }
    return true;
}

static double cost_beyond_pass(const problem *p, const axis_sweep *s, brim_kind kind)
{
    enum { ROWS_VECTOR_BYTES = 32 }; /* a pass takes as many lines at once as fill this with a number of each */
    const ptrdiff_t real_bytes = (ptrdiff_t)precision_bytes(p->precision);
    const int64_t rows = ROWS_VECTOR_BYTES / real_bytes / (kind == BRIM_C2C ? 2 : 1);
    const double in_pairs = (double)divide_up(s->lines.count, 2);
    const double in_pass = (double)divide_up(s->lines.count, rows) * (ROWS_POINT_COST + ROW_POINT_COST * (double)rows);
    const bool is_adjacent =
        p->rank == 1 && s->lines.count >= rows &&
        are_adjacent_rows(kind, s->lines.line.n, real_bytes, s->lines.in_pitch, s->lines.out_pitch);
    const double passes = is_adjacent ? ADJACENT_SHARE * in_pass : in_pass;

    return (double)s->calls * (CALL_COST + (in_pairs - passes) * s->lines.line.n) - PASS_COST +
           is_adjacent * ADJACENT_SAVING;
}

/* Anything else would copy both of those arrays a number at a time. */
static bool is_scattered(const problem *p)
{
    enum { LEAST_LANES = 4 };
    const int last = p->rank - 1;
    const bool has_lanes = p->batch[0] >= LEAST_LANES && (p->in.batch_stride[0] == 2 || p->out.batch_stride[0] == 2);

    return problem_kind(p) == BRIM_C2C && p->in.stride[last] != 2 && p->out.stride[last] != 2 && !has_lanes;
}

bool few_lines_outrun_passes(const problem *p, const isa *widest)
{
    few_lines f;
    double cost = 0;

    if (p->rank > MOST_AXES || p->batch_rank > 1 || !only_scales(p) || !lay_out(p, widest, &f))
        return false;
    for (int i = 0; i < p->rank; i++)
        cost += cost_beyond_pass(p, &f.sweep[i], p->axes[swept_axis(p, i)].kind);
    return is_scattered(p) || cost <= NEST_COST;
}

bool few_lines_suit(const problem *p, const isa *widest)
{
    return problem_item_bytes(p) <= BETWEEN_BYTES / (size_t)p->batch[0] && few_lines_outrun_passes(p, widest);
}

static inline void run_sweep(const axis_sweep *sweep, const char *from, char *to)
{
    for (ptrdiff_t i = 0; i < sweep->calls; i++)
        sweep->kernel(&sweep->lines.line.base, from + i * sweep->in_pitch, to + i * sweep->out_pitch);
}

static brim_status run_sweeps(const device_plan *plan, const void *in, void *out)
{
    const few_lines *f = (const few_lines *)plan;
    alignas(CACHE_LINE_BYTES) char between[BETWEEN_BYTES];

    for (int i = 0; i < f->count; i++)
        run_sweep(&f->sweep[i], i == 0 ? in : between, i == f->count - 1 ? out : between);
    return BRIM_OK;
}

static brim_status run_one_image(const device_plan *plan, const void *in, void *out)
{
    const axis_sweep *sweep = ((const few_lines *)plan)->sweep;
    alignas(CACHE_LINE_BYTES) char between[BETWEEN_BYTES];

    sweep[0].kernel(&sweep[0].lines.line.base, in, between);
    return sweep[1].kernel(&sweep[1].lines.line.base, between, out);
}

/* The batch is a factor of each sweep's outermost count. */
void few_lines_execute(const device_plan *plan, const device_call *call)
{
    few_lines f = *(const few_lines *)plan;

    for (axis_sweep *s = f.sweep; s < f.sweep + f.count; s++) {
        ptrdiff_t *count = s->calls > 1 ? &s->calls : &s->lines.count;

        *count = *count / f.batch * call->batch;
    }
    run_sweeps(&f.sweep->lines.line.base, call->in[0], call->out[0]);
}

brim_status few_lines_create(const problem *p, const isa *widest, device_plan **plan)
{
    few_lines *made = host_zeroed(1, sizeof *made);

    if (!made)
        return BRIM_ERROR_MEMORY;
    lay_out(p, widest, made);
    *plan = &made->sweep->lines.line.base;
    (*plan)->memory_bytes = allocated_bytes(made);
    (*plan)->direct = p->rank == 1                       ? made->sweep->kernel
                      : p->rank == 2 && made->batch == 1 ? run_one_image
                                                         : run_sweeps;
    return BRIM_OK;
}

void few_lines_describe(const device_plan *plan, text *description)
{
    const few_lines *f = (const few_lines *)plan;

    for (const axis_sweep *s = f->sweep; s < f->sweep + f->count; s++)
        text_append(description, "%td lines of %d points, two at a time in straight-line code\n",
                    s->calls * s->lines.count, s->lines.line.n);
}
