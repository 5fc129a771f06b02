#include "cpu/run/tile.h"

#include "cpu/plan/multipliers.h"
#include "cpu/plan/tile_twiddles.h"

#include <string.h>

void find_twiddles(const tile_op *op, const char *from, char *to, const tile_state *tile)
{
    cursor *at = (cursor *)tile;

    (void)from;
    at->tile.multipliers = tile_twiddles_at(at->pass, at->index, to);
    if (twiddles_in_butterflies(at->pass)) {
        at->pass->kernels->tile->repeat(at->tile.multipliers, to, op->elements);
        at->tile.multipliers = to;
    }
}

void find_multipliers(const tile_op *op, const char *from, char *to, const tile_state *tile)
{
    cursor *at = (cursor *)tile;

    (void)op, (void)from, (void)to;
    at->tile.multipliers = tile_multipliers_at(at->pass, at->index);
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
    const char *table = op->table + min64(tile->first_lane, p->valid) * p->unit;

    if (p->conjugates)
        p->kernels->tile->row_of_conjugates(from, to, table, valid * p->unit);
    else if (valid > 0)
        multiply_by_table(p->kernels->tile, &(patch){to, .count = valid, .rows = 1, .staging = (char *)from}, table,
                          p->unit);
    if (valid < op->lanes)
        memset(to + valid * p->unit, 0, (size_t)((op->lanes - valid) * p->unit));
}

static void copy_woven(const tile_op *op, const char *from, char *to, const tile_state *tile, side array)
{
    const int64_t parts = op->pass->endpoint[array].woven;
    tile_op part = *op;

    part.elements /= parts;
    (array == FROM ? &part.out : &part.in)->pitch *= parts;
    for (int64_t i = 0; i < parts; i++)
        op->pass->kernels->tile->copy(&part, from + i * op->in.pitch * (array == FROM ? part.elements : 1),
                                      to + i * op->out.pitch * (array == TO ? part.elements : 1), tile);
}

void load_woven(const tile_op *op, const char *from, char *to, const tile_state *tile)
{
    copy_woven(op, from, to, tile, FROM);
}

void store_woven(const tile_op *op, const char *from, char *to, const tile_state *tile)
{
    copy_woven(op, from, to, tile, TO);
}
