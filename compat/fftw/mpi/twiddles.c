#include "twiddles.h"

#include <math.h>
#include <stdlib.h>

/* A root is the product of two, for the low and the high bits of its exponent, so the tables are short. */
struct twiddles {
    ptrdiff_t rows, howmany;
    range columns;
    int low_bits;
    double roots[][2]; /* those of the low bits, and then those of the high ones */
};

twiddles *twiddles_create(matrix m, range columns, ptrdiff_t howmany, int sign)
{
    const ptrdiff_t n = m.rows * m.columns;
    const int low_bits = (ilogb((double)n) + 1) / 2;
    const ptrdiff_t lows = (ptrdiff_t)1 << low_bits, count = lows + (n >> low_bits) + 1;
    twiddles *t = malloc(sizeof *t + (size_t)count * sizeof *t->roots);

    if (!t)
        return NULL;
    *t = (twiddles){.rows = m.rows, .howmany = howmany, .columns = columns, .low_bits = low_bits};
    for (ptrdiff_t i = 0; i < count; i++) {
        const long double angle = 2 * acosl(-1) * (long double)(i < lows ? i : (i - lows) << low_bits) / (long double)n;

        t->roots[i][0] = (double)cosl(angle);
        t->roots[i][1] = (double)sinl(sign == FFTW_FORWARD ? -angle : angle);
    }
    return t;
}

void twiddles_apply(const twiddles *t, pair *block)
{
    const ptrdiff_t lows = (ptrdiff_t)1 << t->low_bits;
    pair *x = block + t->columns.count * t->howmany; /* the factors of row 0 are 1 */

    for (ptrdiff_t row = 1; row < t->rows; row++) {
        for (ptrdiff_t column = t->columns.start; column < t->columns.start + t->columns.count; column++) {
            const double *low = t->roots[row * column & (lows - 1)],
                         *high = t->roots[lows + (row * column >> t->low_bits)];
            const double re = low[0] * high[0] - low[1] * high[1], im = low[0] * high[1] + low[1] * high[0];

            for (ptrdiff_t i = 0; i < t->howmany; i++, x++) {
                const double x_re = (*x)[0], x_im = (*x)[1];

                (*x)[0] = (real)(x_re * re - x_im * im);
                (*x)[1] = (real)(x_re * im + x_im * re);
            }
        }
    }
}
