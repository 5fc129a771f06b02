#include "cpu/matrices.h"

#include "core/integers.h"
#include "core/memory.h"
#include "core/roots.h"
#include "cpu/matrix_choice.h"
#include "cpu/plan/tables.h"
#include "cpu/r2r_weights.h"

#include <stdalign.h>
#include <string.h>

/* The last axis comes first. Each product leaves its vectors on the stack, where the next one's columns are packed. */
typedef struct matrices {
    matrix_product product[MOST_MATRIX_AXES];
    direct_kernel *kernel[MOST_MATRIX_AXES];
    int count;
    int64_t batch;
} matrices;

/* Of a row, in that part of one of its vectors. */
static int64_t real_in_part(const matrix_shape *s, int64_t vector, int64_t part)
{
    const int64_t piece = s->row >= s->width ? s->width : 2 * s->row >= s->width ? s->width / 2 : s->width / 4;

    return vector_start(vector + part / piece, s->row, (int)piece) + part % piece;
}

static void fill_matrix(const problem *p, const matrix_shape *s, int axis, char *matrix)
{
    const int real_bytes = (int)precision_bytes(p->precision);
    const int n = (int)p->axes[axis].n;
    r2r_weights weights;
    int64_t at = 0;

    start_r2r_weights(&weights, &p->axes[axis]);
    for (int k = 0; axis < p->rank - 1 && k < n; k++)
        for (int j = 0; j < n; j++)
            put_real(real_bytes, matrix, at++, r2r_weight(&weights, j, k));
    for (int v = 0; axis == p->rank - 1 && v < s->row_vectors; v++)
        for (int j = 0; j < n; j++)
            for (int part = 0; part < s->width; part++)
                put_real(real_bytes, matrix, at++,
                         r2r_weight(&weights, j, (int)real_in_part(s, v, part)) * p->store.scale);
}

static int64_t matrix_bytes(const problem *p, const matrix_shape *s, int axis)
{
    const int64_t n = p->axes[axis].n;
    const int64_t reals = n * (axis == p->rank - 1 ? s->row_vectors * s->width : n);

    return round_up(reals * (int64_t)precision_bytes(p->precision), HOST_ALIGNMENT);
}

/* Where a product stores that vector of that row of the array, in bytes. On the stack, the rows' first vectors come
 * before their second ones, and the next product's axis is innermost. */
static int64_t place_after(const problem *p, const matrix_shape *s, int axis, int64_t row, int64_t vector)
{
    const int64_t real_bytes = (int64_t)precision_bytes(p->precision);

    if (axis == 0)
        return (row * s->row + vector_start(vector, s->row, (int)s->width)) * real_bytes;

    const int64_t inner = axis == p->rank - 1 ? 1 : p->axes[axis].n;
    const int64_t next = p->axes[axis - 1].n;
    const int64_t within = row % (inner * next);

    return (vector * s->rows + row - within + within % inner * next + within / inner) * s->width * real_bytes;
}

/* Columns are listed an item after another. */
static product_column *list_columns(const problem *p, const matrix_shape *s, int axis, int64_t row_step,
                                    product_column *column)
{
    const int64_t n = p->axes[axis].n;
    const int64_t vector_bytes = s->width * (int64_t)precision_bytes(p->precision);
    const bool is_along_rows = axis == p->rank - 1;

    for (int64_t line = 0; line < column_count(p, s, axis) / s->row_vectors; line++) {
        const int64_t row = line / row_step * row_step * n + line % row_step;

        for (int64_t v = 0; v < s->row_vectors; v++)
            *column++ =
                (product_column){(int32_t)(is_along_rows ? v * n * vector_bytes : place_after(p, s, axis + 1, row, v)),
                                 (int32_t)place_after(p, s, axis, row, v)};
    }
    return column;
}

static inline brim_status run_products(const device_plan *plan, const void *in, void *out, int count)
{
    const matrices *m = (const matrices *)plan;
    alignas(CACHE_LINE_BYTES) char between[2][MATRIX_STACK_BYTES];

    for (int i = 0; i < count - 1; in = between[i++])
        m->kernel[i](&m->product[i].base, in, between[i]);
    return m->kernel[count - 1](&m->product[count - 1].base, in, out);
}

