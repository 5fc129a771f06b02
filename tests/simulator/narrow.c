/* Half and bfloat16 in memory, converted as the hardware does. */
#include "simulator/machine.h"

#include <math.h>

enum { SIGN_BIT = 1 << 15 };

typedef struct narrow_format {
    int unit;           /* of the exponent's field */
    int least_exponent; /* of the smallest subnormal number */
} narrow_format;

static narrow_format format_of(ir_type type)
{
    return type == IR_F16 ? (narrow_format){1 << 10, -24} : (narrow_format){1 << 7, -133};
}

float narrow_load(ir_type type, const void *from)
{
    const narrow_format f = format_of(type);
    const int bits = *(const uint16_t *)from;
    const int magnitude = bits % SIGN_BIT;
    const int shift = magnitude < f.unit ? 0 : magnitude / f.unit - 1;
    float value = ldexpf((float)(magnitude - shift * f.unit), f.least_exponent + shift);

    if (magnitude >= SIGN_BIT - f.unit)
        value = magnitude % f.unit ? NAN : INFINITY;
    return bits >= SIGN_BIT ? -value : value;
}

void narrow_store(ir_type type, float value, void *to)
{
    const narrow_format f = format_of(type);
    const double steps = ldexp(fabsf(value), -f.least_exponent);
    const double shift = fmax(0, logb(steps / f.unit));
    const double magnitude = fmin(nearbyint(steps / exp2(shift)) + shift * f.unit, SIGN_BIT - f.unit);

    *(uint16_t *)to = isnan(value) ? SIGN_BIT - 1 : (uint16_t)(magnitude + (signbit(value) ? SIGN_BIT : 0));
}
