#include "api/factors.h"

#include "api/arguments.h"
#include "core/footprint.h"
#include "core/integers.h"

#include <inttypes.h>
#include <stdio.h>

/* The array that a list of factors multiplies. */
typedef struct multiplied {
    const char *name;
    bool complex;
    int batch_rank;
    int rank; /* with the batch */
    int64_t shape[MAX_DIMENSIONS];
} multiplied;

static multiplied multiplied_of(const char *name, bool complex, const problem *p, const problem_array *array,
                                const brim_layout *layout)
{
    multiplied m = {name, complex, layout->batch_rank, .rank = layout->batch_rank + p->rank};

    memcpy(m.shape, layout->batch, (size_t)m.batch_rank * sizeof m.shape[0]);
    memcpy(m.shape + m.batch_rank, array->length, (size_t)p->rank * sizeof m.shape[0]);
    return m;
}

static brim_status check_shape(const char *name, const brim_factor *factor, const multiplied *m)
{
    bool fits = true;

    for (int i = 0, d = m->rank - factor->rank; i < factor->rank; i++, d++)
        fits &= factor->shape[i] == 1 || (d >= 0 && factor->shape[i] == m->shape[d]);
    if (fits)
        return BRIM_OK;
    status_set_message("%s has the shape", name);
    append_shape(factor->shape, factor->rank);
    status_set_message("%s, which does not broadcast to the %s's", brim_last_error(), m->name);
    append_shape(m->shape, m->rank);
    return BRIM_ERROR_ARGUMENT;
}

static brim_status place_strides(const char *name, const brim_factor *factor, const multiplied *m, factor_array *placed)
{
    int64_t packed = 1;
    int64_t distance = 0; /* elements between its two ends */

    for (int i = factor->rank - 1, d = m->rank - 1; i >= 0 && d >= 0; packed *= factor->shape[i--], d--) {
        if (factor->shape[i] < 2)
            continue;

        const int64_t stride = factor->stride ? factor->stride[i] : packed;
        const int64_t most = (BRIM_MAX_ELEMENTS - distance) / (factor->shape[i] - 1);

        if (stride > most || stride < -most)
            return FAIL(BRIM_ERROR_LIMIT, "%s.stride[%d] is %" PRId64 ", which takes it beyond BRIM_MAX_ELEMENTS", name,
                        i, stride);
        distance += (factor->shape[i] - 1) * abs64(stride);
        *(d < m->batch_rank ? &placed->batch_stride[d] : &placed->stride[d - m->batch_rank]) =
            stride * (placed->complex ? 2 : 1);
    }
    return BRIM_OK;
}

/* A loop over the batch could not move through a table that a leaf holds. */
static brim_status check_values(const char *name, const brim_factor *factor, const factor_list *list)
{
    const factor_array *placed = &list->factor[list->count - 1];

    if (!factor->values && list->count > 1 && placed[-1].table)
        return FAIL(BRIM_ERROR_ARGUMENT, "%s.values is NULL, but factors with values come last", name);
    if (factor->values && factor->stride)
        return FAIL(BRIM_ERROR_ARGUMENT, "%s.stride is set, but values are packed", name);
    for (int d = 0; factor->values && d < BRIM_MAX_RANK; d++)
        if (placed->batch_stride[d] != 0)
            return FAIL(BRIM_ERROR_ARGUMENT, "%s has values, so it cannot vary along batch dimension %d", name, d);
    return BRIM_OK;
}

static brim_status add_factor(const char *name, const brim_factor *given, const multiplied *m, factor_list *list)
{
    factor_array *placed = &list->factor[list->count++];
    brim_factor factor;

    TRY(descriptor_read(name, given, &factor, sizeof factor));
    if (factor.flags & ~(unsigned)BRIM_COMPLEX)
        return FAIL(BRIM_ERROR_ARGUMENT, "%s.flags is %#x, which has unknown bits", name, factor.flags);
    if (factor.flags && !m->complex)
        return FAIL(BRIM_ERROR_ARGUMENT, "%s.flags has BRIM_COMPLEX, but the %s is real", name, m->name);
    if (factor.rank < 0 || factor.rank > MAX_DIMENSIONS)
        return FAIL(BRIM_ERROR_ARGUMENT, "%s.rank is %d; it must be from 0 to %d", name, factor.rank, MAX_DIMENSIONS);
    TRY(check_shape(name, &factor, m));
    placed->complex = factor.flags;
    placed->table = factor.values;
    TRY(place_strides(name, &factor, m, placed));
    return check_values(name, &factor, list);
}

static brim_status add_factors(const char *field, const brim_factor *const *given, const multiplied *m,
                               factor_list *list)
{
    for (int i = 0; i < BRIM_MAX_FACTORS; i++) {
        char name[32];

        if (!given[i])
            continue;
        (void)snprintf(name, sizeof name, "steps.%s[%d]", field, i);
        if (i > list->count)
            return FAIL(BRIM_ERROR_ARGUMENT, "%s is set, but the one before it is NULL", name);
        TRY(add_factor(name, given[i], m, list));
    }
    return BRIM_OK;
}

brim_status factors_place(problem *p, const brim_steps *steps, const brim_layout *layout)
{
    const bool complex_result = problem_kind(p) == BRIM_C2C || problem_kind(p) == BRIM_R2C;
    const multiplied in = multiplied_of("input", p->in.form != ELEMENT_REAL, p, &p->in, layout);
    const multiplied out = multiplied_of("output", complex_result, p, &p->out, layout);
    factor_list *after = &p->store.after;

    TRY(add_factors("before", steps->before, &in, &p->load.before));
    TRY(add_factors("after", steps->after, &out, after));
    if (!steps->spectrum)
        return BRIM_OK;

    brim_factor spectrum = {BRIM_FACTOR_INIT, .flags = BRIM_COMPLEX, .rank = p->rank, .values = steps->spectrum};

    memcpy(spectrum.shape, p->out.length, sizeof p->out.length);
    return add_factor("steps.spectrum", &spectrum, &out, after);
}

static void arrange_from(const problem *p, const factor_array *spectrum, int axis, const char *from, char *to)
{
    const int64_t scalar = (int64_t)precision_bytes(p->precision);

    if (axis == p->rank) {
        memcpy(to, from, 2 * (size_t)scalar);
        return;
    }

    const int64_t n = p->out.length[axis];
    const int64_t stride = spectrum->stride[axis] * scalar;

    for (int64_t k = 0, place = p->store.centered[axis] ? n / 2 : 0; k < n; k++, place = place + 1 < n ? place + 1 : 0)
        arrange_from(p, spectrum, axis + 1, from + k * stride, to + place * stride);
}

void spectrum_arrange(const problem *p, factor_array *spectrum, void *table)
{
    arrange_from(p, spectrum, 0, spectrum->table, table);
    spectrum->table = table;
}
