#include "cpu/matrix_choice.h"

#include "core/integers.h"
#include "cpu/plan/r2r_kinds.h"
#include "cpu/plan/radices.h"
#include "cpu/plan/shape.h"
#include "cpu/plan/steps.h"
#include "cpu/r2r_weights.h"
#include "cpu/tiny.h"

#include <math.h>

/* In nanoseconds, fitted to the times of 1,750 shapes on a Zen 5. First the products', */
#define COLUMN_COST 0.88
#define SUM_COST 0.13
#define HELD_TERM_COST 0.143
#define TERM_COST 0.2
/* and then the passes'. */
#define NEST_COST 20.0
#define TILE_COST 46.0
#define WHOLE_REAL_COST 0.09 /* to transpose it, in a run of whole pairs of vectors */
#define RAGGED_REAL_COST 0.155
#define POINT_COST 2.45 /* for each vector of lines */
#define PRIME_POINT_COST 11.4
#define LINE_COST 9.0 /* where vectors lie within a line, which needs an even length */
#define LINE_REAL_COST 0.25

static int64_t width_of(const problem *p, const isa *set)
{
    return 2 * (int64_t)set->kernels[p->precision]->lanes;
}

static const matrix_kernels *kernels_of(const problem *p, const isa *set)
{
    return set->tiny[p->precision]->matrices;
}

/* Where there is a choice, the baseline has no fused products. */
static bool prefers_narrower(const problem *p, const isa *set, int64_t row)
{
    const isa *narrower = isa_narrower(set);

    return narrower &&
           (row < kernels_of(p, set)->shortest_row || (narrower != isa_baseline() && row <= width_of(p, narrower)));
}

matrix_shape matrix_shape_of(const problem *p, const isa *set)
{
    const int64_t row = p->axes[p->rank - 1].n;

    while (prefers_narrower(p, set, row))
        set = isa_narrower(set);

    matrix_shape s = {kernels_of(p, set), width_of(p, set), row, divide_up(row, width_of(p, set)), p->batch[0]};

    for (int a = 0; a < p->rank - 1; a++)
        s.rows *= p->axes[a].n;
    return s;
}

int64_t column_count(const problem *p, const matrix_shape *s, int axis)
{
    return s->row_vectors * (axis == p->rank - 1 ? 1 : s->rows / p->axes[axis].n);
}

direct_kernel *square_kernel(const problem *p, const matrix_shape *s)
{
    return p->rank == 2 && p->axes[0].n == s->row && s->row <= LARGEST_SQUARE ? s->kernels->squares[s->row] : NULL;
}

static bool has_matrices(const problem *p)
{
    bool all = problem_kind(p) == BRIM_R2R && p->rank <= MOST_MATRIX_AXES;

    for (int a = 0; a < p->rank; a++)
        all &= p->axes[a].n >= 2 && p->axes[a].n <= LONGEST_R2R_MATRIX;
    return all;
}

static bool is_packed_batch(const problem *p, const problem_array *array)
{
    return p->batch_rank == 1 && has_packed_strides(p, array, array->stride, 1) &&
           (p->batch[0] == 1 || array->batch_stride[0] == array->length[0] * array->stride[0]);
}

static double cost_of_products(const problem *p, const isa *widest)
{
    const matrix_shape s = matrix_shape_of(p, widest);
    double cost = 0;

    if (square_kernel(p, &s))
        return HELD_TERM_COST * (double)(2 * s.rows * s.row);
    for (int a = 0; a < p->rank; a++) {
        const int64_t n = p->axes[a].n;
        const double term = n <= LONGEST_HELD_COLUMN ? HELD_TERM_COST : TERM_COST;

        cost += (double)(s.rows * s.row_vectors) * (SUM_COST + term * (double)n) +
                COLUMN_COST * (double)column_count(p, &s, a);
    }
    return cost;
}

/* A rough guess, since drafting them would take several times as long as making the matrices. */
static double cost_of_passes(const problem *p, const isa *widest)
{
    const int last = p->rank - 1;
    const int64_t reals = p->batch[0] * p->axes[0].n * p->in.stride[0];
    const int64_t blocks = p->rank > 2 ? p->axes[0].n : p->batch[0];
    const bool has_blocks = p->rank > 1 && takes_whole_blocks(p->axes[last - 1].n, p->axes[last].n, blocks);
    const int64_t run = p->axes[last].n * (has_blocks ? p->axes[last - 1].n : 1);
    double cost = NEST_COST + (double)reals * (run % (2 * width_of(p, widest)) ? RAGGED_REAL_COST : WHOLE_REAL_COST);

    for (int a = 0; a <= last; a++) {
        const bool is_of_block = has_blocks && a >= last - 1;
        const int64_t points = r2r_complex_length(&p->axes[a]);
        const int64_t lines = reals / p->axes[a].n;
        const int64_t lanes = is_of_block ? blocks : a == last ? lines : p->in.stride[a];
        const int64_t vectors = lines / lanes * divide_up(lanes, width_of(p, widest));
        const int64_t tiles = !is_of_block ? lines / lanes : a == last ? reals / run / lanes : 0;
        const double point = largest_prime_factor(points) > LARGEST_CODELET_PRIME ? PRIME_POINT_COST : POINT_COST;

        cost += TILE_COST * (double)tiles + point * (double)(vectors * points);
    }
    if (p->rank == 1 && 2 * r2r_complex_length(p->axes) == run && largest_prime_factor(run) <= LARGEST_CODELET_PRIME)
        return fmin(cost, TILE_COST + LINE_COST * (double)p->batch[0] + LINE_REAL_COST * (double)reals);
    return cost;
}

bool matrices_outrun_passes(const problem *p, const isa *widest)
{
    if (!has_matrices(p) || !only_scales(p) || !is_packed_batch(p, &p->in) || !is_packed_batch(p, &p->out))
        return false;
    return cost_of_products(p, widest) < cost_of_passes(p, widest);
}

bool matrices_suit(const problem *p, const isa *widest)
{
    if (!matrices_outrun_passes(p, widest))
        return false;

    const matrix_shape s = matrix_shape_of(p, widest);
    const int64_t row_reals = p->rank > 1 && !square_kernel(p, &s) ? s.row_vectors * s.width : s.row;

    return s.rows * row_reals <= MATRIX_STACK_BYTES / (int64_t)precision_bytes(p->precision);
}
