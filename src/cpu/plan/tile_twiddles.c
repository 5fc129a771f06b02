#include "cpu/plan/tile_twiddles.h"

/* A longer table would spare little: its lines are so long that their tiles are wide, and wait for memory. */
enum { LONGEST_TABLE_BYTES = 1 << 20 };

int64_t tile_twiddles_scratch(const pass *p)
{
    if (p->kind == PASS_REAL)
        return complex_bytes(p->kernels);
    if (!has_tile_twiddles(p))
        return 0;
    return tile_twiddle_count(p) * (twiddles_in_butterflies(p) ? vector_bytes(p->kernels) : complex_bytes(p->kernels));
}

static void put_row(const pass *p, int64_t row, char *twiddles)
{
    const int real_bytes = p->kernels->real_bytes;
    const root_table roots = p->roots;
    const int64_t count = tile_twiddle_count(p);
    const int64_t first_negative = p->transposed ? first_negative_output(p) : count;
    int64_t exponent = 0;

    for (const loop *l = p->loops + p->loop_count - 1; row > 0; l--) {
        if (l->exponent) {
            exponent += row % l->count * l->exponent;
            row /= l->count;
        }
    }
    for (int64_t k = 0; k < count; k++) {
        const complex_double root = root_at(&roots, (k < first_negative ? k : count - k) * exponent);

        put_complex(real_bytes, twiddles, k,
                    complex_scaled((complex_double){root.re, k < first_negative ? root.im : -root.im},
                                   p->scale * centering_sign(p->centers, exponent, k)));
    }
}

brim_status make_tile_twiddles(table_store *store, pass *p)
{
    const ptrdiff_t row_bytes = tile_twiddle_count(p) * complex_bytes(p->kernels);
    int64_t rows = 1;

    for (int i = 0; i < p->loop_count; i++)
        rows *= p->loops[i].exponent ? p->loops[i].count : 1;
    if (!has_tile_twiddles(p) || rows * row_bytes > LONGEST_TABLE_BYTES)
        return BRIM_OK;

    char *table = table_new(store, rows, row_bytes);

    for (int64_t row = 0; table && row < rows; row++)
        put_row(p, row, table + row * row_bytes);
    p->tile_twiddles = table;
    return table ? BRIM_OK : BRIM_ERROR_MEMORY;
}

const char *tile_twiddles_at(const pass *p, const int64_t *index, char *scratch)
{
    int64_t row = 0;

    for (int i = 0; i < p->loop_count; i++)
        row = p->loops[i].exponent ? row * p->loops[i].count + index[i] : row;
    if (p->tile_twiddles)
        return p->tile_twiddles + row * tile_twiddle_count(p) * complex_bytes(p->kernels);
    put_row(p, row, scratch);
    return scratch;
}
