#include "schedule.h"

#include "status.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* More slices hide more of the transform behind the exchange, and smaller messages lose bandwidth to latency. */
enum { MOST_SLICES = 8, LEAST_MESSAGE_BYTES = 256 << 10 };

/* A stage may give one rank this many times an even share, if that saves a reshape. */
enum { MOST_IMBALANCE = 2 };

box stage_box(const problem *p, const stage *st, int rank, side s)
{
    box b = st->boxes[rank];

    if (st->axes & p->halved) {
        const int d = __builtin_ctz(p->halved);

        b.count[d] = problem_domain(p, stage_done(st, s)).count[d];
    }
    return b;
}

static dimensions whole_dimensions(const schedule *s, const box *boxes, side end)
{
    const box domain = problem_domain(&s->problem, done_at(&s->problem, end));
    dimensions whole = ~0U;

    for (int rank = 0; rank < s->ranks; rank++)
        for (int d = 0; d < DIMENSIONS && box_volume(&boxes[rank]) > 0; d++)
            if (boxes[rank].count[d] != domain.count[d])
                whole &= ~only(d);
    return whole;
}

/* Real and complex rows lie on one another in the workspace only with all that follows them. */
static dimensions undivided(const problem *p, dimensions axes)
{
    return axes & p->halved ? axes | ~(p->halved - 1) : axes;
}

static brim_status add_stage(schedule *s, dimensions axes, const box *boxes)
{
    stage *st = &s->stages[s->count];

    *st = (stage){.done = s->count ? stage_done(st - 1, AFTER) : 0, .axes = axes, .slices = 1};
    st->boxes = calloc((size_t)s->ranks, sizeof(box));
    if (!st->boxes)
        return OUT_OF_MEMORY();
    if (boxes)
        memcpy(st->boxes, boxes, (size_t)s->ranks * sizeof(box));
    s->count++;
    return BRIM_OK;
}

typedef struct choice {
    grid grid;
    double imbalance; /* the largest box, over an even share */
    double cost;
} choice;

/* The slowest rank sets the pace of the transforms and of two reshapes. Whatever stays on its rank is not sent, which
 * also lines the grid up with those before and after, so that ranks talk only within their rows or columns. */
static choice rate_grid(const schedule *s, grid g, const box *domain, const box *next)
{
    const box largest = grid_box(&g, domain, 0);
    const double volume = (double)box_volume(domain), imbalance = (double)box_volume(&largest) * s->ranks / volume;
    int64_t staying = 0;

    for (int rank = 0; rank < s->ranks; rank++) {
        const box mine = grid_box(&g, domain, rank);
        const box before = stage_box(&s->problem, &s->stages[s->count - 1], rank, AFTER);

        staying += box_shared_volume(&mine, &before) + (next ? box_shared_volume(&mine, &next[rank]) : 0);
    }
    return (choice){g, imbalance, 3 * imbalance - (double)staying / volume};
}

/* For a stage after the latest. `next` is NULL unless the boxes after it are known. */
static choice best_grid(const schedule *s, dimensions axes, const box *next)
{
    const problem *p = &s->problem;
    const box domain = problem_domain(p, stage_done(&s->stages[s->count - 1], AFTER));
    const dimensions whole = undivided(p, axes);
    choice best = {.cost = INFINITY};

    for (int a = 0; a <= p->fft.rank; a++) {
        for (int b = 0; b <= p->fft.rank; b++) {
            if ((whole & (only(a) | only(b))) || (a != b && (domain.count[a] == 1 || domain.count[b] == 1)))
                continue;
            for (int row = a == b ? 1 : 2; row <= (a == b ? 1 : s->ranks / 2); row++) {
                const choice c =
                    s->ranks % row ? best : rate_grid(s, (grid){{a, b}, {s->ranks / row, row}}, &domain, next);

                if (c.cost < best.cost)
                    best = c;
            }
        }
    }
    return best;
}

/* Takes as many of `pending` as leave the ranks balanced. R2C halves an axis first, and C2R last. */
static brim_status add_middle_stage(schedule *s, dimensions pending, const box *out)
{
    const problem *p = &s->problem;
    dimensions axes = pending;
    choice c = best_grid(s, axes, out);

    while (c.imbalance > MOST_IMBALANCE && (axes & (axes - 1))) {
        axes &= ~only(p->fft.kind == BRIM_C2R ? 31 - __builtin_clz(axes) : __builtin_ctz(axes));
        c = best_grid(s, axes, NULL);
    }
    TRY(add_stage(s, axes, NULL));

    const stage *st = &s->stages[s->count - 1];
    const box domain = problem_domain(p, st->done);

    for (int rank = 0; rank < s->ranks; rank++)
        st->boxes[rank] = grid_box(&c.grid, &domain, rank);
    return BRIM_OK;
}

