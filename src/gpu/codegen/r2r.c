/* Type I is the real FFT of the symmetric extension. Types II and III are Makhoul's (1980). Type IV is a complex FFT
 * of half the length between two twiddles, or for odd lengths a real FFT between two permutations. A DST of types II to
 * IV is the DCT with one side reversed and every other element of the other side negated.
 *
 * Indices are written so that their bounds settle most choices while the kernel is built. */
#include "gpu/codegen/r2r.h"

#include "gpu/codegen/half_length.h"
#include "gpu/plan/r2r.h"
#include "ir/functions.h"

#include <math.h>

static bool is_sine(const problem_axis *axis)
{
    return axis->r2r >= BRIM_DST1 && axis->r2r <= BRIM_DST4;
}

/* The DCT of the same type for a DST, and any other kind itself. */
static brim_r2r as_cosine(const problem_axis *axis)
{
    return is_sine(axis) ? (brim_r2r)(axis->r2r - BRIM_DST1 + BRIM_DCT1) : axis->r2r;
}

static ir_value is_odd(ir_builder *b, ir_value index)
{
    return ir_is(b, ir_rem(b, index, 2), 1);
}

/* Whether an index is a constant less something else. */
static bool falls(const ir_builder *b, ir_value index)
{
    const ir_instruction *i = ir_at(b, index);

    if (i->op == IR_ADD && ir_at(b, i->arg[1])->op == IR_CONSTANT)
        i = ir_at(b, i->arg[0]);
    return i->op == IR_MUL && ir_at(b, i->arg[1])->most < 0;
}

/* factor * value * exp(-2 pi i k / order). Measured from its own bound, k is the same for all the values of a work
 * item, mirrored or not, so they share one computed root. */
static ir_complex twiddled(const pass_builder *pb, ir_complex value, ir_value k, int64_t order, double factor)
{
    ir_builder *b = pb->b;
    const int direction = falls(b, k) ? -1 : 1;
    const int64_t bound = direction < 0 ? ir_at(b, k)->most : ir_at(b, k)->least;
    const ir_value scale = ir_real(b, pb->real, factor);

    if (ir_at(b, k)->op == IR_CONSTANT)
        return ir_cscale(b, ir_rotate(b, value, -bound, order), scale);

    const ir_complex root = ir_root(b, pb->real, ir_times(b, ir_plus(b, k, -bound), direction), order, -direction);

    return ir_cmul(b, value, ir_cscale(b, ir_rotate(b, root, -bound, order), scale));
}

/* ---- Elements, numbered as the DCT has them ---- */

/* Applies BRIM_ORTHOGONAL. */
static ir_value weighted(const r2r_line *line, side at, ir_value index, ir_value value)
{
    ir_builder *b = line->pb->b;
    const problem_axis *axis = line->axis;
    const bool both_ends = axis->r2r == BRIM_DCT1;

    if (!axis->orthogonal || !(both_ends || as_cosine(axis) == (at == SIDE_IN ? BRIM_DCT3 : BRIM_DCT2)))
        return value;

    const ir_value at_end = ir_or(b, ir_is(b, index, 0), ir_is(b, index, both_ends ? axis->n - 1 : 0));
    const ir_value weight = ir_real(b, line->pb->real, at == SIDE_IN ? M_SQRT2 : M_SQRT1_2);

    return ir_select(b, at_end, ir_mul(b, value, weight), value);
}

static ir_value place_of(const r2r_line *line, side at, ir_value index)
{
    const brim_r2r kind = line->axis->r2r;
    const bool reversed = at == SIDE_IN ? kind == BRIM_DST3 || kind == BRIM_DST4 : kind == BRIM_DST2;

    return reversed ? subtracted_from(line->pb->b, line->axis->n - 1, index) : index;
}

/* For the side on which a DST negates the odd elements. */
static ir_value alternated(const r2r_line *line, ir_value odd, ir_value value)
{
    return is_sine(line->axis) ? ir_negate_if(line->pb->b, odd, value) : value;
}

static ir_value get(const r2r_line *line, ir_value index, ir_value guard)
{
    return weighted(line, SIDE_IN, index, line->read(line, place_of(line, SIDE_IN, index), guard));
}

static void put(const r2r_line *line, ir_value index, ir_value guard, ir_value value)
{
    line->write(line, place_of(line, SIDE_OUT, index), guard, weighted(line, SIDE_OUT, index, value));
}

/* Whether a bin of the lower half has an imaginary part. */
static ir_value is_complex_bin(const r2r_line *line, ir_value k)
{
    ir_builder *b = line->pb->b;

    return ir_and(b, ir_not(b, ir_below(b, k, 1)), ir_below(b, k, (axis_fft(line->axis).n + 1) / 2));
}

