#include "cpu/kernels/stages.h"

#include "cpu/kernels/signed_indices.h"

/* How many elements before 0 the digits of the later stages reach. */
static ptrdiff_t negative_elements(const stages *all)
{
    ptrdiff_t count = 0;

    for (const stage *s = all->stage + 1; s < all->stage + all->count; s++)
        count += s->after * (all->sign > 0 ? negative_inputs(s->radix) : s->radix - 1 - negative_inputs(s->radix));
    return count;
}

/* Input 0 of the butterflies that start there lies a whole length further on. */
static void start_below_zero(tile_op *first, const stages *all, ptrdiff_t pitch, ptrdiff_t run_bytes)
{
    const ptrdiff_t below = negative_elements(all);

    first->in_start -= below * pitch;
    first->wrapping.in_wrap = first->in_wrap;
    first->wrapping.groups = below > 0 ? below : PTRDIFF_MAX;
    if (below == 0)
        return;
    first->in_wrap += all->stage->radix * all->stage->after * pitch;
    if (first->elements == 1)
        first->wrapping.upper_bytes = first->run_bytes - below * run_bytes;
}

/* A first stage reverses its inputs around input 0, and a later one from end to end. */
static void reverse_inputs(tile_op *op, const stage *s)
{
    op->in_start = (s->before == 1 ? s->radix : s->radix - 1) * op->in_stride;
    op->in_wrap = -op->in_start;
    op->in_stride = -op->in_stride;
}

void stage_ops(const stages *all, place from, area between, place to, ptrdiff_t run_bytes, tile_op *ops)
{
    for (int i = 0; i < all->count; i++) {
        const stage *s = &all->stage[i];
        const ptrdiff_t stride = s->after * run_bytes;
        tile_op *op = &ops[i];

        /* The elements between a butterfly's inputs share their twiddles, so they count as one long run. */
        *op = (tile_op){.from = between, .to = between, .elements = s->before, .run_bytes = stride, .sign = all->sign};
        op->in_stride = op->out_stride = stride;
        op->in.pitch = op->out.pitch = s->radix * stride;
        if (i == 0 && (from.span.back || from.span.pitch != run_bytes)) {
            op->elements = s->after;
            op->run_bytes = op->out.pitch = run_bytes;
            op->in = from.span;
            op->in_stride = s->after * from.span.pitch;
        }
        if (all->sign < 0)
            reverse_inputs(op, s);
        if (i == 0) {
            op->from = from.area;
            start_below_zero(op, all, from.span.pitch, run_bytes);
        }
        if (i == all->count - 1) {
            op->to = to.area;
            op->out = to.span;
            op->out_stride = s->before * to.span.pitch;
        }
        op->ragged_bytes = op->in.back || op->out.back ? all->vector_bytes : 0;
        op->table = s->twiddles;
        op->order = s->order;
        op->stage = s;
        op->run = s->variants[i == 0 ? PLAIN : TWIDDLED];
    }
}

void split_runs(tile_op *op, ptrdiff_t first_lane, ptrdiff_t lane_bytes)
{
    op->wrapping.upper_bytes = op->run_bytes - first_lane * lane_bytes;
    op->wrapping.lane_bytes = lane_bytes;
}

/* A stage with twiddles takes those of each next group instead, and has one more group for that. */
void rotate_outputs(tile_op *last)
{
    last->wrapping.out_shift = -last->out.pitch;
    last->wrapping.out_wrap = last->stage->radix * last->out_stride;
    last->wrapping.by_shift = last->by.pitch;
    last->wrapping.by_wrap = last->stage->radix * last->by_stride;
}

void multiply_outputs(tile_op *last, span by, ptrdiff_t step)
{
    last->run = last->stage->variants[last->stage->before == 1 ? MULTIPLYING : TWIDDLED_MULTIPLYING];
    last->by = by;
    last->by_stride = last->stage->before * by.pitch;
    last->by_step = step;
}
