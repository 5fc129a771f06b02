#include "cpu/shifts.h"

#include "cpu/outer_steps.h"

_Static_assert(LONGEST_BYTES <= UINT16_MAX, "a piece's offsets reach the whole array");

typedef struct shift_writer {
    const problem *problem;
    side side;
    int last_axis; /* that is centred; each of its lines is two runs */
    ptrdiff_t piece_bytes;
    piece_move *next;
} shift_writer;

/* The index that moves to 0. */
static int64_t first_index(const shift_writer *w, int axis)
{
    const int64_t n = array_on(w->problem, w->side)->length[axis];

    return !is_centered(w->problem, w->side, axis) ? 0 : w->side == FROM ? n / 2 : n - n / 2;
}

static ptrdiff_t stride_bytes(const shift_writer *w, int axis)
{
    return array_on(w->problem, w->side)->stride[axis] * (ptrdiff_t)precision_bytes(w->problem->precision);
}

/* The last piece steps back. */
static void list_run(shift_writer *w, ptrdiff_t from, ptrdiff_t to, ptrdiff_t bytes)
{
    for (ptrdiff_t next = 0; next < bytes; next += w->piece_bytes) {
        const ptrdiff_t at = min64(next, bytes - w->piece_bytes);

        *w->next++ = (piece_move){(uint16_t)(from + at), (uint16_t)(to + at)};
    }
}

static void list_pieces(shift_writer *w, int axis, ptrdiff_t from, ptrdiff_t to)
{
    const int64_t n = array_on(w->problem, w->side)->length[axis];
    const int64_t first = first_index(w, axis);
    const ptrdiff_t stride = stride_bytes(w, axis);

    if (axis == w->last_axis) {
        list_run(w, from + first * stride, to, (n - first) * stride);
        list_run(w, from, to + (n - first) * stride, first * stride);
        return;
    }
    for (int64_t i = 0; i < n; i++)
        list_pieces(w, axis + 1, from + (first + i) % n * stride, to + i * stride);
}

brim_status plan_shift(table_store *store, const problem *p, side s, const isa *widest, shift *result)
{
    shift_writer w = {p, s, .last_axis = p->rank - 1};

    while (!is_centered(p, s, w.last_axis))
        w.last_axis--;

    const ptrdiff_t line_bytes = array_on(p, s)->length[w.last_axis] * stride_bytes(&w, w.last_axis);
    const ptrdiff_t shorter_run = array_on(p, s)->length[w.last_axis] / 2 * stride_bytes(&w, w.last_axis);
    const kernel_set *kernels = kernels_filled_by(widest, p->precision, shorter_run);
    const ptrdiff_t bytes_of[PIECE_SIZES] = {kernels->real_bytes, complex_bytes(kernels), vector_bytes(kernels)};
    piece_size size = PIECE_OF_VECTOR;

    while (size > PIECE_OF_REAL && bytes_of[size] > shorter_run)
        size--;
    w.piece_bytes = bytes_of[size];

    const int64_t count = item_bytes(p, s) / line_bytes *
                          (divide_up(shorter_run, w.piece_bytes) + divide_up(line_bytes - shorter_run, w.piece_bytes));

    w.next = table_new(store, p->batch[0] * count, sizeof(piece_move));
    if (!w.next)
        return BRIM_ERROR_MEMORY;
    *result = (shift){kernels->tile->move_pieces[size], w.next, count * (ptrdiff_t)sizeof(piece_move)};
    for (int64_t i = 0; i < p->batch[0]; i++)
        list_pieces(&w, 0, i * item_bytes(p, s), i * item_bytes(p, s));
    return BRIM_OK;
}