/* ---- Types II and III ---- */

/* The even elements in order, and then the odd ones backwards. */
static ir_value makhoul_order(const r2r_line *line, ir_value j, ir_value *odd)
{
    ir_builder *b = line->pb->b;
    const int64_t n = line->axis->n;

    *odd = ir_not(b, ir_below(b, j, (n + 1) / 2));
    return ir_select(b, *odd, subtracted_from(b, 2 * n - 1, ir_times(b, j, 2)), ir_times(b, j, 2));
}

static ir_value gather_type2(const r2r_line *line, ir_value j)
{
    ir_value odd;
    const ir_value index = makhoul_order(line, j, &odd);

    return alternated(line, odd, get(line, index, IR_NONE));
}

static void scatter_type3(const r2r_line *line, ir_value j, ir_value value)
{
    ir_value odd;
    const ir_value index = makhoul_order(line, j, &odd);

    put(line, index, IR_NONE, alternated(line, odd, value));
}

/* Elements k and n - k, as the parts of one number. */
static ir_complex get_both_ends(const r2r_line *line, ir_value k, ir_value has_second)
{
    const ir_value re = get(line, k, IR_NONE);

    return (ir_complex){re, get(line, subtracted_from(line->pb->b, line->axis->n, k), has_second)};
}

static void put_both_ends(const r2r_line *line, ir_value k, ir_complex value)
{
    put(line, k, IR_NONE, value.re);
    put(line, subtracted_from(line->pb->b, line->axis->n, k), is_complex_bin(line, k), value.im);
}

/* ---- Type I ---- */

static ir_value gather_type1(const r2r_line *line, ir_value j)
{
    ir_builder *b = line->pb->b;
    const int64_t period = axis_fft(line->axis).n;
    const ir_value reflected = ir_not(b, ir_below(b, j, period / 2));
    const ir_value index = ir_select(b, reflected, subtracted_from(b, period, j), j);

    if (!is_sine(line->axis))
        return get(line, index, IR_NONE);
    return ir_negate_if(b, reflected, get(line, ir_plus(b, index, -1), is_complex_bin(line, index)));
}

/* ---- Type IV ---- */

static ir_complex gather_even_type4(const r2r_line *line, ir_value j)
{
    ir_builder *b = line->pb->b;
    const int64_t n = line->axis->n;
    const ir_value re = get(line, ir_times(b, j, 2), IR_NONE);
    const ir_value im = get(line, subtracted_from(b, n - 1, ir_times(b, j, 2)), IR_NONE);

    return twiddled(line->pb, (ir_complex){re, im}, ir_plus(b, ir_times(b, j, 4), 1), 8 * n, 1);
}

static void scatter_even_type4(const r2r_line *line, ir_value k, ir_complex value)
{
    ir_builder *b = line->pb->b;
    const int64_t n = line->axis->n;

    value = twiddled(line->pb, value, k, 2 * n, 2);
    put(line, ir_times(b, k, 2), IR_NONE, value.re);
    put(line, subtracted_from(b, n - 1, ir_times(b, k, 2)), IR_NONE,
        is_sine(line->axis) ? value.im : ir_neg(b, value.im));
}

/* The line extends to one of period 4n: itself, its negated reverse, its negative and its reverse. Every fourth
 * element of that, from the middle of the line on, meets each input once. For those, the cosine's angle is a multiple
 * of 2 pi / n plus an odd number of eighths of a turn, which depends on the output alone. */
static ir_value gather_odd_type4(const r2r_line *line, ir_value j)
{
    ir_builder *b = line->pb->b;
    const int64_t n = line->axis->n;
    const ir_value extended = ir_plus(b, ir_times(b, j, 4), n / 2);
    const ir_value quarter = ir_div(b, extended, n);
    const ir_value rest = ir_mad(b, quarter, -n, extended);
    const ir_value index = ir_select(b, is_odd(b, quarter), subtracted_from(b, n - 1, rest), rest);

    return ir_negate_if(b, ir_or(b, ir_is(b, quarter, 1), ir_is(b, quarter, 2)), get(line, index, IR_NONE));
}

/* Output i is 2 Re(bin * exp(-2 pi i (2i + 1) / 8)) for the bin that is 2i + 1 modulo n. */
static void put_odd_type4(const r2r_line *line, ir_value index, ir_value guard, ir_complex bin)
{
    ir_builder *b = line->pb->b;
    const ir_value odd = is_odd(b, index);
    const ir_value sum = ir_add(b, ir_negate_if(b, odd, bin.re), bin.im);
    const ir_value value =
        ir_negate_if(b, is_odd(b, ir_div(b, index, 2)), ir_mul(b, sum, ir_real(b, line->pb->real, M_SQRT2)));

    put(line, index, guard, alternated(line, odd, value));
}

