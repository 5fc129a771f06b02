#include "files/element.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

element_type element_floating(brim_precision precision, bool is_complex)
{
    return (element_type){NUMBER_FLOAT, precision == BRIM_DOUBLE ? 8 : 4, is_complex, HOST_IS_BIG_ENDIAN};
}

int64_t element_bytes(element_type type)
{
    return type.is_complex ? 2 * type.number_bytes : type.number_bytes;
}

brim_precision element_precision(element_type type)
{
    return type.number_bytes > (type.kind == NUMBER_FLOAT ? 4 : 3) ? BRIM_DOUBLE : BRIM_FLOAT;
}

bool element_has_host_order(element_type type)
{
    return type.number_bytes == 1 || type.big_endian == HOST_IS_BIG_ENDIAN;
}

static double from_half(uint64_t bits)
{
    const int exponent = (int)(bits >> 10 & 31);
    const double fraction = (double)(bits & 1023);
    double magnitude = fraction == 0 ? INFINITY : NAN;

    if (exponent < 31)
        magnitude = exponent == 0 ? ldexp(fraction, -24) : ldexp(1024 + fraction, exponent - 25);
    return bits >> 15 ? -magnitude : magnitude;
}

/* Three bytes are put together in a register: copied into a word in memory, they would stall its load. */
static inline __attribute__((always_inline)) uint64_t load_bits(const uint8_t *from, int bytes, bool big_endian)
{
    uint64_t bits = 0;

    if (bytes == 3)
        return (uint64_t)from[big_endian ? 2 : 0] | (uint64_t)from[1] << 8 | (uint64_t)from[big_endian ? 0 : 2] << 16;
    memcpy(&bits, from, (size_t)bytes);
    if (big_endian != HOST_IS_BIG_ENDIAN)
        bits = __builtin_bswap64(bits);
    return big_endian ? bits >> (64 - 8 * bytes) : bits;
}

/* Inlined where the type is a constant, this is one load and at most one swap. */
static inline __attribute__((always_inline)) double decode(const uint8_t *from, element_type type, int bytes)
{
    const int spare = 64 - 8 * bytes;
    const uint64_t bits = load_bits(from, bytes, type.big_endian);

    if (type.kind == NUMBER_UNSIGNED)
        return (double)bits;
    if (type.kind == NUMBER_SIGNED)
        return (double)((int64_t)(bits << spare) >> spare);
    if (bytes == 2)
        return from_half(bits);

    const union {
        uint32_t bits;
        float value;
    } narrow = {(uint32_t)bits};
    const union {
        uint64_t bits;
        double value;
    } wide = {bits};

    return bytes == 4 ? narrow.value : wide.value;
}

static inline __attribute__((always_inline)) void convert_run(void *to, brim_precision precision, int64_t step,
                                                              number_run from, double zero, int bytes)
{
    for (int64_t i = 0; i < from.count; i++)
        number_set(to, precision, i * step,
                   decode((const uint8_t *)from.first + i * from.stride, from.type, bytes) - zero);
}

/* The samples of sound files, signed and of up to 24 bits, get loops of their own that decide nothing. */
static inline __attribute__((always_inline)) void convert(void *to, brim_precision precision, int64_t step,
                                                          number_run from, double zero, int bytes)
{
    const int spare = 32 - 8 * bytes;

    if (bytes > 3 || from.type.kind != NUMBER_SIGNED || precision != BRIM_FLOAT || zero != 0) {
        convert_run(to, precision, step, from, zero, bytes);
        return;
    }
    for (int64_t i = 0; i < from.count; i++) {
        const uint64_t bits = load_bits((const uint8_t *)from.first + i * from.stride, bytes, from.type.big_endian);

        ((float *)to)[i * step] = (float)((int32_t)(bits << spare) >> spare);
    }
}

void numbers_convert(void *to, brim_precision precision, int64_t step, number_run from, double zero)
{
    switch (from.type.number_bytes) {
    case 1:
        convert(to, precision, step, from, zero, 1);
        break;
    case 2:
        convert(to, precision, step, from, zero, 2);
        break;
    case 3:
        convert(to, precision, step, from, zero, 3);
        break;
    case 4:
        convert(to, precision, step, from, zero, 4);
        break;
    default:
        convert(to, precision, step, from, zero, 8);
        break;
    }
}

double number_read(const void *from, element_type type)
{
    double value;

    numbers_convert(&value, BRIM_DOUBLE, 1, (number_run){from, 0, 1, type}, 0);
    return value;
}

/* Magnitudes are ordered as their bits are, so the 16 bits that hold the exponent nearly decide. Every processor has a
 * vector maximum for integers of that width. */
static inline __attribute__((always_inline)) int16_t greatest_high_bits(const void *numbers, int64_t count, int words)
{
    typedef int16_t __attribute__((may_alias)) word;
    enum { LANES = 32 };
    const word *from = numbers;
    const int high = HOST_IS_BIG_ENDIAN ? 0 : words - 1;
    int16_t lanes[LANES] = {0}, greatest = 0;
    int64_t i = 0;

    for (; i + LANES <= count * words; i += LANES)
        for (int lane = 0; lane < LANES; lane++)
            lanes[lane] = MAX(lanes[lane], (int16_t)(from[i + lane] & INT16_MAX));
    for (int lane = high; lane < LANES; lane += words)
        greatest = MAX(greatest, lanes[lane]);
    for (i += high; i < count * words; i += words)
        greatest = MAX(greatest, (int16_t)(from[i] & INT16_MAX));
    return greatest;
}

static bool all_zero(const char *bytes, int64_t count)
{
    return bytes[0] == 0 && memcmp(bytes, bytes + 1, (size_t)count - 1) == 0;
}

double numbers_peak(const void *numbers, brim_precision precision, int64_t count)
{
    const bool wide = precision == BRIM_DOUBLE;
    const uint64_t high =
        (uint64_t)(wide ? greatest_high_bits(numbers, count, 4) : greatest_high_bits(numbers, count, 2));
    const union {
        uint64_t bits;
        double value;
    } as_double = {high << 48};
    const union {
        uint32_t bits;
        float value;
    } as_float = {(uint32_t)high << 16};
    double peak = wide ? as_double.value : as_float.value;

    if (peak == 0 && count > 0 && !all_zero(numbers, count * (wide ? 8 : 4)))
        for (int64_t i = 0; i < count; i++) /* the least of the subnormal numbers have no high bits */
            peak = MAX(peak, fabs(number_at(numbers, precision, i)));
    return isnan(peak) ? INFINITY : peak;
}
