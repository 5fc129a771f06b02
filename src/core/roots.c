#include "core/roots.h"

#include "core/integers.h"
#include "core/memory.h"

#include <math.h>
#include <stdlib.h>

/* The angle (pi / 4) * eighths / n, for eighths from 0 to n. */
static complex_double first_octant(int64_t eighths, int64_t n)
{
    const long double quarter_pi = 0.785398163397448309615660845819875721L;

    if (eighths == n) /* both parts must round alike, or symmetric butterflies lose their symmetry */
        return (complex_double){sqrt(0.5), sqrt(0.5)};

    /* sinl() is slow, so take the double nearest the angle and correct to first order for what that drops. */
    const long double angle = quarter_pi * (long double)eighths / (long double)n;
    const double head = (double)angle;
    const double tail = (double)(angle - head);
    const double cosine = cos(head);
    const double sine = sin(head);

    return (complex_double){cosine - tail * sine, sine + tail * cosine};
}

complex_double root_of_unity(int64_t k, int64_t n)
{
    const int64_t near = k > -n && k < n ? k : k % n;
    const int64_t eighths = 8 * (near < 0 ? near + n : near);
    const int64_t octant = eighths / n;
    const int64_t rest = eighths % n;
    complex_double root = first_octant(octant % 2 ? n - rest : rest, n);

    if (octant % 2)
        root = (complex_double){root.im, root.re};
    for (int64_t quarter = 0; quarter < octant / 2; quarter++)
        root = (complex_double){0.0 - root.im, root.re};
    return root;
}

void put_all_roots(complex_double *roots, int64_t n, int sign)
{
    for (int64_t j = 0; j < n; j++) {
        if (2 * j > n)
            roots[j] = (complex_double){roots[n - j].re, 0.0 - roots[n - j].im};
        else if (4 * j > n && n % 2 == 0)
            roots[j] = (complex_double){0.0 - roots[n / 2 - j].re, roots[n / 2 - j].im};
        else if (8 * j > n && n % 4 == 0)
            roots[j] = (complex_double){0.0 + sign * roots[n / 4 - j].im, sign * roots[n / 4 - j].re};
        else
            roots[j] = root_of_unity(sign * j, n);
    }
}

/* To full relative accuracy, however small the angle. */
static complex_double root_less_one(int64_t k, int64_t n)
{
    const complex_double root = root_of_unity(k, n);

    return (complex_double){root.re > 0.5 ? -root.im * root.im / (1 + root.re) : root.re - 1, root.im};
}

int64_t root_table_numbers(int64_t order)
{
    const int64_t fine_count = (int64_t)1 << floor_log2(order) / 2;

    return fine_count + divide_up(order, fine_count);
}

root_table root_table_in(complex_double *numbers, int64_t order, int sign)
{
    const int shift = floor_log2(order) / 2;
    const int64_t fine_count = (int64_t)1 << shift;

    for (int64_t k = 0; k < fine_count; k++)
        numbers[k] = root_less_one(sign * k, order);
    if (order % fine_count == 0)
        put_all_roots(numbers + fine_count, order >> shift, sign);
    else
        for (int64_t k = 0; k * fine_count < order; k++)
            numbers[fine_count + k] = root_of_unity(sign * k * fine_count, order);
    return (root_table){shift, numbers + fine_count, numbers};
}

brim_status put_chirp(int real_bytes, void *table, int64_t n, int sign, double scale)
{
    complex_double *numbers = host_aligned((size_t)root_table_numbers(2 * n), sizeof *numbers);

    if (!numbers)
        return BRIM_ERROR_MEMORY;

    const root_table roots = root_table_in(numbers, 2 * n, sign);

    /* Number n - j is number j, negated for odd n. */
    for (int64_t j = 0, square = 0; 2 * j <= n; j++) {
        const complex_double value = complex_scaled(root_at(&roots, square), scale);

        put_complex(real_bytes, table, j, value);
        if (j > 0)
            put_complex(real_bytes, table, n - j, complex_scaled(value, n % 2 ? -1 : 1));
        square += 2 * j + 1;
        square -= square < 2 * n ? 0 : 2 * n;
    }
    free(numbers);
    return BRIM_OK;
}
