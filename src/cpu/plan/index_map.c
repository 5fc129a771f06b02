#include "cpu/plan/index_map.h"

#include "cpu/plan/centering.h"

typedef struct map_writer {
    segment *unused;
    int64_t next; /* the first index that has no segment yet */
    int64_t length;
    int64_t shift; /* the array's element j + shift, modulo its length, is what would be element j uncentred */
} map_writer;

static void add_segment(map_writer *w, int64_t count, int64_t element, segment_kind kind)
{
    const segment added = {w->next + count, element - w->next, kind};

    if (count <= 0)
        return;
    w->next = added.end;
    *w->unused++ = added;
}

/* The next indices are those of `count` elements of the uncentred array, from `first` on. */
static void add_elements(map_writer *w, int64_t first, int64_t count, segment_kind kind)
{
    const int64_t element = (first + w->shift) % w->length;
    const int64_t before_wrap = min64(count, w->length - element);

    add_segment(w, before_wrap, element, kind);
    add_segment(w, count - before_wrap, 0, kind);
}

static void add_zeros_until(map_writer *w, int64_t end)
{
    add_segment(w, end - w->next, w->next, SEGMENT_ABSENT);
}

static void add_modes(map_writer *w, const problem_axis *axis, side s, int64_t modes)
{
    const int64_t nyquist_bins = modes % 2 == 0;
    const int64_t negative = (modes - 1) / 2;

    add_elements(w, 0, negative + 1, SEGMENT_HELD);
    add_elements(w, modes / 2, nyquist_bins, SEGMENT_NYQUIST);
    if (axis_is_halved(axis))
        return;
    add_zeros_until(w, axis->n - negative - (s == FROM ? nyquist_bins : 0));
    add_elements(w, modes / 2, s == FROM ? nyquist_bins : 0, SEGMENT_NYQUIST);
    add_elements(w, modes - negative, negative, SEGMENT_HELD);
}

index_map map_axis(const problem *p, side s, int axis)
{
    const problem_array *array = s == FROM ? &p->in : &p->out;
    const int64_t modes = (s == FROM ? p->load.modes : p->store.modes)[axis];
    index_map map = {.axis = axis, .stride = array->stride[axis] * (ptrdiff_t)scalar_bytes(array->scalar)};
    map_writer w = {map.segments, 0, array->length[axis], centers_by_moving(p, s, axis) ? array->length[axis] / 2 : 0};

    if (modes > 0 && p->axes[axis].kind != BRIM_R2R)
        add_modes(&w, &p->axes[axis], s, modes);
    else
        add_elements(&w, 0, w.length, SEGMENT_HELD);
    add_zeros_until(&w, INT64_MAX);
    return map;
}
