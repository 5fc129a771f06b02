/* Tiny transforms as direct sums, with inputs j and n - j and outputs k and n - k taken together, which saves three
 * quarters of the work. A lane is an output k from 1 to n/2, and the last vector steps back to overlap the one before.
 *
 * The plan's `terms` have, for each block of TINY_BLOCK vectors and then each j from 1 to n/2, the block's vectors of
 * scale * (cos, sign * sin)(2 pi j k / n). For C2R they are doubled, unless j is its own partner. */
#ifndef BRIM_CPU_KERNELS_TINY_SUMS_H
#define BRIM_CPU_KERNELS_TINY_SUMS_H

#include "cpu/kernels/tiny.h"
#include "cpu/kernels/vector.h"

#include <string.h>

#define REALS_AND_ZEROS(i) ((i) % 2 ? PARTS : (i))
#define EVENS_THEN_ODDS_BACKWARDS(i) ((i) < LANES ? 2 * (i) : 2 * (PARTS - (i)) - 1)

typedef struct sum_call {
    brim_kind kind;
    ptrdiff_t n;
    real scale;
    const real *in;
    real *out;
} sum_call;

/* What j and n - j contribute: for real input their sum and difference, in the two parts of each lane. */
INLINE vector paired_inputs(const sum_call *c, ptrdiff_t j)
{
    if (c->kind == BRIM_R2C)
        return multiply_add(splat(2 * j == c->n ? 0 : c->in[c->n - j]), minus_plus(-1), splat(c->in[j]));

    const vector bin = load_number((const char *)(c->in + 2 * j));

    return 2 * j == c->n ? SHUFFLE(bin, splat(0), REALS_AND_ZEROS) : bin;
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

/* Output 0, from the plain sum of the paired inputs. */
INLINE void store_total(const sum_call *c, vector first, vector total, vector last)
{
    const vector rest = c->kind == BRIM_C2R && c->n % 2 == 0 ? multiply_add(last, splat((real)-0.5), total) : total;
    const vector sum = multiply_add(rest, splat(c->kind == BRIM_C2R ? 2 * c->scale : c->scale), first);

    c->out[0] = sum[0];
    if (c->kind != BRIM_C2R)
        c->out[1] = c->kind == BRIM_C2C ? sum[1] : 0;
}

INLINE void sum_block(const sum_call *c, const char *terms, ptrdiff_t first_vector, int vectors)
{
    const vector zeroth = c->kind == BRIM_C2C ? load_number((const char *)c->in) : splat(c->in[0]);
    const vector scaled = zeroth * splat(c->scale);
    const vector first = c->kind == BRIM_C2C ? scaled : SHUFFLE(scaled, splat(0), REALS_AND_ZEROS);
    vector cosines[TINY_BLOCK] = {first, first, first, first};
    vector sines[TINY_BLOCK] = {0};
    vector total = {0};
    vector paired = {0};

    for (ptrdiff_t j = 1; 2 * j <= c->n; j++, terms += (ptrdiff_t)vectors * VECTOR_BYTES) {
        const vector low = c->kind == BRIM_C2C ? load_number((const char *)(c->in + 2 * j)) : first;
        const vector high =
            c->kind == BRIM_C2C && 2 * j != c->n ? load_number((const char *)(c->in + 2 * (c->n - j))) : splat(0);

        paired = c->kind == BRIM_C2C ? low + high : paired_inputs(c, j);
        total += paired;
        UNROLLED
        for (ptrdiff_t v = 0; v < vectors; v++) {
            if (c->kind == BRIM_C2C) {
                const multiplier term = load_multipliers(terms + v * VECTOR_BYTES);

                cosines[v] = multiply_add(paired, term.re, cosines[v]);
                sines[v] = multiply_add(low - high, term.im, sines[v]);
            } else {
                cosines[v] = multiply_add(paired, load_vector(terms + v * VECTOR_BYTES), cosines[v]);
            }
        }
    }
    UNROLLED
    for (ptrdiff_t v = 0; v < vectors; v++)
        store_sums(c, 1 + vector_start(first_vector + v, c->n / 2, LANES), cosines[v], sines[v]);
    if (first_vector == 0)
        store_total(c, first, total, paired);
}

INLINE void sum_directly(const device_plan *base, const void *in, void *out, brim_kind kind)
{
    const tiny_plan *plan = (const tiny_plan *)base;
    const ptrdiff_t half = plan->n / 2;
    const ptrdiff_t vectors = (half + LANES - 1) / LANES;
    const ptrdiff_t numbers = kind == BRIM_C2C ? 2 * plan->n : kind == BRIM_R2C ? plan->n : 2 * half + 2;
    real copy[2 * LONGEST_TINY];
    const sum_call c = {kind, plan->n, *(const real *)&plan->scale,
                        in == out && vectors > TINY_BLOCK ? memcpy(copy, in, (size_t)numbers * REAL_BYTES) : in, out};

    for (ptrdiff_t done = 0; done < vectors; done += TINY_BLOCK) {
        const char *terms = plan->terms + done * half * VECTOR_BYTES;

        if (vectors - done == 1)
            sum_block(&c, terms, done, 1);
        else if (vectors - done == 2)
            sum_block(&c, terms, done, 2);
        else if (vectors - done == 3)
            sum_block(&c, terms, done, 3);
        else
            sum_block(&c, terms, done, TINY_BLOCK);
    }
    if (kind == BRIM_R2C && c.n % 2 == 0) /* its sines are 0, but an infinity times those is not */
        c.out[c.n + 1] = 0;
}

static void sum_c2c(const device_plan *plan, const void *in, void *out)
{
    sum_directly(plan, in, out, BRIM_C2C);
}

static void sum_r2c(const device_plan *plan, const void *in, void *out)
{
    sum_directly(plan, in, out, BRIM_R2C);
}

static void sum_c2r(const device_plan *plan, const void *in, void *out)
{
    sum_directly(plan, in, out, BRIM_C2R);
}

#endif
