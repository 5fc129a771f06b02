/* Tiny transforms as direct sums, with inputs j and n - j and outputs k and n - k taken together, which saves three
 * quarters of the work. Odd and even j are summed apart. If n is even, their difference gives output n/2 - k, which
 * saves half of the rest. A lane is an output k from 1 to summed_outputs(), and the last vector steps back.
 *
 * The plan's `terms` have, for each j from 1 to n/2, vectors of scale * (cos, sign * sin)(2 pi j k / n). For C2R they
 * are doubled. */
#ifndef BRIM_CPU_KERNELS_TINY_SUMS_H
#define BRIM_CPU_KERNELS_TINY_SUMS_H

#include "cpu/kernels/tiny.h"
#include "cpu/kernels/vector.h"

#include <string.h>

#define EVENS_THEN_ODDS_BACKWARDS(i) ((i) < LANES ? 2 * (i) : 2 * (PARTS - (i)) - 1)

/* The vectors of outputs whose sums fit the registers. */
enum { SUM_BLOCK = 4, EVEN_COMPLEX_BLOCK = VECTOR_REGISTERS > 16 ? 4 : 2 };

typedef struct sum_call {
    brim_kind kind;
    bool is_even;
    ptrdiff_t n;
    real scale;
    const real *in;
    real *out;
    ptrdiff_t outputs;
    ptrdiff_t row_bytes; /* of the terms for one j */
} sum_call;

/* Over the odd j or the even ones. For real data, `cosines` has the sums of sines too, in its second parts. */
typedef struct partial_sums {
    vector cosines[SUM_BLOCK];
    vector sines[SUM_BLOCK];
    vector total; /* of the paired inputs */
} partial_sums;

INLINE bool is_middle(const sum_call *c, ptrdiff_t j)
{
    return c->is_even && 2 * j == c->n;
}

/* What j and n - j contribute: for real input their sum and difference, in the two parts of each lane. */
INLINE vector paired_inputs(const sum_call *c, ptrdiff_t j)
{
    if (c->kind == BRIM_R2C)
        return multiply_add(splat(is_middle(c, j) ? 0 : c->in[c->n - j]), minus_plus(-1), splat(c->in[j]));

    const vector bin = load_number((const char *)(c->in + 2 * j));

    return is_middle(c, j) ? SHUFFLE(bin * splat((real)0.5), splat(0), FIRST_PARTS) : bin;
}

/* `cosines` and `sines` are the sums for the outputs from k on. For real data the first holds both. */
INLINE void store_sums(const sum_call *c, ptrdiff_t k, vector cosines, vector sines)
{
    const ptrdiff_t opposite = c->n - k - (LANES - 1);

    if (c->kind == BRIM_R2C) {
        store_vector((char *)(c->out + 2 * k), cosines);
    } else if (c->kind == BRIM_C2C) {
        store_vector((char *)(c->out + 2 * k), multiply_add(swapped(sines), minus_plus(1), cosines));
        store_vector((char *)(c->out + 2 * opposite), reversed(multiply_add(swapped(sines), minus_plus(-1), cosines)));
    } else {
        const vector both = multiply_add(swapped(cosines), minus_plus(1), cosines);
        const vector sorted = SHUFFLE(both, both, EVENS_THEN_ODDS_BACKWARDS);

        memcpy(c->out + k, &sorted, VECTOR_BYTES / 2);
        memcpy(c->out + opposite, (const char *)&sorted + VECTOR_BYTES / 2, VECTOR_BYTES / 2);
    }
}

/* Output 0 or n/2, whose roots are real. */
INLINE void store_total(const sum_call *c, ptrdiff_t k, vector first, vector total)
{
    const vector sum = multiply_add(total, splat(c->kind == BRIM_C2R ? 2 * c->scale : c->scale), first);

    c->out[c->kind == BRIM_C2R ? k : 2 * k] = sum[0];
    if (c->kind != BRIM_C2R)
        c->out[2 * k + 1] = c->kind == BRIM_C2C ? sum[1] : 0;
}

INLINE void add_terms(const sum_call *c, ptrdiff_t j, const char *terms, int vectors, partial_sums *s)
{
    const bool complex = c->kind == BRIM_C2C;
    const vector low = complex ? load_number((const char *)(c->in + 2 * j)) : splat(0);
    const vector high = complex && !is_middle(c, j) ? load_number((const char *)(c->in + 2 * (c->n - j))) : splat(0);
    const vector paired = complex ? low + high : paired_inputs(c, j);

    s->total += paired;
    UNROLLED
    for (ptrdiff_t v = 0; v < vectors; v++) {
        if (complex) {
            const multiplier term = load_multipliers(terms + v * VECTOR_BYTES);

            s->cosines[v] = multiply_add(paired, term.re, s->cosines[v]);
            s->sines[v] = multiply_add(low - high, term.im, s->sines[v]);
        } else {
            s->cosines[v] = multiply_add(paired, load_vector(terms + v * VECTOR_BYTES), s->cosines[v]);
        }
    }
}

