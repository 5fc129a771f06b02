/* A kind has a side of samples and a side of bins. The samples are reordered into a sequence whose real DFT has the
 * bins, but for a twiddle each:
 *
 * - R2HC and the DHT take them as they are, and type I extends them symmetrically to about twice their length.
 * - Type II takes the even ones and then the odd ones backwards, as Makhoul did. So does an odd type IV, with twiddles.
 * - An even type IV pairs each even sample with an odd one from the other end, and its bins likewise.
 * - Type III and HC2R are the transposes of type II and R2HC, so they go from the bins to the samples.
 *
 * A sequence of even length is transformed as complex numbers of half that, and an odd one as it is. */
#include "cpu/plan/r2r_kinds.h"

#include <stdlib.h>

/* One side of one axis. */
typedef struct r2r_side {
    const problem_axis *axis;
    brim_r2r kind; /* the axis's, or that of which it is the transpose */
    bool has_bins;
    bool sine;
    int64_t n;
    int64_t m;      /* complex numbers */
    int64_t offset; /* of the reals, where a sine transform has none for index 0 */
    int64_t period; /* n, or for type I the half of its extension */
    double scale;
    root_table roots; /* of order 8 times the period */
} r2r_side;

/* A packing adds weight * x[real] to a number z, and an unpacking adds Re(conj(weight) * z) to x[real]. */
typedef struct links {
    int count;
    int64_t real[GROUP_REALS];
    complex_double weight[GROUP_REALS];
} links;

static const complex_double ONE = {1, 0};
static const complex_double PLUS_I = {0, 1};
static const complex_double MINUS_I = {0, -1};

static brim_r2r untransposed(brim_r2r kind)
{
    return kind == BRIM_DCT3 ? BRIM_DCT2 : kind == BRIM_DST3 ? BRIM_DST2 : kind == BRIM_HC2R ? BRIM_R2HC : kind;
}

static bool is_type_one(brim_r2r kind)
{
    return kind == BRIM_DCT1 || kind == BRIM_DST1;
}

static bool is_type_two(brim_r2r kind)
{
    return kind == BRIM_DCT2 || kind == BRIM_DST2;
}

static bool is_type_four(brim_r2r kind)
{
    return kind == BRIM_DCT4 || kind == BRIM_DST4;
}

int64_t r2r_complex_length(const problem_axis *axis)
{
    if (is_type_one(axis->r2r))
        return axis->r2r == BRIM_DCT1 ? axis->n - 1 : axis->n + 1;
    return axis->n % 2 ? axis->n : axis->n / 2;
}

/* The cosine transform's sign makes bin k a multiple of x[k] + i x[n - k] rather than of its conjugate. */
static int untransposed_sign(brim_r2r kind)
{
    return kind == BRIM_DCT2 ? 1 : -1;
}

int r2r_sign(const problem_axis *axis)
{
    return untransposed_sign(untransposed(axis->r2r)) * (r2r_twiddled_side(axis) == TO ? 1 : -1);
}

side r2r_twiddled_side(const problem_axis *axis)
{
    return untransposed(axis->r2r) == axis->r2r ? TO : FROM;
}

static r2r_side side_of(const problem_axis *axis, side s)
{
    r2r_side t = {axis, untransposed(axis->r2r), s == r2r_twiddled_side(axis), .n = axis->n, .scale = 1};

    t.sine = t.kind == BRIM_DST1 || t.kind == BRIM_DST2 || t.kind == BRIM_DST4;
    t.m = r2r_complex_length(axis);
    t.offset = t.kind == BRIM_DST1 || (t.kind == BRIM_DST2 && t.has_bins);
    t.period = is_type_one(t.kind) ? t.m : t.n;
    return t;
}

/* exp(i pi quarters / (4 period)), for less than a turn either way. */
static complex_double root(const r2r_side *t, int64_t quarters)
{
    return root_at(&t->roots, quarters < 0 ? quarters + 8 * t->period : quarters);
}

static complex_double conjugate(complex_double x)
{
    return (complex_double){x.re, -x.im};
}

/* What the definition, and BRIM_ORTHOGONAL, do to a real beyond the plain sums. */
static double weight_of_real(const r2r_side *t, int64_t real)
{
    const bool orthogonal = t->axis->orthogonal;

    if (t->kind == BRIM_DCT1 && orthogonal && (real == 0 || real == t->n - 1))
        return t->has_bins ? M_SQRT1_2 : M_SQRT2;
    if (is_type_two(t->kind) && t->has_bins && real == (t->sine ? t->n - 1 : 0))
        return orthogonal ? M_SQRT1_2 : t->axis->r2r == t->kind ? 1 : 0.5;
    return t->axis->r2r == BRIM_HC2R && t->has_bins && real != 0 && 2 * real != t->n ? 2 : 1;
}

