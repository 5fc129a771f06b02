/* The tables of the stages inside a tile. */
#include "cpu/plan/tables.h"

#include "core/factor.h"
#include "core/memory.h"
#include "core/status.h"

#include <stdlib.h>
#include <string.h>

/* The earlier stages leave the groups in digit-reversed order. */
static int32_t index_at_position(const stage *first, const stage *s, int32_t position)
{
    int32_t index = 0;

    while (s-- > first) {
        index += position % (int32_t)s->radix * (int32_t)s->before;
        position /= (int32_t)s->radix;
    }
    return index;
}

/* A stage that works in place goes through the tile in order; the last goes through the output in order. */
static brim_status make_twiddles(table_store *store, const kernel_set *kernels, stages *all, stage *s, double scale,
                                 const bool *centers)
{
    const int64_t n = s->before * s->radix;
    const int64_t inputs = s->radix / 2 + 1;
    const int64_t shift = centers && centers[TO] ? n / 2 : 0;
    int32_t *order = table_new(store, s->before + 1, sizeof *order);
    char *twiddles = order ? table_new(store, (s->before + 1) * inputs, complex_bytes(kernels)) : NULL;
    complex_double *roots = twiddles ? host_resized(NULL, (size_t)n, sizeof *roots) : NULL;

    if (!roots)
        return BRIM_ERROR_MEMORY;
    put_all_roots(roots, n, 1);
    for (int32_t position = 0; position <= s->before; position++) {
        const bool is_extra = position == s->before; /* see rotate_outputs() */
        const int64_t index = is_extra ? position : index_at_position(all->stage, s, position);
        const int64_t group = s->after > 1 || is_extra ? position : shift ? (index + shift) % s->before : index;
        const int64_t bin = shift ? group + shift : index;
        const double weight = centers ? scale * centering_sign(centers, 0, group) : scale;

        order[group] = is_extra ? 0 : position;
        for (int64_t input = 0, exponent = 0; input < inputs; input++) {
            put_complex(kernels->real_bytes, twiddles, group * inputs + input, complex_scaled(roots[exponent], weight));
            exponent += exponent + bin < n ? bin : bin - n;
        }
    }
    free(roots);
    s->order = order;
    s->twiddles = twiddles;
    return BRIM_OK;
}

/* For each block of outputs and each input, a root for each output. */
static brim_status make_sum(table_store *store, const kernel_set *kernels, stage *s)
{
    const int64_t half = s->radix / 2;
    const int64_t outputs = round_up(half, ODD_BLOCK);
    char *weights = table_new(store, outputs * half, complex_bytes(kernels));
    complex_double roots[LARGEST_SUMMED_PRIME];

    if (!weights)
        return BRIM_ERROR_MEMORY;
    put_all_roots(roots, s->radix, 1);
    for (int64_t k = 1; k <= outputs; k++)
        for (int64_t j = 0, power = k; j < half; j++, power += power + k < s->radix ? k : k - s->radix)
            put_complex(kernels->real_bytes, weights,
                        ((k - 1) / ODD_BLOCK * half + j) * ODD_BLOCK + (k - 1) % ODD_BLOCK, roots[power]);
    s->weights = weights;
    return BRIM_OK;
}

static brim_status make_powers(table_store *store, stage *s)
{
    const int64_t generator = primitive_root(s->radix);
    int32_t *powers = table_new(store, s->radix - 1, sizeof *powers);

    if (!powers)
        return BRIM_ERROR_MEMORY;
    for (int64_t j = 0, power = 1; j < s->radix - 1; j++, power = power * generator % s->radix)
        powers[j] = (int32_t)power;
    s->powers = powers;
    return BRIM_OK;
}

static brim_status make_convolution(table_store *store, const kernel_set *kernels, spectrum_table spectrum,
                                    convolution *c)
{
    const radix_sequence r = choose_radices(kernels, (int)spectrum.length, in_scratch(vector_bytes(kernels)));
    const stages *inner = stages_new(store, kernels, &r, -1, 1, NULL);
    tile_op *ops = inner ? table_new(store, r.count, sizeof *ops) : NULL;
    const span packed = {.pitch = vector_bytes(kernels)};

    if (!ops)
        return BRIM_ERROR_MEMORY;
    stage_ops(inner, (place){AREA_FROM, packed}, AREA_TO, (place){AREA_FROM, packed}, packed.pitch, ops);
    *c = (convolution){spectrum.length, spectrum_table_new(store, spectrum), ops, r.count};
    return c->spectrum ? BRIM_OK : BRIM_ERROR_MEMORY;
}

static brim_status make_butterflies(table_store *store, const kernel_set *kernels, const radix_choice *r, stage *s)
{
    const spectrum_table spectrum = {s->method, s->radix, r->convolution, 1, 1, .real_bytes = kernels->real_bytes};

    if (s->method == BY_CODELET) {
        memcpy(s->variants, r->codelet->variants, sizeof s->variants);
        return BRIM_OK;
    }
    s->variants[PLAIN] = s->variants[TWIDDLED] = kernels->tile->prime;
    if (s->method == BY_SUM)
        return make_sum(store, kernels, s);
    TRY(make_convolution(store, kernels, spectrum, &s->convolution));
    if (s->method == BY_RADER)
        return make_powers(store, s);
    s->chirp = chirp_table_new(store, kernels->real_bytes, s->radix, 1, 1);
    return s->chirp ? BRIM_OK : BRIM_ERROR_MEMORY;
}

const stages *stages_new(table_store *store, const kernel_set *kernels, const radix_sequence *r, int sign, double scale,
                         const bool *centers)
{
    stages *all = table_new(store, 1, (ptrdiff_t)(sizeof(stages) + (size_t)r->count * sizeof(stage)));
    ptrdiff_t n = 1;
    ptrdiff_t before = 1;

    if (!all)
        return NULL;
    *all = (stages){.vector_bytes = vector_bytes(kernels), .sign = sign, .count = r->count};
    for (int i = 0; i < r->count; i++)
        n *= r->stage[i].radix;
    for (int i = 0; i < r->count; i++) {
        stage *s = &all->stage[i];

        *s = (stage){.method = r->stage[i].method, .radix = r->stage[i].radix, .before = before};
        before *= s->radix;
        s->after = n / before;
        if (make_butterflies(store, kernels, &r->stage[i], s) != BRIM_OK ||
            (i > 0 && make_twiddles(store, kernels, all, s, s->after == 1 ? scale : 1,
                                    s->after == 1 ? centers : NULL) != BRIM_OK))
            return NULL;
    }
    return all;
}
