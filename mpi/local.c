#include "local.h"

#include "host_copy.h"
#include "status.h"

#include <stdlib.h>
#include <string.h>

/* All that differs between the plans of one problem. It has no padding, so that it can be compared as bytes. */
typedef struct plan_key {
    int64_t done, axes, cut, in_place;
    int64_t count[DIMENSIONS], from[DIMENSIONS], to[DIMENSIONS];
} plan_key;

typedef struct known_plan {
    plan_key key;
    brim_plan *plan;
    struct known_plan *next;
} known_plan;

void local_plans_destroy(local_plans *plans)
{
    for (known_plan *k; (k = plans->known); free(k)) {
        plans->known = k->next;
        brim_plan_destroy(k->plan);
    }
}

static void add_batch(brim_layout *layout, const plan_key *key, int d)
{
    if (key->count[d] == 1 || (key->axes & only(d)))
        return;
    if (layout->batch_rank < BRIM_MAX_RANK) { /* more are refused */
        layout->batch[layout->batch_rank] = key->count[d];
        layout->batch_in_stride[layout->batch_rank] = key->from[d];
        layout->batch_out_stride[layout->batch_rank] = key->to[d];
    }
    layout->batch_rank++;
}

static brim_status create(const local_plans *plans, const plan_key *key, brim_plan **plan)
{
    const problem *p = plans->problem;
    const dimensions done = (dimensions)key->done, axes = (dimensions)key->axes;
    brim_layout layout = {BRIM_LAYOUT_INIT};
    brim_fft fft = {BRIM_FFT_INIT, .direction = p->fft.direction, .precision = p->fft.precision, .layout = &layout};

    fft.kind = axes & p->halved ? p->fft.kind : problem_is_real(p, done) ? BRIM_R2R : BRIM_C2C;
    fft.flags = (key->in_place ? BRIM_IN_PLACE : 0) | (axes ? p->fft.flags & BRIM_ORTHOGONAL : 0);
    fft.scale = axes && (done | axes) == p->transformed ? p->fft.scale : 1;
    fft.max_workspace = p->fft.max_workspace;
    if (!axes) { /* a copy is a batch of transforms of one point */
        fft.n[fft.rank] = 1;
        fft.r2r[fft.rank++] = fft.kind == BRIM_R2R ? BRIM_DHT : BRIM_USUAL_R2R;
    }
    add_batch(&layout, key, (int)key->cut); /* first, so that a call can shorten it */
    for (int d = 0; d < DIMENSIONS; d++) {
        if (axes & only(d)) {
            layout.in_stride[fft.rank] = key->from[d];
            layout.out_stride[fft.rank] = key->to[d];
            fft.r2r[fft.rank] = p->fft.r2r[d - 1];
            fft.n[fft.rank++] = p->fft.n[d - 1];
        } else if (d != key->cut) {
            add_batch(&layout, key, d);
        }
    }
    return from_library(brim_plan_fft(plan, plans->device, &fft));
}

static bool is_in_place(const local_plans *plans, const local_work *work)
{
    const bool is_whole_transform = work->from.array == INPUT && work->to.array == OUTPUT;

    return work->from.array == work->to.array || (is_whole_transform && (plans->problem->fft.flags & BRIM_IN_PLACE));
}

static bool is_one_run(const local_work *work, const box *b)
{
    return view_is_contiguous(&work->from, b) && view_is_contiguous(&work->to, b);
}

brim_status local_plan(local_plans *plans, local_work *work, dimensions done)
{
    const box widest = box_part(work->box, work->cut, 0, work->slices);
    plan_key key = {.done = done, .axes = work->axes, .cut = work->cut, .in_place = is_in_place(plans, work)};
    known_plan *k = plans->known;

    if (box_volume(&widest) == 0 || (!key.axes && !key.in_place && (!plans->is_gpu || is_one_run(work, &widest))))
        return BRIM_OK;
    for (int d = 0; d < DIMENSIONS; d++) {
        key.count[d] = widest.count[d];
        key.from[d] = work->from.stride[d];
        key.to[d] = work->to.stride[d];
    }
    while (k && memcmp(&k->key, &key, sizeof key) != 0)
        k = k->next;
    if (!k) {
        if (!(k = malloc(sizeof *k)))
            return OUT_OF_MEMORY();
        *k = (known_plan){.key = key, .next = plans->known};
        plans->known = k;
        TRY(create(plans, &key, &k->plan));
    }
    work->plan = k->plan;
    if (plans->scratch_bytes < brim_plan_workspace_size(k->plan))
        plans->scratch_bytes = brim_plan_workspace_size(k->plan);
    return BRIM_OK;
}

brim_status local_run(const local_work *work, int slice, const call *c)
{
    const box b = box_part(work->box, work->cut, slice, work->slices);
    const int64_t volume = box_volume(&b);

    if (volume == 0)
        return BRIM_OK;

    const char *from = c->arrays[work->from.array] + view_offset(&work->from, &b);
    char *to = c->arrays[work->to.array] + view_offset(&work->to, &b);
    const bool is_shortened = work->slices > 1 && work->box.count[work->cut] > work->slices;
    const brim_run run = {BRIM_RUN_INIT, .stream = c->stream,
                          .workspace = c->plans->scratch_bytes ? c->arrays[SCRATCH] : NULL,
                          .workspace_bytes = c->plans->scratch_bytes, .batch = is_shortened ? b.count[work->cut] : 0};

    if (work->plan)
        return from_library(brim_execute(work->plan, from, to, &run));
    if (c->plans->is_gpu)
        return from_library(brim_copy_async(c->plans->device, to, from, volume * work->to.element_bytes, c->stream));
    host_copy(to, &work->to, from, &work->from, &b);
    return BRIM_OK;
}

brim_status local_finish(const call *c)
{
    return from_library(brim_stream_synchronize(c->plans->device, c->stream));
}