/* Reals beyond the line are zeros. */
static inline __attribute__((always_inline)) void add_link(const r2r_side *t, int64_t real, complex_double weight,
                                                           links *l)
{
    int i = 0;

    if (real < 0 || real >= t->n)
        return;
    while (i < l->count && l->real[i] != real)
        i++;
    if (i == l->count)
        l->weight[l->count++] = (complex_double){0, 0};
    weight = complex_scaled(weight, t->scale * weight_of_real(t, real));
    l->real[i] = real;
    l->weight[i] = (complex_double){l->weight[i].re + weight.re, l->weight[i].im + weight.im};
}

/* Links the sample at `position` in the reordered sequence. */
static void link_sample(const r2r_side *t, int64_t position, complex_double weight, links *l)
{
    const complex_double negated = complex_scaled(weight, -1);

    if (is_type_one(t->kind) && position > t->m)
        add_link(t, 2 * t->m - position - t->offset, t->sine ? negated : weight, l);
    else if (!is_type_two(t->kind) && !is_type_four(t->kind))
        add_link(t, position - t->offset, weight, l);
    else if (2 * position < t->n)
        add_link(t, 2 * position, weight, l);
    else
        add_link(t, 2 * (t->n - position) - 1, t->kind == BRIM_DST2 || t->kind == BRIM_DCT4 ? negated : weight, l);
}

/* Real `bin` less the offset is the real part of this times the bin of the sequence's DFT. */
static inline complex_double twiddle_of_bin(const r2r_side *t, int64_t bin)
{
    switch (t->kind) {
    case BRIM_DCT2:
        return complex_scaled(root(t, 2 * bin), 2);
    case BRIM_DST2:
        return complex_scaled(root(t, 2 * (t->n - bin)), 2);
    case BRIM_DCT4:
        return complex_scaled(root(t, -2 * bin - 1), 2);
    case BRIM_DST4:
        return complex_scaled(root(t, 2 * (t->n - bin) - 1), 2);
    case BRIM_R2HC:
        return 2 * bin > t->n ? PLUS_I : ONE;
    case BRIM_DHT:
        return (complex_double){1, 1};
    default:
        return t->sine ? PLUS_I : ONE;
    }
}

/* A bin of an even sequence is (1 - i w) / 2 times z[bin] plus (1 + i w) / 2 times conj(z[m - bin]), where w is that
 * power of the sequence's root. This links one of the two with the bin's reals. */
static inline __attribute__((always_inline)) void link_bin(const r2r_side *t, int64_t bin, bool conjugated, links *l)
{
    const complex_double w = root(t, untransposed_sign(t->kind) * bin * (t->period == t->m ? 4 : 8));
    const complex_double share = {(conjugated ? 1 - w.im : 1 + w.im) / 2, (conjugated ? w.re : -w.re) / 2};
    const complex_double first = complex_product(twiddle_of_bin(t, bin), share);
    const complex_double second = complex_product(first, MINUS_I);

    add_link(t, bin - t->offset, conjugated ? first : conjugate(first), l);
    if (!is_type_one(t->kind) && 2 * bin != t->n)
        add_link(t, t->n - bin - t->offset, conjugated ? second : conjugate(second), l);
}

static void link_even_type_four(const r2r_side *t, int64_t k, links *l)
{
    const complex_double weight =
        t->has_bins ? complex_scaled(root(t, 4 * k), 2) : root(t, (t->sine ? 2 * t->n : 0) - 4 * k - 1);

    add_link(t, 2 * k, weight, l);
    add_link(t, t->n - 1 - 2 * k, complex_product(weight, t->sine == t->has_bins ? PLUS_I : MINUS_I), l);
}

static bool is_odd_sequence(const r2r_side *t)
{
    return t->m == t->n;
}

static void link_number(const r2r_side *t, int64_t k, links *l)
{
    l->count = 0;
    if (is_odd_sequence(t) && t->has_bins) {
        const int64_t bin = k < t->offset ? t->n : k;

        add_link(t, bin - t->offset, conjugate(twiddle_of_bin(t, bin)), l);
    } else if (is_odd_sequence(t)) {
        link_sample(t, k, is_type_four(t->kind) ? root(t, -4 * k) : ONE, l);
    } else if (is_type_four(t->kind)) {
        link_even_type_four(t, k, l);
    } else if (!t->has_bins) {
        link_sample(t, 2 * k, ONE, l);
        link_sample(t, 2 * k + 1, PLUS_I, l);
    } else {
        for (int64_t index = k; index <= t->m; index += t->m) { /* z[0] is z[m] too */
            link_bin(t, index, false, l);
            link_bin(t, t->m - index, true, l);
        }
    }
}

