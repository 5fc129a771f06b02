#include "cpu/stages.h"

void stage_moves(const stages *all, place from, slot between, place to, ptrdiff_t run_bytes, move *moves)
{
    for (int i = 0; i < all->count; i++) {
        const stage *s = &all->stage[i];
        const ptrdiff_t leg = s->after * run_bytes;
        move *m = &moves[i];

        /* The elements between two legs share their twiddles, so they count as one long run. */
        *m = (move){.from = between, .to = between, .elements = s->before, .run_bytes = leg, .sign = all->sign};
        m->in_leg = m->out_leg = leg;
        m->in.pitch = m->out.pitch = s->radix * leg;
        if (i == 0 && (from.span.back || from.span.pitch != run_bytes)) {
            m->elements = s->after;
            m->run_bytes = m->out.pitch = run_bytes;
            m->in = from.span;
            m->in_leg = s->after * from.span.pitch;
        }
        if (i == 0)
            m->from = from.slot;
        if (i == all->count - 1) {
            m->to = to.slot;
            m->out = to.span;
            m->out_leg = s->before * to.span.pitch;
        }
        m->ragged_bytes = m->in.back || m->out.back ? all->vector_bytes : 0;
        m->table = s->twiddles;
        m->order = s->order;
        m->stage = s;
        m->run = s->variants[i == 0 ? PLAIN : TWIDDLED];
    }
}
