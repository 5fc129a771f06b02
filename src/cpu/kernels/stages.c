#include "cpu/kernels/stages.h"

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
        if (i == 0)
            op->from = from.area;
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

void multiply_outputs(tile_op *last, span by, ptrdiff_t step)
{
    last->run = last->stage->variants[last->stage->before == 1 ? MULTIPLYING : TWIDDLED_MULTIPLYING];
    last->by = by;
    last->by_stride = last->stage->before * by.pitch;
    last->by_step = step;
}