static bool has_boxes(const schedule *s, const stage *st, const box *out)
{
    for (int rank = 0; rank < s->ranks; rank++) {
        const box after = stage_box(&s->problem, st, rank, AFTER);

        if (box_shared_volume(&after, &out[rank]) != box_volume(&out[rank]))
            return false;
    }
    return true;
}

/* The rank with the largest box decides for all. */
static void choose_slices(schedule *s, int index)
{
    const problem *p = &s->problem;
    stage *st = &s->stages[index];
    int busiest = 0, pieces = 0;

    for (int rank = 1; rank < s->ranks; rank++)
        if (box_volume(&st->boxes[rank]) > box_volume(&st->boxes[busiest]))
            busiest = rank;
    for (int rank = 0; rank < s->ranks; rank++) {
        const box piece = schedule_piece(s, index, 0, busiest, rank);

        pieces += box_volume(&piece) > 0;
    }

    const box b = stage_box(p, st, busiest, AFTER);
    const int64_t bytes = box_volume(&b) * problem_element_bytes(p, stage_done(st, AFTER));
    const int64_t wanted = smaller(MOST_SLICES, bytes / larger(pieces, 1) / LEAST_MESSAGE_BYTES);

    for (int d = 0; d < DIMENSIONS; d++) {
        if (!(undivided(p, st->axes) & only(d)) && smaller(wanted, b.count[d]) > st->slices) {
            st->slices = (int)smaller(wanted, b.count[d]);
            st->cut = d;
        }
    }
}

brim_status schedule_create(schedule *s, const box *in, const box *out, bool shares_memory)
{
    const problem *p = &s->problem;
    const dimensions all = p->transformed;
    dimensions first = all & whole_dimensions(s, in, BEFORE), last = all & whole_dimensions(s, out, AFTER);

    /* No complex transform can run on the real array's side of the real one. */
    if (p->halved) {
        dimensions *real_end = p->fft.kind == BRIM_R2C ? &first : &last;
        dimensions *complex_end = p->fft.kind == BRIM_R2C ? &last : &first;

        *real_end = *real_end & p->halved ? *real_end : 0;
        *complex_end &= *complex_end == all ? all : ~p->halved;
    }

    /* Data must be moved out of shared memory anyway, so that trip may as well transform an axis. */
    const dimensions either = first & last & ~p->halved;

    if (shares_memory && first != all && !(last & ~first) && (first & (first - 1)))
        first &= ~(either & -either);
    last &= ~first;
    TRY(add_stage(s, first, in));
    if (first == all && has_boxes(s, &s->stages[0], out))
        return BRIM_OK;
    for (dimensions pending; (pending = all & ~last & ~stage_done(&s->stages[s->count - 1], AFTER));)
        TRY(add_middle_stage(s, pending, out));
    TRY(add_stage(s, last, out));
    for (int i = 0; i < s->count - 1 && !shares_memory; i++)
        choose_slices(s, i);
    return BRIM_OK;
}

void schedule_destroy(schedule *s)
{
    while (s->count > 0)
        free(s->stages[--s->count].boxes);
}

box schedule_piece(const schedule *s, int index, int slice, int from, int to)
{
    const stage *st = &s->stages[index];
    const box held = box_part(stage_box(&s->problem, st, from, AFTER), st->cut, slice, st->slices);
    const box wanted = stage_box(&s->problem, st + 1, to, BEFORE);

    return box_intersection(&held, &wanted);
}

void schedule_count(const schedule *s, int rank, brim_mpi_counts *counts)
{
    for (int i = 0; i < s->count - 1; i++) {
        for (int slice = 0; slice < s->stages[i].slices; slice++) {
            for (int peer = 0; peer < s->ranks; peer++) {
                const box piece = peer == rank ? (box){0} : schedule_piece(s, i, slice, rank, peer);

                counts->messages += box_volume(&piece) > 0;
                counts->bytes += box_volume(&piece) * problem_element_bytes(&s->problem, s->stages[i + 1].done);
            }
        }
    }
}
