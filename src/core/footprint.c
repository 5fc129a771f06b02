#include "core/footprint.h"

#include "core/integers.h"

#include <stdlib.h>

/* Trades the time spent on a contrived layout, some milliseconds, against leaving it undecided. */
enum { MAX_SEARCH_STEPS = 1 << 18 };

enum { MAX_TERMS = 2 * MAX_DIMENSIONS };

footprint footprint_of(const problem *p, const problem_array *array)
{
    const int64_t scalar = (int64_t)scalar_bytes(array->scalar);
    footprint f = {.element_bytes = scalar * array_scalars(array)};

    for (int i = 0; i < p->batch_rank; i++)
        f.dimensions[f.rank++] = (dimension){p->batch[i], array->batch_stride[i] * scalar};
    for (int i = 0; i < p->rank; i++)
        f.dimensions[f.rank++] = (dimension){array->length[i], array->stride[i] * scalar};
    return f;
}

extent footprint_extent(const footprint *f, int from)
{
    extent e = {0, f->element_bytes};

    for (int i = from; i < f->rank; i++)
        e = extent_repeated(e, f->dimensions[i]);
    return e;
}

/* The sums of index * stride over some dimensions. */
typedef struct sums {
    int count;
    dimension terms[MAX_TERMS];     /* by falling stride, which is positive */
    int64_t largest[MAX_TERMS + 1]; /* of the sums of the terms from this one on */
    int64_t divisor[MAX_TERMS + 1]; /* their greatest common one */
    int steps_left;
} sums;

static int by_falling_stride(const void *left, const void *right)
{
    const int64_t a = abs64(((const dimension *)left)->stride);
    const int64_t b = abs64(((const dimension *)right)->stride);

    return (a < b) - (a > b);
}

static void add_terms(sums *s, const footprint *f)
{
    for (int i = 0; i < f->rank; i++)
        if (f->dimensions[i].count > 1 && f->dimensions[i].stride != 0)
            s->terms[s->count++] = (dimension){f->dimensions[i].count, abs64(f->dimensions[i].stride)};
}

/* A term that fills the gaps of the one before it absorbs it, which makes most real layouts one or two terms. */
static void prepare_terms(sums *s)
{
    int kept = 0;

    qsort(s->terms, (size_t)s->count, sizeof s->terms[0], by_falling_stride);
    for (int i = 0; i < s->count; i++) {
        dimension inner = s->terms[i];

        for (; kept > 0; kept--) {
            const dimension outer = s->terms[kept - 1];

            if (outer.stride % inner.stride != 0 || outer.stride / inner.stride > inner.count)
                break;
            inner.count += (outer.count - 1) * (outer.stride / inner.stride);
        }
        s->terms[kept++] = inner;
    }
    s->count = kept;
    for (int i = kept - 1; i >= 0; i--) {
        s->largest[i] = s->largest[i + 1] + (s->terms[i].count - 1) * s->terms[i].stride;
        s->divisor[i] = gcd64(s->divisor[i + 1], s->terms[i].stride);
    }
}

/* For `a` coprime to `n`. */
static int64_t inverse_mod(int64_t a, int64_t n)
{
    int64_t remainder[2] = {n, a % n};
    int64_t factor[2] = {0, 1};

    while (remainder[1] != 0) {
        const int64_t quotient = remainder[0] / remainder[1];
        const int64_t next_remainder = remainder[0] - quotient * remainder[1];
        const int64_t next_factor = factor[0] - quotient * factor[1];

        remainder[0] = remainder[1];
        remainder[1] = next_remainder;
        factor[0] = factor[1];
        factor[1] = next_factor;
    }
    return (factor[0] + n) % n;
}

/* Whether the terms from `at` on can sum to `target`. */
static overlap reaches(sums *s, int at, int64_t target)
{
    if (target < 0 || target > s->largest[at] || (at < s->count && target % s->divisor[at] != 0))
        return OVERLAP_NONE;
    if (at >= s->count - 1)
        return OVERLAP_FOUND;

    /* Only one index in each period leaves a multiple of the other terms' divisor. */
    const dimension term = s->terms[at];
    const int64_t period = s->divisor[at + 1] / s->divisor[at];
    const int64_t phase =
        multiply_mod(target / s->divisor[at], inverse_mod(term.stride / s->divisor[at], period), period);
    const int64_t least = divide_up(max64(0, target - s->largest[at + 1]), term.stride);
    const int64_t most = min64(term.count - 1, target / term.stride);
    overlap answer = OVERLAP_NONE;

    for (int64_t i = phase + round_up(max64(0, least - phase), period); i <= most && answer == OVERLAP_NONE;
         i += period)
        answer = s->steps_left-- > 0 ? reaches(s, at + 1, target - i * term.stride) : OVERLAP_UNDECIDED;
    return answer;
}

overlap footprints_overlap(const footprint *a, const footprint *b, int64_t distance)
{
    /* Count up from a's first byte and down from b's last. They share a byte if the two counts cover the gap. */
    const int64_t gap = distance + footprint_extent(b, 0).end - 1 - footprint_extent(a, 0).first;
    sums s = {.steps_left = MAX_SEARCH_STEPS};
    overlap answer = OVERLAP_NONE;

    add_terms(&s, a);
    add_terms(&s, b);
    prepare_terms(&s);
    for (int64_t inside = 0; inside < a->element_bytes + b->element_bytes - 1 && answer == OVERLAP_NONE; inside++)
        answer = reaches(&s, 0, gap - inside);
    return answer;
}

static footprint dimensions_from(const footprint *f, int from)
{
    footprint rest = {.element_bytes = f->element_bytes};

    for (int i = from; i < f->rank; i++)
        rest.dimensions[rest.rank++] = f->dimensions[i];
    return rest;
}

/* Whether index 0 of `a` along dimension `d` meets a later index of `b`, when they agree on the dimensions before. */
static overlap meets_later_index(const footprint *a, const footprint *b, int d)
{
    const footprint first = dimensions_from(a, d + 1);
    footprint later = dimensions_from(b, d);

    if (--later.dimensions[0].count == 0)
        return OVERLAP_NONE;
    return footprints_overlap(&first, &later, later.dimensions[0].stride);
}

overlap footprint_overlaps_itself(const footprint *f)
{
    footprint sorted = *f;
    overlap answer = OVERLAP_NONE;

    /* In this order, dimensions that nest need no search. */
    qsort(sorted.dimensions, (size_t)sorted.rank, sizeof sorted.dimensions[0], by_falling_stride);
    for (int d = 0; d < sorted.rank && answer == OVERLAP_NONE; d++)
        answer = meets_later_index(&sorted, &sorted, d);
    return answer;
}

int footprints_separable_rank(const footprint *a, const footprint *b)
{
    int d = 0;

    while (d < a->rank && a->dimensions[d].count == b->dimensions[d].count &&
           a->dimensions[d].stride == b->dimensions[d].stride && meets_later_index(a, b, d) == OVERLAP_NONE &&
           meets_later_index(b, a, d) == OVERLAP_NONE)
        d++;
    return d;
}
