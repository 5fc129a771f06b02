#include "cpu/r2r_matrices.h"

#include "core/integers.h"
#include "core/roots.h"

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

typedef struct matrix {
    const problem_axis *axis;
    definition definition;
    int period;
    complex_double roots[2 * (LONGEST_R2R_MATRIX + 1)]; /* the first quarter of those of order 8 times the period */
} matrix;

static void start_matrix(matrix *m, const problem_axis *axis)
{
    *m = (matrix){axis, DEFINITIONS[axis->r2r], .period = (int)axis->n + DEFINITIONS[axis->r2r].longer};
    for (int k = 0; k < 2 * m->period; k++)
        m->roots[k] = root_of_unity(k, 8 * (int64_t)m->period);
}

static complex_double root_of(const matrix *m, int power)
{
    complex_double root = m->roots[power % (2 * m->period)];

    for (int quarters = power / (2 * m->period) % 4; quarters > 0; quarters--)
        root = (complex_double){-root.im, root.re};
    return root;
}

static double half_complex_weight(const matrix *m, int j, int k)
{
    const int n = m->period;
    const int bin = m->axis->r2r == BRIM_R2HC ? k : j;
    const complex_double root = root_of(m, 8 * j * k);
    const double part = 2 * bin > n ? root.im : root.re;

    if (m->axis->r2r == BRIM_DHT)
        return root.re + root.im;
    return m->axis->r2r == BRIM_HC2R && 2 * bin % n != 0 ? 2 * part : part;
}

/* A point that lies on a wall of the symmetric extension is not doubled by it. */
static double weight_of(const matrix *m, int j, int k)
{
    if (m->axis->r2r >= BRIM_R2HC)
        return half_complex_weight(m, j, k);

    const int in = 2 * j + m->definition.in;
    const int out = 2 * k + m->definition.out;
    const complex_double root = root_of(m, in * out);
    const double in_weight = in % (2 * m->period) != 0 ? 2 : m->axis->orthogonal ? M_SQRT2 : 1;
    const double out_weight = out % (2 * m->period) == 0 && m->axis->orthogonal ? M_SQRT1_2 : 1;

    return (m->definition.sine ? root.im : root.re) * in_weight * out_weight;
}

int64_t r2r_matrices_bytes(const problem *p, const kernel_set *kernels)
{
    const int64_t n = p->axes[p->rank - 1].n;
    const int64_t rows = p->rank > 1 ? p->axes[0].n : 0;

    return (n * round_up(n, 2 * (int64_t)kernels->lanes) + rows * rows) * kernels->real_bytes;
}

void fill_r2r_matrices(const problem *p, const kernel_set *kernels, char *terms)
{
    const int width = 2 * kernels->lanes;
    const int n = (int)p->axes[p->rank - 1].n;
    int64_t at = 0;
    matrix m;

    start_matrix(&m, &p->axes[p->rank - 1]);
    for (int j = 0; j < n; j++) {
        for (int place = 0; place < round_up(n, width); place++) {
            const int k = (int)vector_start(place / width, n, width) + place % width;

            put_real(kernels->real_bytes, terms, at++, k < n ? weight_of(&m, j, k) * p->store.scale : 0);
        }
    }
    if (p->rank == 1)
        return;
    start_matrix(&m, &p->axes[0]);
    for (int k = 0; k < p->axes[0].n; k++)
        for (int j = 0; j < p->axes[0].n; j++)
            put_real(kernels->real_bytes, terms, at++, weight_of(&m, j, k));
}
