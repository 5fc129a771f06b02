/* Between its passes, an odd real line of n points can lie in n real slots, such as those of its destination.
 *
 * Let the digits that have been transformed make the index k, below their product m. Numbers k and m - k say the same,
 * so only one is kept: the one whose lowest digit that is not 0 is in the lower half. Its parts take the slots of both,
 * and a number with k = 0 is real. Each tile then writes just the slots that it has read. */
#include "cpu/run/tile.h"

typedef struct folded_line {
    const pass *pass;
    const port *port;
    char *start;
    int64_t n;
    ptrdiff_t imaginary;
} folded_line;

/* Of an array of bins, the real parts are the lower slots, and the imaginary ones the upper slots backwards. */
static char *slot_at(const folded_line *line, int64_t index)
{
    if (line->port->symmetry == SYMMETRY_HARTLEY || 2 * index < line->n)
        return line->start + index * line->port->mirror_stride;
    return line->start + (line->n - index) * line->port->mirror_stride + line->imaginary;
}

static bool is_kept(const pass *p, int64_t k)
{
    const int64_t *length = p->digit_lengths;

    for (; k % *length == 0; length++)
        k /= *length;
    return 2 * (k % *length) < *length;
}

static complex_double load_folded(const folded_line *line, int64_t index)
{
    const kernel_set *kernels = line->pass->kernels;
    const int64_t k = index % line->port->folded;

    if (k != 0 && !is_kept(line->pass, k))
        return (complex_double){0, 0};
    return (complex_double){get_real(kernels->real_bytes, slot_at(line, index), 0),
                            k ? get_real(kernels->real_bytes, slot_at(line, index + line->port->folded - 2 * k), 0)
                              : 0};
}

/* What the slots of a result hold. */
static complex_double finished(const folded_line *line, int64_t k, complex_double x)
{
    if (line->port->symmetry == SYMMETRY_HARTLEY)
        return (complex_double){x.re + x.im, x.re - x.im};
    return 2 * k < line->n ? x : (complex_double){-x.im, x.re};
}

static void store_folded(const folded_line *line, int64_t index, complex_double x)
{
    const kernel_set *kernels = line->pass->kernels;
    const int64_t k = index % line->port->folded;
    const bool last = line->port->folded == line->n;

    if (k == 0) {
        put_real(kernels->real_bytes, slot_at(line, index), 0, x.re);
        if (last && line->port->symmetry != SYMMETRY_HARTLEY)
            put_real(kernels->real_bytes, slot_at(line, line->n), 0, 0);
    } else if (is_kept(line->pass, k)) {
        const complex_double parts = last ? finished(line, k, x) : x;

        put_real(kernels->real_bytes, slot_at(line, index), 0, parts.re);
        put_real(kernels->real_bytes, slot_at(line, index + line->port->folded - 2 * k), 0, parts.im);
    }
}

static void move_folded(const move *m, const cursor *at, side s)
{
    const pass *p = at->pass;
    const port *end = &p->port[s];
    const int axis = at->plan->steps.rank - 1;
    const ptrdiff_t pitch = s == FROM ? m->out.pitch : m->in.pitch;
    char *staging = at->frame.slot[s == FROM ? m->to : m->from];
    folded_line line = {p, end, .n = at->plan->steps.axes[axis].n, .imaginary = at->imaginary[end->buffer]};
    int64_t first = 0;

    for (int i = 0; i < p->loop_count; i++)
        first += p->loops[i].axis == axis ? at->index[i] * p->loops[i].step[TO] : 0;
    line.start = at->frame.slot[s == FROM ? SLOT_FROM : SLOT_TO] - first * end->mirror_stride;
    for (int64_t element = 0; element < m->elements; element++) {
        for (int64_t lane = 0; lane < m->lanes; lane++) {
            const int64_t index = first + element * p->elements.step[TO] + lane * p->lanes.step[TO];
            char *row = staging + (end->layout == LAYOUT_ROWS ? lane : element) * pitch;
            const int64_t column = end->layout == LAYOUT_ROWS ? element : lane;

            if (s == FROM)
                put_complex(p->kernels->real_bytes, row, column, load_folded(&line, index));
            else
                store_folded(&line, index, get_complex(p->kernels->real_bytes, row, column));
        }
    }
}

void unfold_tile(const move *m, const char *from, char *to, const frame *f) // NOLINT(readability-non-const-parameter)
{
    (void)from, (void)to;
    move_folded(m, (const cursor *)f, FROM);
}

void fold_tile(const move *m, const char *from, char *to, const frame *f) // NOLINT(readability-non-const-parameter)
{
    (void)from, (void)to;
    move_folded(m, (const cursor *)f, TO);
}
