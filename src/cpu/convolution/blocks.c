#include "cpu/convolution/blocks.h"

#include "core/factor.h"
#include "core/integers.h"

#include <math.h>

/* Costs are in units of one radix-2 level of one point. */
static const double COPYING_LEVELS = 5; /* loading, multiplying and storing a point */
static const double ROW_COST = 60;      /* starting to copy a row */
static const double BLOCK_COST = 1200;  /* the calls of a block */
/* A block slows down by this share for each doubling beyond the first cache level, and by this more beyond the second.
 */
static const double SECOND_LEVEL_SLOWDOWN = 0.04, MEMORY_SLOWDOWN = 0.2;
enum { FIRST_LEVEL_BYTES = 16 << 10, SECOND_LEVEL_BYTES = 512 << 10 };

/* Sweeps over the axes, each of which is chosen with the others held. */
enum { SWEEPS = 3 };

/* Larger primes take longer for each level. */
static double levels_of(int64_t period)
{
    const prime_factors factors = factorize(period);
    double levels = 0;

    for (int i = 0; i < factors.count; i++)
        levels += log2((double)factors.prime[i]) * (factors.prime[i] == 2 ? 1 : factors.prime[i] <= 7 ? 1.25 : 3);
    return levels;
}

static double estimate(const convolution_problem *c, const blocking *axes)
{
    const problem *p = &c->signal;
    const int64_t row = axes[p->rank - 1].period;
    double blocks = 1;
    double points = 1;
    double levels = COPYING_LEVELS + (p->in.form == ELEMENT_REAL && row % 2 ? 10 : 0);

    for (int i = 0; i < p->rank; i++) {
        blocks *= (double)axes[i].count;
        points *= (double)axes[i].period;
        levels += levels_of(axes[i].period);
    }

    const double bytes = points * (double)precision_bytes(p->precision) * array_scalars(&p->in);
    const double slowdown = 1 + SECOND_LEVEL_SLOWDOWN * fmax(0, log2(bytes / FIRST_LEVEL_BYTES)) +
                            MEMORY_SLOWDOWN * fmax(0, log2(bytes / SECOND_LEVEL_BYTES));

    return blocks * (points * (levels * slowdown + ROW_COST / (double)row) + BLOCK_COST);
}

/* A block whose first outputs are spoilt by wrapping around, and so start that much earlier. */
static blocking overlapping(const convolution_problem *c, int axis, int64_t period)
{
    const int64_t overlap = c->taps.length[axis] - 1;
    const int64_t advance = period - overlap;

    return (blocking){period, divide_up(convolution_span(c, axis), advance), advance, c->offset[axis] - overlap,
                      overlap};
}

static blocking whole(const convolution_problem *c, int axis, int64_t period)
{
    return c->circular ? (blocking){period, 1, period, c->offset[axis], 0}
                       : (blocking){period, 1, period, 0, c->offset[axis]};
}

static void try_blocking(const convolution_problem *c, blocking *axes, int axis, blocking other)
{
    const blocking so_far = axes[axis];
    const double time = estimate(c, axes);

    axes[axis] = other;
    if (estimate(c, axes) >= time)
        axes[axis] = so_far;
}

static void improve_axis(const convolution_problem *c, blocking *axes, int axis)
{
    static const int64_t odd_parts[] = {1, 3, 5, 7, 9, 15};
    const int64_t taps = c->taps.length[axis];
    const int64_t most = 2 * (convolution_span(c, axis) + taps);

    for (int i = 0; i < COUNT_OF(odd_parts); i++) {
        for (int64_t period = 2 * odd_parts[i]; period <= most; period *= 2) {
            if (period >= taps)
                try_blocking(c, axes, axis, overlapping(c, axis, period));
            if (!c->circular && period >= convolution_least_period(c, axis))
                try_blocking(c, axes, axis, whole(c, axis, period));
        }
    }
}

void choose_blocks(const convolution_problem *c, blocking *axes)
{
    for (int i = 0; i < c->signal.rank; i++)
        axes[i] = whole(c, i,
                        c->circular ? c->signal.in.length[i]
                                    : 2 * next_smooth(divide_up(convolution_least_period(c, i), 2), 5));
    for (int sweep = 0; sweep < (c->signal.rank > 1 ? SWEEPS : 1); sweep++)
        for (int i = 0; i < c->signal.rank; i++)
            improve_axis(c, axes, i);
}