static packing outline_of(const r2r_side *t)
{
    const int64_t n = t->n;
    const int64_t m = t->m;
    const int64_t first = 1 - t->offset;
    const bool reordered = !t->has_bins && (is_type_two(t->kind) || is_type_four(t->kind));

    if (is_odd_sequence(t) && reordered)
        return (packing){PATTERN_EVEN_ODD, m / 2, 0, m - 1, {0}, .uniform = is_type_two(t->kind)};
    if (is_odd_sequence(t))
        return (packing){PATTERN_SINGLES,
                         m / 2,
                         1,
                         m - 1,
                         .first = {first, n - 2 + first},
                         .uniform = t->kind == BRIM_R2HC || t->kind == BRIM_DHT};
    if (is_type_four(t->kind))
        return (packing){t->sine == t->has_bins ? PATTERN_ROTATED : PATTERN_REFLECTED, m / 2, 0, m - 1,
                         .first = {0, n - 2}};
    if (t->has_bins && is_type_one(t->kind))
        return (packing){t->sine ? PATTERN_SINES : PATTERN_COSINES, (m - 1) / 2, 1, m - 1,
                         .first = {first, m - 2 + first}};
    if (t->has_bins)
        return (packing){PATTERN_BINS, (m - 1) / 2, 1, m - 1,
                         .first = {first, n - 2 + first, m - 2 + first, m + first}};
    if (is_type_one(t->kind))
        return (packing){PATTERN_EXTENSION, max64(m - 3, 0) / 2, 1, m - 2, {first + 1, first + 2}, .uniform = true};
    return (packing){reordered ? PATTERN_FOURS : PATTERN_PAIRS, m / 2, 0, m - 1, {0, n - 2}, .uniform = true};
}

packing packing_outline(const problem_axis *axis, side s)
{
    const r2r_side t = side_of(axis, s);

    return outline_of(&t);
}

static double weight_between(const links *l, int64_t real, int part)
{
    for (int i = 0; i < l->count; i++)
        if (l->real[i] == real)
            return part ? l->weight[i].im : l->weight[i].re;
    return 0;
}

/* Each weight is read off the first of the pattern's terms that has it. */
static void weigh_group(const r2r_side *t, const packing *how, int64_t group, double weights[MAX_WEIGHTS])
{
    const pattern *shape = &PATTERNS[how->pattern];
    links l = {0};
    int found = 0;

    for (int part = 0; found < shape->weights; part++) {
        if (part % 2 == 0)
            link_number(t, part ? how->high - group : how->low + group, &l);
        for (int i = 0; i < GROUP_REALS; i++) {
            const int term = shape->term[part][i];
            const int bundle = i / shape->width;

            if (term == 0 || !isnan(weights[abs(term) - 1]))
                continue;
            weights[abs(term) - 1] =
                (term < 0 ? -1 : 1) *
                weight_between(&l, how->first[bundle] + group * shape->step[bundle] + i % shape->width, part % 2);
            found++;
        }
    }
}

static void put_weights(const r2r_side *t, const packing *how, int real_bytes, int width, int64_t vectors, char *table)
{
    const int count = PATTERNS[how->pattern].weights;

    for (int64_t index = 0; index < vectors; index++) {
        for (int lane = 0; lane < width; lane++) {
            double weights[MAX_WEIGHTS] = {NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN};

            weigh_group(t, how, vector_start(index, how->groups, width) + lane, weights);
            for (int i = 0; i < count; i++)
                put_real(real_bytes, table, (index * count + i) * width + lane, weights[i]);
        }
    }
}

static loner loner_of(const r2r_side *t, int64_t k, side s)
{
    links l = {0};

    link_number(t, k, &l);

    const int last = l.count > 1;
    const complex_double a = l.weight[0];
    const complex_double b = l.weight[s == TO ? last : 1];

    if (s == TO)
        return (loner){k, {l.real[0], l.real[last]}, {{a.re, a.im}, {b.re, b.im}}};
    return (loner){k, {l.real[0], l.real[last]}, {{a.re, b.re}, {a.im, b.im}}};
}

static void list_loners(const r2r_side *t, side s, packing *how)
{
    for (int64_t k = 0; k < t->m; k++) {
        k += k == how->low ? how->groups : 0;
        k += k == how->high - how->groups + 1 ? how->groups : 0;

        links l = {0};

        if (k < t->m)
            link_number(t, k, &l);
        if (k < t->m && (l.count > 0 || s == FROM))
            how->loners[how->loner_count++] = loner_of(t, k, s);
    }
}

const packing *packing_new(table_store *store, const problem_axis *axis, side s, double scale, int real_bytes,
                           int width)
{
    r2r_side t = side_of(axis, s);
    const packing outline = outline_of(&t);
    const int64_t vectors = min64(divide_up(outline.groups, width), outline.uniform ? 1 : INT64_MAX);
    packing *how = table_new(store, 1, sizeof *how);
    char *table = how ? table_new(store, vectors * width * PATTERNS[outline.pattern].weights, real_bytes) : NULL;
    table_store temporary = {0};
    complex_double *roots = table ? table_new(&temporary, root_table_numbers(8 * t.period), sizeof *roots) : NULL;

    if (!roots)
        return NULL;
    t.scale = t.has_bins ? scale : 1;
    t.roots = root_table_in(roots, 8 * t.period, 1);
    *how = outline;
    how->weights = table;
    put_weights(&t, how, real_bytes, width, vectors, table);
    list_loners(&t, s, how);
    tables_release(&temporary);
    return how;
}
