#include "core/roots.h"

#include "core/integers.h"

#include <math.h>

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
    const int64_t eighths = 8 * (k % n < 0 ? k % n + n : k % n);
    const int64_t octant = eighths / n;
    const int64_t rest = eighths % n;
    complex_double root = first_octant(octant % 2 ? n - rest : rest, n);

    if (octant % 2)
        root = (complex_double){root.im, root.re};
    for (int64_t quarter = 0; quarter < octant / 2; quarter++)
        root = (complex_double){0.0 - root.im, root.re};
    return root;
}

complex_double root_less_one(int64_t k, int64_t n)
{
    const double half_sine = root_of_unity(k, 2 * n).im;

    return (complex_double){-2 * half_sine * half_sine, root_of_unity(k, n).im};
}

complex_double chirp(int64_t j, int64_t n, int sign)
{
    return root_of_unity(sign * multiply_mod(j, j, 2 * n), 2 * n);
}
