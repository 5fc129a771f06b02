#include "support.h"

#include "core/factor.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

generator generator_from(uint64_t seed)
{
    return (generator){random_at(seed)};
}

double random_real(generator *g)
{
    return random_real_at(g->index++);
}

int64_t random_between(generator *g, int64_t least, int64_t most)
{
    return least + (int64_t)(random_at(g->index++) % (uint64_t)(most - least + 1));
}

bool one_in(generator *g, int chances)
{
    return random_between(g, 1, chances) == 1;
}

void *must_allocate(size_t count, size_t item_bytes)
{
    void *memory = calloc(count ? count : 1, item_bytes);

    if (!memory) {
        (void)fprintf(stderr, "the test itself could not allocate %zu items of %zu bytes\n", count, item_bytes);
        abort();
    }
    return memory;
}

static int fraction_bits(brim_input type)
{
    return type == BRIM_INPUT_HALF ? 10 : 7;
}

double narrow_value(brim_input type, uint16_t bits)
{
    const int one = 1 << fraction_bits(type);
    const int most = 0x7fff / one;
    const int exponent = (bits & 0x7fff) / one;
    const double finite = ldexp(bits % one + (exponent ? one : 0), (exponent ? exponent : 1) - most / 2) / one;

    return (bits >> 15 ? -1 : 1) * (exponent < most ? finite : bits % one ? NAN : INFINITY);
}

uint16_t narrow_bits(brim_input type, double value)
{
    const int one = 1 << fraction_bits(type);
    const int most = 0x7fff / one;

    if (isnan(value))
        return 0x7fff;

    const int exponent = (int)fmin(most, fmax(1, logb(value) + (most - 1) / 2.0));
    const double magnitude = (exponent - 1) * one + nearbyint(ldexp(fabs(value) * one, most / 2 - exponent));

    return (uint16_t)((signbit(value) ? 0x8000 : 0) + fmin(magnitude, most * one));
}

bool reject(verdict *v, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    if (!v->failed)
        (void)vsnprintf(v->reason, sizeof v->reason, format, arguments);
    va_end(arguments);
    v->failed = true;
    return false;
}

bool succeeded(verdict *v, brim_status status)
{
    return status == BRIM_OK || reject(v, "%s: %s", brim_status_name(status), brim_last_error());
}

double error_bound(const brim_fft *fft)
{
    int64_t points = 1;
    int64_t prime = 1;

    if (fft->steps && fft->steps->storage)
        return fft->steps->storage == BRIM_STORE_HALF ? 5e-4 : 4e-3;
    for (int i = 0; i < fft->rank; i++) {
        points *= fft->n[i];
        prime = max64(prime, largest_prime_factor(fft->n[i] - (fft->r2r[i] == BRIM_DCT1) + (fft->r2r[i] == BRIM_DST1)));
    }
    return (fft->precision == BRIM_DOUBLE ? 1e-15 : 4e-7) * (prime > 31 || points > 1 << 24 ? 2 : 1);
}

bool within_bound(verdict *v, const char *what, double error, double bound)
{
    v->error = isnan(error) ? error : fmax(v->error, error);
    return error <= bound || reject(v, "the error of %s is %.3g, beyond %.3g", what, error, bound);
}