static void scatter_odd_type4(const r2r_line *line, ir_value k, ir_complex bin)
{
    ir_builder *b = line->pb->b;
    const int64_t n = line->axis->n;
    const ir_value index = ir_div(b, ir_select(b, is_odd(b, k), k, ir_plus(b, k, n)), 2);

    put_odd_type4(line, index, IR_NONE, bin);
    put_odd_type4(line, subtracted_from(b, n - 1, index), is_complex_bin(line, k), ir_conjugate(b, bin));
}

/* ---- Every kind ---- */

ir_complex r2r_gather(const r2r_line *line, ir_value j)
{
    ir_builder *b = line->pb->b;
    const int64_t n = line->axis->n;
    const ir_value zero = ir_real(b, line->pb->real, 0);

    switch (as_cosine(line->axis)) {
    case BRIM_DCT1:
        return (ir_complex){gather_type1(line, j), zero};
    case BRIM_DCT2:
        return (ir_complex){gather_type2(line, j), zero};
    case BRIM_DCT3:
        return twiddled(line->pb, get_both_ends(line, j, ir_not(b, ir_below(b, j, 1))), j, 4 * n, 1);
    case BRIM_DCT4:
        return n % 2 ? (ir_complex){gather_odd_type4(line, j), zero} : gather_even_type4(line, j);
    case BRIM_HC2R:
        return ir_conjugate(b, get_both_ends(line, j, is_complex_bin(line, j)));
    default:
        return (ir_complex){get(line, j, IR_NONE), zero};
    }
}

void r2r_scatter(const r2r_line *line, ir_value k, ir_complex value)
{
    ir_builder *b = line->pb->b;
    const int64_t n = line->axis->n;

    switch (as_cosine(line->axis)) {
    case BRIM_DCT1:
        if (is_sine(line->axis))
            put(line, ir_plus(b, k, -1), is_complex_bin(line, k), ir_neg(b, value.im));
        else
            put(line, k, IR_NONE, value.re);
        break;
    case BRIM_DCT2:
        put_both_ends(line, k, ir_conjugate(b, twiddled(line->pb, value, k, 4 * n, 2)));
        break;
    case BRIM_DCT3:
        scatter_type3(line, k, value.re);
        break;
    case BRIM_DCT4:
        (n % 2 ? scatter_odd_type4 : scatter_even_type4)(line, k, value);
        break;
    case BRIM_R2HC:
        put_both_ends(line, k, value);
        break;
    case BRIM_HC2R:
        put(line, k, IR_NONE, value.re);
        break;
    default: {
        const ir_value first = ir_sub(b, value.re, value.im);

        put_both_ends(line, k, (ir_complex){first, ir_add(b, value.re, value.im)});
    }
    }
}

/* ---- A line in registers, where every index and guard is a constant ---- */

static ir_value *register_at(const r2r_line *line, ir_value index, ir_value guard)
{
    const ir_builder *b = line->pb->b;
    ir_complex *v = line->context;

    return guard == IR_NONE || ir_at(b, guard)->integer ? &v[ir_at(b, index)->integer].re : NULL;
}

static ir_value read_register(const r2r_line *line, ir_value index, ir_value guard)
{
    const ir_value *source = register_at(line, index, guard);

    return source ? *source : ir_real(line->pb->b, line->pb->real, 0);
}

static void write_register(const r2r_line *line, ir_value index, ir_value guard, ir_value value)
{
    ir_value *target = register_at(line, index, guard);

    if (target)
        *target = value;
}

void build_r2r(const pass_builder *pb, const problem_axis *axis, ir_complex *v)
{
    const r2r_line line = {pb, axis, read_register, write_register, v};
    const problem_axis fft = axis_fft(axis);
    const int n = (int)fft.n;
    ir_complex values[MAX_ITEM_POINTS];

    for (int j = 0; j < n; j++)
        values[j] = fft.kind == BRIM_C2R && 2 * j > n ? ir_conjugate(pb->b, values[n - j])
                                                      : r2r_gather(&line, ir_int(pb->b, IR_I32, j));
    if (n > MAX_BUTTERFLY)
        build_half_length_dft(pb->b, fft.kind, values, n);
    else /* which has fewer operations, once those on zeros and for unused bins are gone */
        build_dft(pb->b, values, n, -1);
    for (int k = 0; k < (fft.kind == BRIM_R2C ? n / 2 + 1 : n); k++)
        r2r_scatter(&line, ir_int(pb->b, IR_I32, k), values[k]);
}
