#include "cpu/plan/step_factors.h"

#include "core/status.h"
#include "cpu/plan/centering.h"
#include "cpu/plan/index_map.h"

#include <string.h>

typedef struct factor_writer {
    table_store *store;
    const problem *problem;
    side side;
    const int64_t *length; /* of that side's array */
    int real_bytes;
    factor_set *set;
} factor_writer;

const factor_list *given_factors(const problem *p, side s)
{
    return s == FROM ? &p->load.before : &p->store.after;
}

static bool has_window(const problem *p, side s, int axis)
{
    return s == FROM && p->load.window[axis];
}

static bool has_phases(const problem *p, side s, int axis)
{
    return centers_by_phases(p, s == FROM ? TO : FROM, axis);
}

/* In scalars. */
static int64_t stride_along(const problem *p, const factor_array *f, int d)
{
    return d < p->rank ? f->stride[d] : f->batch_stride[d - p->rank];
}

int count_factors(const problem *p, side s)
{
    int count = given_factors(p, s)->count;

    for (int a = 0; a < p->rank; a++)
        count += has_window(p, s, a) + has_phases(p, s, a);
    return count;
}

uint32_t weighted_axes(const problem *p, side s)
{
    uint32_t axes = 0;

    for (int a = 0; a < p->rank; a++)
        axes |= (uint32_t)(has_window(p, s, a) || has_phases(p, s, a)) << a;
    return axes;
}

uint32_t factor_dimensions(const problem *p, side s)
{
    const factor_list *list = given_factors(p, s);
    uint32_t dimensions = weighted_axes(p, s);

    for (int f = 0; f < list->count; f++)
        for (int d = 0; d < p->rank + p->batch_rank; d++)
            dimensions |= (uint32_t)(stride_along(p, &list->factor[f], d) != 0) << d;
    return dimensions;
}

/* Adds a factor with a number for each of the array's elements along an axis, and returns those to be filled in. */
static char *add_vector(const factor_writer *w, int axis, bool complex)
{
    const ptrdiff_t bytes = (ptrdiff_t)w->real_bytes * (complex ? 2 : 1);
    char *table = table_new(w->store, w->length[axis], bytes);
    step_factor *f = &w->set->factor[w->set->count++];

    *f = (step_factor){table, .complex = complex};
    f->stride[axis] = bytes;
    return table;
}

static brim_status add_window(const factor_writer *w, int axis)
{
    char *table = add_vector(w, axis, false);

    for (int64_t j = 0; table && j < w->length[axis]; j++)
        put_real(w->real_bytes, table, j, w->problem->load.window[axis][j]);
    return table ? BRIM_OK : BRIM_ERROR_MEMORY;
}

/* Shifting the other side by n/2 multiplies index k by the root to the power -k * (n/2). If this side is centred too,
 * but without moving, one of the two must count k from the middle. */
static brim_status add_phases(const factor_writer *w, int axis, bool from_middle)
{
    const problem *p = w->problem;
    const int64_t n = p->axes[axis].n;
    const index_map map = map_axis(p, w->side, axis);
    char *table = add_vector(w, axis, n % 2 != 0);
    int64_t exponent = from_middle ? multiply_mod(n - n / 2, n / 2, n) : 0;

    for (int64_t k = 0; table && k < n; k++, exponent = (exponent + n / 2) % n) {
        const segment *found = segment_at(&map, k);

        if (found->kind != SEGMENT_ABSENT && n % 2 != 0)
            put_complex(w->real_bytes, table, k + found->offset, root_of_unity(-p->sign * exponent, n));
        else if (found->kind != SEGMENT_ABSENT)
            put_real(w->real_bytes, table, k + found->offset, exponent ? -1 : 1);
    }
    return table ? BRIM_OK : BRIM_ERROR_MEMORY;
}

step_factor given_factor(const problem *p, side s, int slot)
{
    const factor_array *given = &given_factors(p, s)->factor[slot];
    step_factor f = {given->table, slot, .complex = given->complex};

    for (int d = 0; d < p->rank + p->batch_rank; d++)
        f.stride[d] = stride_along(p, given, d) * (ptrdiff_t)precision_bytes(p->precision);
    return f;
}

static brim_status add_given(const factor_writer *w, int slot)
{
    const problem *p = w->problem;
    step_factor *f = &w->set->factor[w->set->count++];

    *f = given_factor(p, w->side, slot);
    if (!f->table)
        return BRIM_OK;

    ptrdiff_t bytes = (ptrdiff_t)w->real_bytes * (f->complex ? 2 : 1);

    for (int d = 0; d < p->rank + p->batch_rank; d++)
        bytes += f->stride[d] * ((d < p->rank ? w->length[d] : p->batch[d - p->rank]) - 1);

    char *copy = table_new(w->store, 1, bytes);

    if (!copy)
        return BRIM_ERROR_MEMORY;
    f->table = memcpy(copy, f->table, (size_t)bytes);
    return BRIM_OK;
}

brim_status list_step_factors(table_store *store, const problem *p, side s, uint32_t twiddled, factor_set *set)
{
    const bool paired = is_real_side(p, s) && p->axes[p->rank - 1].n % 2 == 0;
    const int count = count_factors(p, s);
    const factor_writer w = {store, p, s, s == FROM ? p->in.length : p->out.length, (int)precision_bytes(p->precision),
                             set};

    *set = (factor_set){.paired_axis = paired ? p->rank - 1 : NO_AXIS};
    if (count == 0)
        return BRIM_OK;
    set->factor = table_new(store, count, sizeof *set->factor);
    if (!set->factor)
        return BRIM_ERROR_MEMORY;
    for (int a = 0; a < p->rank; a++) {
        if (has_window(p, s, a))
            TRY(add_window(&w, a));
        if (has_phases(p, s, a))
            TRY(add_phases(&w, a, twiddled >> a & 1 || (s == TO && centers_by_phases(p, TO, a))));
    }
    for (int slot = 0; slot < given_factors(p, s)->count; slot++)
        TRY(add_given(&w, slot));
    return BRIM_OK;
}
