#include "ir/functions.h"

#include <float.h>
#include <math.h>

/* The sum of (rate * x)^p / p! over p = first, first + step, ... up to `last`, divided by x^first. `y` is x^step, and
 * each step multiplies by `sign`. */
static ir_value taylor_series(ir_builder *b, ir_value y, long double rate, int sign, int first, int step, int last)
{
    const ir_type type = ir_at(b, y)->type;
    ir_value sum = ir_real(b, type, 0);

    for (int p = last; p >= first; p -= step) {
        long double coefficient = sign < 0 && (p - first) / step % 2 ? -1 : 1;

        for (int factor = 1; factor <= p; factor++)
            coefficient *= rate / factor;
        sum = ir_fma(b, sum, y, ir_real(b, type, (double)coefficient));
    }
    return sum;
}

ir_value ir_negate_if(ir_builder *b, ir_value condition, ir_value x)
{
    return ir_select(b, condition, ir_neg(b, x), x);
}

ir_complex ir_root(ir_builder *b, ir_type type, ir_value k, int64_t n, int sign)
{
    if (ir_at(b, k)->op == IR_CONSTANT) {
        const complex_double root = root_of_unity(sign * ir_at(b, k)->integer, n);

        return (ir_complex){ir_real(b, type, root.re), ir_real(b, type, root.im)};
    }

    /* Whole quarter turns come off in integers, exactly. The rest, at most an eighth either way, is scaled by a power
     * of two, and the series' coefficients carry the remaining factor. */
    const ir_value quarters = ir_mul(b, ir_convert(b, n > INT32_MAX / 16 ? IR_I64 : IR_I32, k), ir_int(b, IR_I32, 4));
    const ir_value quadrant =
        ir_convert(b, IR_I32, ir_div(b, ir_add(b, quarters, ir_plus(b, ir_int(b, IR_I32, 0), n / 2)), n));
    const double unit = ldexp(1, -ilogb((double)n));
    const ir_value x =
        ir_mul(b, ir_convert(b, type, ir_sub(b, quarters, ir_mul(b, quadrant, ir_int(b, ir_at(b, quarters)->type, n)))),
               ir_real(b, type, unit));
    const long double rate = 1.570796326794896619231321691639751442L / (long double)n / unit;
    const int degree = type == IR_F32 ? 10 : 18;
    const ir_value square = ir_mul(b, x, x);
    const ir_value cosine = taylor_series(b, square, rate, -1, 0, 2, degree);
    const ir_value sine = ir_mul(b, taylor_series(b, square, rate, -1, 1, 2, degree - 1), x);

    const ir_value odd = ir_is(b, ir_rem(b, quadrant, 2), 1);
    const ir_value opposite = ir_not(b, ir_below(b, ir_rem(b, quadrant, 4), 2));
    const ir_value re = ir_negate_if(b, opposite, ir_select(b, odd, ir_neg(b, sine), cosine));
    const ir_value im = ir_negate_if(b, opposite, ir_select(b, odd, cosine, sine));

    return (ir_complex){re, sign < 0 ? ir_neg(b, im) : im};
}

/* The natural logarithm of a normal x > 0 times 2^more_exponent: the float's estimate for the mantissa, corrected once.
 */
static ir_value double_log(ir_builder *b, ir_value x, ir_value more_exponent)
{
    const int64_t mantissa_values = (int64_t)1 << (DBL_MANT_DIG - 1);
    const ir_value bits = ir_bits(b, IR_I64, x);
    const ir_value exponent = ir_convert(b, IR_F64, ir_plus(b, ir_div(b, bits, mantissa_values), 1 - DBL_MAX_EXP));
    const ir_value mantissa = ir_fma(b, ir_convert(b, IR_F64, ir_rem(b, bits, mantissa_values)),
                                     ir_real(b, IR_F64, DBL_EPSILON), ir_real(b, IR_F64, 1));
    const ir_value estimate = ir_convert(b, IR_F64, ir_log2(b, ir_convert(b, IR_F32, mantissa)));
    const ir_value inverse = taylor_series(b, estimate, -0.693147180559945309417232121458176568L, 1, 0, 1, 18);
    const ir_value error = ir_fma(b, mantissa, inverse, ir_real(b, IR_F64, -1));
    const ir_value correction = ir_fma(b, ir_mul(b, error, error), ir_real(b, IR_F64, -0.5), error);

    return ir_fma(b, ir_add(b, ir_add(b, exponent, more_exponent), estimate), ir_real(b, IR_F64, M_LN2), correction);
}

