#include "cpu/r2r_weights.h"

#include <math.h>

/* The weight of input j in output k is 2 cos or 2 sin of pi (j + in / 2) (k + out / 2) / (n + longer). */
typedef struct definition {
    int in;
    int out;
    int longer;
    bool sine;
} definition;

static const definition DEFINITIONS[BRIM_DHT + 1] = {
    [BRIM_DCT1] = {0, 0, -1, false}, [BRIM_DCT2] = {1, 0, 0, false}, [BRIM_DCT3] = {0, 1, 0, false},
    [BRIM_DCT4] = {1, 1, 0, false},  [BRIM_DST1] = {2, 2, 1, true},  [BRIM_DST2] = {1, 2, 0, true},
    [BRIM_DST3] = {2, 1, 0, true},   [BRIM_DST4] = {1, 1, 0, true},
};

void start_r2r_weights(r2r_weights *w, const problem_axis *axis)
{
    w->axis = axis;
    w->period = (int)axis->n + DEFINITIONS[axis->r2r].longer;
    for (int k = 0; k < 2 * w->period; k++)
        w->roots[k] = root_of_unity(k, 8 * (int64_t)w->period);
}

static complex_double root_of(const r2r_weights *w, int power)
{
    complex_double root = w->roots[power % (2 * w->period)];

    for (int quarters = power / (2 * w->period) % 4; quarters > 0; quarters--)
        root = (complex_double){-root.im, root.re};
    return root;
}

static double half_complex_weight(const r2r_weights *w, int j, int k)
{
    const int n = w->period;
    const int bin = w->axis->r2r == BRIM_R2HC ? k : j;
    const complex_double root = root_of(w, 8 * j * k);
    const double part = 2 * bin > n ? root.im : root.re;

    if (w->axis->r2r == BRIM_DHT)
        return root.re + root.im;
    return w->axis->r2r == BRIM_HC2R && 2 * bin % n != 0 ? 2 * part : part;
}

/* A point that lies on a wall of the symmetric extension is not doubled by it. */
double r2r_weight(const r2r_weights *w, int j, int k)
{
    if (w->axis->r2r >= BRIM_R2HC)
        return half_complex_weight(w, j, k);

    const definition *d = &DEFINITIONS[w->axis->r2r];
    const int in = 2 * j + d->in;
    const int out = 2 * k + d->out;
    const complex_double root = root_of(w, in * out);
    const double in_weight = in % (2 * w->period) != 0 ? 2 : w->axis->orthogonal ? M_SQRT2 : 1;
    const double out_weight = out % (2 * w->period) == 0 && w->axis->orthogonal ? M_SQRT1_2 : 1;

    return (d->sine ? root.im : root.re) * in_weight * out_weight;
}
