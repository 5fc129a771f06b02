#include "cpu/moves.h"

#include "cpu/outer_steps.h"

#include <string.h>

#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* With fewer, the loop would take longer than they do. */
enum { MOVED_TOGETHER = 4 };

ALWAYS_INLINE void move_piece(char *in_array, char *packed, size_t bytes, side s)
{
    memcpy(s == FROM ? packed : in_array, s == FROM ? in_array : packed, bytes);
}

/* Their offsets are loaded first, since a load may wait until the address of each earlier store is known. */
ALWAYS_INLINE char *move_numbers(char *const parts[2], char *packed, const int32_t *list, int count, size_t bytes,
                                 bool is_split, side s)
{
    ptrdiff_t offset[MOVED_TOGETHER];

#pragma GCC unroll 4
    for (int i = 0; i < count; i++)
        offset[i] = list[i];
#pragma GCC unroll 4
    for (int i = 0; i < count; i++, packed += bytes * (1 + is_split)) {
        move_piece(parts[0] + offset[i], packed, bytes, s);
        if (is_split)
            move_piece(parts[1] + offset[i], packed + bytes, bytes, s);
    }
    return packed;
}

/* Each offset is that of the next packed number, which moves in pieces of `bytes`. */
ALWAYS_INLINE void move_listed(const move_list *m, char *const parts[2], char *packed, ptrdiff_t items, size_t bytes,
                               bool is_split, side s)
{
    const int32_t *list = m->offsets;
    const int32_t *end = list + m->per_item * items;

    for (; end - list >= MOVED_TOGETHER; list += MOVED_TOGETHER)
        packed = move_numbers(parts, packed, list, MOVED_TOGETHER, bytes, is_split, s);
    for (; list < end; list++)
        packed = move_numbers(parts, packed, list, 1, bytes, is_split, s);
}

#define MOVE_KERNEL(name, bytes, is_split, s)                                                           \
    static void name(const move_list *m, char *array, char *imaginaries, char *packed, ptrdiff_t items) \
    {                                                                                                   \
        move_listed(m, (char *[]){array, imaginaries}, packed, items, bytes, is_split, s);              \
    }

MOVE_KERNEL(gather_4_bytes, 4, false, FROM)
MOVE_KERNEL(gather_8_bytes, 8, false, FROM)
MOVE_KERNEL(gather_16_bytes, 16, false, FROM)
MOVE_KERNEL(join_floats, 4, true, FROM)
MOVE_KERNEL(join_doubles, 8, true, FROM)
MOVE_KERNEL(scatter_4_bytes, 4, false, TO)
MOVE_KERNEL(scatter_8_bytes, 8, false, TO)
MOVE_KERNEL(scatter_16_bytes, 16, false, TO)
MOVE_KERNEL(split_floats, 4, true, TO)
MOVE_KERNEL(split_doubles, 8, true, TO)

/* By side, the array's form and precision. */
static move_kernel *const NUMBER_KERNELS[SIDE_COUNT][ELEMENT_SPLIT + 1][2] = {
    {{gather_4_bytes, gather_8_bytes}, {gather_8_bytes, gather_16_bytes}, {join_floats, join_doubles}},
    {{scatter_4_bytes, scatter_8_bytes}, {scatter_8_bytes, scatter_16_bytes}, {split_floats, split_doubles}}};

typedef struct array_run {
    int64_t count;
    int64_t stride; /* bytes */
} array_run;

typedef struct move_writer {
    move_kernel *kernel;
    int64_t offsets; /* in the whole list */
    int rank;
    array_run dimensions[MAX_DIMENSIONS]; /* outermost first */
    int64_t vector_reals;                 /* or 0, and numbers move one at a time */
    int64_t listed;                       /* numbers */
    int32_t *next;
} move_writer;

bool moves_can_reach(const problem *p, side s)
{
    const problem_array *array = array_on(p, s);
    int64_t scalars = 0;

    for (int d = 0; d < p->batch_rank; d++)
        scalars += (p->batch[d] - 1) * abs64(array->batch_stride[d]);
    for (int a = 0; a < p->rank; a++)
        scalars += (array->length[a] - 1) * abs64(array->stride[a]);
    return scalars <= INT32_MAX / (int64_t)precision_bytes(p->precision);
}

/* The last vector of a run steps back. */
static void list_run(move_writer *w, int64_t offset)
{
    const array_run run = w->dimensions[w->rank - 1];

    for (int64_t next = 0; next < run.count; next += max64(w->vector_reals, 1)) {
        const int64_t at = min64(next, run.count - w->vector_reals);

        *w->next++ = (int32_t)(offset + at * run.stride);
        if (w->vector_reals)
            *w->next++ = (int32_t)((w->listed + at) * 2 * run.stride);
    }
    w->listed += run.count;
}

static void list_from(move_writer *w, int level, int64_t offset)
{
    if (level == w->rank - 1)
        list_run(w, offset);
    for (int64_t i = 0; level < w->rank - 1 && i < w->dimensions[level].count; i++)
        list_from(w, level + 1, offset + i * w->dimensions[level].stride);
}

/* The first dimension is never merged, since a call may have fewer of its items. */
static void add_dimension(move_writer *w, array_run d)
{
    if (w->rank > 0 && d.count == 1)
        return;
    if (w->rank > 1 && w->dimensions[w->rank - 1].stride == d.count * d.stride)
        d.count *= w->dimensions[--w->rank].count;
    w->dimensions[w->rank++] = d;
}

/* All but where it writes. */
static move_writer writer_for(const problem *p, side s, const isa *widest)
{
    const problem_array *array = array_on(p, s);
    const int64_t real_bytes = (int64_t)precision_bytes(p->precision);
    const int64_t numbers = problem_items(p) * item_numbers(p, s);
    move_writer w = {NUMBER_KERNELS[s][array->form][p->precision], .offsets = numbers};

    for (int d = 0; d < p->batch_rank; d++)
        add_dimension(&w, (array_run){p->batch[d], array->batch_stride[d] * real_bytes});
    for (int a = 0; a < p->rank; a++)
        add_dimension(&w, (array_run){array->length[a], array->stride[a] * real_bytes});

    const array_run run = w.dimensions[w.rank - 1];

    if (array_is_split(array) && w.rank > 1 && run.stride == real_bytes && fills_a_vector(p, run.count * real_bytes)) {
        const kernel_set *kernels = kernels_filled_by(widest, p->precision, run.count * real_bytes);

        w.kernel = s == FROM ? kernels->tile->join_vectors : kernels->tile->split_vectors;
        w.vector_reals = 2 * (int64_t)kernels->lanes;
        w.offsets = numbers / run.count * 2 * divide_up(run.count, w.vector_reals);
    }
    return w;
}

int64_t count_offsets(const problem *p, side s, const isa *widest)
{
    return writer_for(p, s, widest).offsets;
}

brim_status list_moves(table_store *store, const problem *p, side s, const isa *widest, moves *result)
{
    move_writer w = writer_for(p, s, widest);

    w.next = table_new(store, w.offsets, sizeof(int32_t));
    if (!w.next)
        return BRIM_ERROR_MEMORY;
    *result = (moves){w.kernel, {w.next, .per_item = w.offsets / p->batch[0]}};
    list_from(&w, 0, 0);
    return BRIM_OK;
}