INLINE void sum_block(const sum_call *c, const char *terms, ptrdiff_t first_vector, int vectors)
{
    const ptrdiff_t half = c->n / 2;
    const vector zeroth = c->kind == BRIM_C2C ? load_number((const char *)c->in) : splat(c->in[0]);
    const vector scaled = zeroth * splat(c->scale);
    const vector first = c->kind == BRIM_C2C ? scaled : SHUFFLE(scaled, splat(0), FIRST_PARTS);
    partial_sums even = {.cosines = {first, first, first, first}};
    partial_sums odd = {0};
    /* Real sums of any length go apart, since each addition waits for the one before. */
    const bool apart = c->is_even || c->kind != BRIM_C2C;
    ptrdiff_t j = 1;

    for (; j < half; j += 2, terms += 2 * c->row_bytes) {
        add_terms(c, j, terms, vectors, apart ? &odd : &even);
        add_terms(c, j + 1, terms + c->row_bytes, vectors, &even);
    }
    if (j == half)
        add_terms(c, j, terms, vectors, apart ? &odd : &even);
    UNROLLED
    for (ptrdiff_t v = 0; v < vectors; v++) {
        const ptrdiff_t k = 1 + vector_start(first_vector + v, c->outputs, LANES);
        const vector cosines = reversed(even.cosines[v] - odd.cosines[v]);

        store_sums(c, k, apart ? even.cosines[v] + odd.cosines[v] : even.cosines[v],
                   apart ? even.sines[v] + odd.sines[v] : even.sines[v]);
        if (c->is_even)
            store_sums(c, half - k - (LANES - 1), c->kind == BRIM_C2C ? cosines : cosines * minus_plus(-1),
                       reversed(odd.sines[v] - even.sines[v]));
    }
    if (first_vector == 0)
        store_total(c, 0, first, even.total + odd.total);
    if (first_vector == 0 && c->is_even)
        store_total(c, half, first, even.total - odd.total);
}

INLINE void sum_directly(const device_plan *base, const void *in, void *out, brim_kind kind, bool is_even)
{
    const tiny_plan *plan = (const tiny_plan *)base;
    const ptrdiff_t n = (unsigned)plan->n;
    const ptrdiff_t vectors = (summed_outputs(n) + LANES - 1) / LANES;
    const int block = kind == BRIM_C2C && is_even ? EVEN_COMPLEX_BLOCK : SUM_BLOCK;
    const ptrdiff_t reals = kind == BRIM_C2C ? 2 * n : kind == BRIM_R2C ? n : n / 2 * 2 + 2;
    real copy[2 * LONGEST_TINY];
    const sum_call c = {.kind = kind,
                        .is_even = is_even,
                        .n = n,
                        .scale = plan->scale.factors.BY_PRECISION(narrow, wide)[0],
                        .in = in == out && vectors > block ? memcpy(copy, in, (size_t)reals * REAL_BYTES) : in,
                        .out = out,
                        .outputs = summed_outputs(n),
                        .row_bytes = vectors * VECTOR_BYTES};

    for (ptrdiff_t done = 0; done < vectors; done += block) {
        const char *terms = plan->terms + done * VECTOR_BYTES;

        if (vectors - done >= block)
            sum_block(&c, terms, done, block);
        else if (vectors - done == 1)
            sum_block(&c, terms, done, 1);
        else if (vectors - done == 2)
            sum_block(&c, terms, done, 2);
        else
            sum_block(&c, terms, done, 3);
    }
}

static brim_status sum_even_c2c(const device_plan *plan, const void *in, void *out)
{
    sum_directly(plan, in, out, BRIM_C2C, true);
    return BRIM_OK;
}

static brim_status sum_even_r2c(const device_plan *plan, const void *in, void *out)
{
    sum_directly(plan, in, out, BRIM_R2C, true);
    return BRIM_OK;
}

static brim_status sum_even_c2r(const device_plan *plan, const void *in, void *out)
{
    sum_directly(plan, in, out, BRIM_C2R, true);
    return BRIM_OK;
}

static brim_status sum_odd_c2c(const device_plan *plan, const void *in, void *out)
{
    sum_directly(plan, in, out, BRIM_C2C, false);
    return BRIM_OK;
}

static brim_status sum_odd_r2c(const device_plan *plan, const void *in, void *out)
{
    sum_directly(plan, in, out, BRIM_R2C, false);
    return BRIM_OK;
}

static brim_status sum_odd_c2r(const device_plan *plan, const void *in, void *out)
{
    sum_directly(plan, in, out, BRIM_C2R, false);
    return BRIM_OK;
}

#endif
