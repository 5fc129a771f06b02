#include "cpu/run/tile.h"

#include <string.h>

void compute_twiddles(const move *m, const char *from, char *to, const frame *f)
{
    const pass *p = ((const cursor *)f)->pass;
    const int64_t *index = ((const cursor *)f)->index;
    const kernel_set kernels = *p->kernels;
    const root_table roots = *p->roots;
    int64_t exponent = 0;

    (void)from;
    for (int i = 0; i < p->loop_count; i++)
        exponent += index[i] * p->loops[i].exponent;
    for (int64_t k = 0; k < m->elements; k++)
        put_complex(kernels.real_bytes, to, k, complex_scaled(root_at(&roots, k * exponent), p->scale));
}

void compute_tangle_factor(const move *m, const char *from, char *to, const frame *f)
{
    const pass *p = ((const cursor *)f)->pass;

    (void)m, (void)from;
    put_complex(p->kernels->real_bytes, to, 0, root_at(p->roots, f->first_lane));
}

void multiply_line(const move *m, const char *from, char *to, const frame *f)
{
    const pass *p = ((const cursor *)f)->pass;
    const ptrdiff_t unit = complex_bytes(p->kernels);
    const int64_t valid = max64(0, min64(m->lanes, p->valid - f->first_lane));

    if (valid > 0)
        p->kernels->steps->multiply(from, m->table + f->first_lane * unit, unit, to, valid);
    memset(to + valid * unit, 0, (size_t)((m->lanes - valid) * unit));
}