static brim_status run_images(const device_plan *plan, const void *in, void *out)
{
    return run_products(plan, in, out, 2);
}

static brim_status run_volumes(const device_plan *plan, const void *in, void *out)
{
    return run_products(plan, in, out, 3);
}

/* For rows of several vectors in place, since each of those needs the whole row. */
static brim_status run_on_copy(const device_plan *plan, const void *in, void *out)
{
    const matrices *m = (const matrices *)plan;
    alignas(CACHE_LINE_BYTES) char copy[MATRIX_STACK_BYTES];

    return m->kernel[0](plan, memcpy(copy, in, (size_t)(m->product->rows * m->product->row_bytes)), out);
}

void matrices_execute(const device_plan *plan, const device_call *call)
{
    const matrices *whole = (const matrices *)plan;

    if (call->batch == whole->batch) {
        plan->direct(plan, call->in[0], call->out[0]);
        return;
    }

    matrices m = *whole;

    m.product->rows = m.product->rows / m.batch * call->batch;
    for (matrix_product *p = m.product + 1; p < m.product + m.count; p++)
        p->columns_end = p->columns + (p->columns_end - p->columns) / m.batch * call->batch;
    plan->direct(&m.product->base, call->in[0], call->out[0]);
}

/* Its tables start at `at`. Returns their end. */
static char *add_product(matrices *m, const problem *p, const matrix_shape *s, int axis, char *at)
{
    const int64_t n = p->axes[axis].n;
    const bool is_along_rows = axis == p->rank - 1;
    const int64_t row_step = axis < p->rank - 2 ? p->axes[axis + 1].n : 1;
    product_column *columns = (product_column *)(at + matrix_bytes(p, s, axis));
    const matrix_kernels *kernels = s->kernels;

    fill_matrix(p, s, axis, at);
    m->kernel[m->count] = n <= LONGEST_HELD_COLUMN ? kernels->held[n] : kernels->longer;
    m->product[m->count++] =
        (matrix_product){.is_along_rows = is_along_rows,
                         .n = n,
                         .rows = is_along_rows ? s->rows : n,
                         .matrix = at,
                         .columns = columns,
                         .columns_end = list_columns(p, s, axis, row_step, columns),
                         .out_pitch = place_after(p, s, axis, row_step, 0),
                         .row_bytes = (axis == 0 ? s->row : s->width) * (int64_t)precision_bytes(p->precision)};
    return (char *)columns + round_up(column_count(p, s, axis) * (int64_t)sizeof *columns, HOST_ALIGNMENT);
}

static direct_kernel *whole_call(const problem *p, const matrix_shape *s, const matrices *m)
{
    if (p->rank == 1)
        return s->row_vectors > 1 && problem_in_place(p) ? run_on_copy : m->kernel[0];
    return square_kernel(p, s) ? square_kernel(p, s) : p->rank == 2 ? run_images : run_volumes;
}

brim_status matrices_create(const problem *p, const isa *widest, device_plan **plan)
{
    const matrix_shape s = matrix_shape_of(p, widest);
    const int64_t head = round_up(sizeof(matrices), HOST_ALIGNMENT);
    int64_t bytes = head;

    for (int a = 0; a < p->rank; a++)
        bytes +=
            matrix_bytes(p, &s, a) + round_up(column_count(p, &s, a) * (int64_t)sizeof(product_column), HOST_ALIGNMENT);

    matrices *made = host_aligned((size_t)bytes, 1);

    if (!made)
        return BRIM_ERROR_MEMORY;
    *made = (matrices){.batch = p->batch[0]};

    char *tables = (char *)made + head;

    for (int a = p->rank - 1; a >= 0; a--)
        tables = add_product(made, p, &s, a, tables);
    *plan = &made->product->base;
    (*plan)->memory_bytes = allocated_bytes(made);
    (*plan)->direct = whole_call(p, &s, made);
    return BRIM_OK;
}

void matrices_describe(const device_plan *plan, text *description)
{
    const matrices *m = (const matrices *)plan;

    for (const matrix_product *p = m->product; p < m->product + m->count; p++)
        text_append(description, "lines of %td reals, times a matrix\n", p->n);
}