ir_value ir_power(ir_builder *b, ir_complex z)
{
    return ir_fma(b, z.re, z.re, ir_mul(b, z.im, z.im));
}

/* double_log() takes its argument's exponent apart exactly, so it is enough that the power be well within range. */
static ir_complex normalize_double(ir_builder *b, ir_complex z, ir_value *exponent)
{
    const int shift = 600;
    const ir_value power = ir_power(b, z);
    const ir_value small = ir_less(b, power, ir_real(b, IR_F64, 0x1p-800));
    const ir_value large = ir_less(b, ir_real(b, IR_F64, 0x1p800), power);
    const double values[2][3] = {{-shift, shift, 0}, {ldexp(1, shift), ldexp(1, -shift), 1}};
    ir_value chosen[2];

    for (int i = 0; i < 2; i++)
        chosen[i] = ir_select(b, small, ir_real(b, IR_F64, values[i][0]),
                              ir_select(b, large, ir_real(b, IR_F64, values[i][1]), ir_real(b, IR_F64, values[i][2])));
    *exponent = ir_add(b, *exponent, chosen[0]);
    return ir_cscale(b, z, chosen[1]);
}

ir_complex ir_normalize(ir_builder *b, ir_complex z, ir_value *exponent)
{
    if (ir_at(b, z.re)->type == IR_F64)
        return normalize_double(b, z, exponent);

    const int unit = 1 << (FLT_MANT_DIG - 1); /* of the exponent's field */
    const int64_t bias = FLT_MAX_EXP - 1;
    const ir_value larger = ir_max(b, ir_max(b, z.re, z.im), ir_neg(b, ir_min(b, z.re, z.im)));
    const ir_value normal = ir_min(b, ir_max(b, larger, ir_real(b, IR_F32, FLT_MIN)), ir_real(b, IR_F32, 1 / FLT_MIN));
    const ir_value field = ir_div(b, ir_bits(b, IR_I32, normal), unit);
    const ir_value inverse = ir_mul(b, ir_sub(b, ir_int(b, IR_I32, 2 * bias), field), ir_int(b, IR_I32, unit));

    *exponent = ir_add(b, *exponent, ir_convert(b, IR_F32, ir_plus(b, field, -bias)));
    return ir_cscale(b, z, ir_bits(b, IR_F32, inverse));
}

ir_value ir_decibels(ir_builder *b, ir_value power, ir_value exponent)
{
    const ir_value twice = ir_add(b, exponent, exponent);

    if (ir_at(b, power)->type == IR_F32)
        return ir_mul(b, ir_add(b, ir_log2(b, power), twice), ir_real(b, IR_F32, 10 * M_LN2 / M_LN10));

    const ir_value positive = ir_less(b, ir_real(b, IR_F64, 0), power);
    const ir_value finite = ir_less(b, power, ir_real(b, IR_F64, INFINITY));
    const ir_value log = double_log(b, ir_select(b, ir_and(b, positive, finite), power, ir_real(b, IR_F64, 1)), twice);
    const ir_value decibels = ir_mul(b, log, ir_real(b, IR_F64, 10 / M_LN10));

    return ir_select(b, finite, ir_select(b, positive, decibels, ir_real(b, IR_F64, -INFINITY)), power);
}
