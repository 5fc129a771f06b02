#include "cpu/run/tile.h"

#include <string.h>

void compute_twiddles(const tile_op *op, const char *from, char *to, const tile_state *tile)
{
    const pass *p = ((const cursor *)tile)->pass;
    const int64_t *index = ((const cursor *)tile)->index;
    const kernel_set kernels = *p->kernels;
    const root_table roots = p->roots;
    int64_t exponent = 0;

    (void)from;
    for (int i = 0; i < p->loop_count; i++)
        exponent += index[i] * p->loops[i].exponent;
    for (int64_t k = 0; k < op->elements; k++)
        put_complex(kernels.real_bytes, to, k,
                    complex_scaled(root_at(&roots, k * exponent), p->scale * centering_sign(p->centers, exponent, k)));
}

void compute_real_twiddle(const tile_op *op, const char *from, char *to, const tile_state *tile)
{
    const pass *p = ((const cursor *)tile)->pass;

    (void)op, (void)from;
    put_complex(p->kernels->real_bytes, to, 0, root_at(&p->roots, tile->first_lane));
}

void multiply_line(const tile_op *op, const char *from, char *to, const tile_state *tile)
{
    const pass *p = ((const cursor *)tile)->pass;
    const int64_t valid = max64(0, min64(op->lanes, p->valid - tile->first_lane));

    if (valid > 0)
        multiply_by_table(p->kernels->tile, &(patch){to, .count = valid, .rows = 1, .staging = (char *)from},
                          op->table + tile->first_lane * p->unit, p->unit);
    if (valid < op->lanes)
        memset(to + valid * p->unit, 0, (size_t)((op->lanes - valid) * p->unit));
}
