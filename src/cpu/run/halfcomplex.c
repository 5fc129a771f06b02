/* The half-complex form, in which an odd real line of n points takes only n scalars between its passes.
 *
 * Let the factors that have been transformed make the index k, below their product m. Numbers k and m - k say the same,
 * so only one is kept: the one whose lowest nonzero mixed-radix place is in the lower half. Its parts take the scalars
 * of both, and a number with k = 0 is real. Each tile then writes just the scalars that it has read. */
#include "cpu/run/tile.h"

typedef struct halfcomplex_line {
    const pass *pass;
    const endpoint *endpoint;
    char *start;
    int64_t n;
    ptrdiff_t imaginary;
} halfcomplex_line;

/* Of an array of bins, the real parts are the lower scalars, and the imaginary ones the upper scalars backwards. */
static char *scalar_at(const halfcomplex_line *line, int64_t index)
{
    if (line->endpoint->symmetry == SYMMETRY_HARTLEY || 2 * index < line->n)
        return line->start + index * line->endpoint->bin_stride;
    return line->start + (line->n - index) * line->endpoint->bin_stride + line->imaginary;
}

static bool is_kept(const pass *p, int64_t k)
{
    const int64_t *length = p->factor_lengths;

    for (; k % *length == 0; length++)
        k /= *length;
    return 2 * (k % *length) < *length;
}

static complex_double load_number_at(const halfcomplex_line *line, int64_t index)
{
    const kernel_set *kernels = line->pass->kernels;
    const int64_t k = index % line->endpoint->halfcomplex;

    if (k != 0 && !is_kept(line->pass, k))
        return (complex_double){0, 0};
    return (complex_double){
        get_real(kernels->real_bytes, scalar_at(line, index), 0),
        k ? get_real(kernels->real_bytes, scalar_at(line, index + line->endpoint->halfcomplex - 2 * k), 0) : 0};
}

/* What the scalars of a result hold. */
static complex_double finished(const halfcomplex_line *line, int64_t k, complex_double x)
{
    if (line->endpoint->symmetry == SYMMETRY_HARTLEY)
        return (complex_double){x.re + x.im, x.re - x.im};
    return 2 * k < line->n ? x : (complex_double){-x.im, x.re};
}

static void store_number_at(const halfcomplex_line *line, int64_t index, complex_double x)
{
    const kernel_set *kernels = line->pass->kernels;
    const int64_t k = index % line->endpoint->halfcomplex;
    const bool last = line->endpoint->halfcomplex == line->n;

    if (k == 0) {
        put_real(kernels->real_bytes, scalar_at(line, index), 0, x.re);
        if (last && line->endpoint->symmetry != SYMMETRY_HARTLEY)
            put_real(kernels->real_bytes, scalar_at(line, line->n), 0, 0);
    } else if (is_kept(line->pass, k)) {
        const complex_double parts = last ? finished(line, k, x) : x;

        put_real(kernels->real_bytes, scalar_at(line, index), 0, parts.re);
        put_real(kernels->real_bytes, scalar_at(line, index + line->endpoint->halfcomplex - 2 * k), 0, parts.im);
    }
}

void convert_halfcomplex(const tile_op *op, const char *from, char *to, const tile_state *tile)
{
    const cursor *at = (const cursor *)tile;
    const side s = op->from == AREA_FROM ? FROM : TO;
    const pass *p = at->pass;
    const endpoint *end = &p->endpoint[s];
    const ptrdiff_t pitch = s == FROM ? op->out.pitch : op->in.pitch;
    char *staging = s == FROM ? to : (char *)from;
    halfcomplex_line line = {p, end, .n = at->plan->steps.last_length, .imaginary = at->imaginary[end->buffer]};
    const int64_t first = first_index(at, TO);

    line.start = (s == FROM ? (char *)from : to) - first * end->bin_stride;
    for (int64_t element = 0; element < op->elements; element++) {
        for (int64_t lane = 0; lane < op->lanes; lane++) {
            const int64_t index = first + element * p->elements.index_stride[TO] + lane * p->lanes.index_stride[TO];
            char *row = staging + (end->layout == LAYOUT_ROWS ? lane : element) * pitch;
            const int64_t column = end->layout == LAYOUT_ROWS ? element : lane;

            if (s == FROM)
                put_complex(p->kernels->real_bytes, row, column, load_number_at(&line, index));
            else
                store_number_at(&line, index, get_complex(p->kernels->real_bytes, row, column));
        }
    }
}
