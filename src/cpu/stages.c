#include "cpu/stages.h"

/* `b` has everything but the outputs' legs. */
static inline void run_stage(const stages *s, butterflies *b, ptrdiff_t out_leg)
{
    b->out_first = s->sign < 0 ? out_leg : (b->stage->radix - 1) * out_leg;
    b->out_leg = s->sign < 0 ? out_leg : -out_leg;
    b->stage->variants[butterfly_variant(b)](b);
}

void stages_run(const stages *s, const span *from, char *tile, const span *to, ptrdiff_t pairs, char *scratch)
{
    const ptrdiff_t pitch = pairs * s->pair_bytes;
    const stage *last = &s->stage[s->count - 1];
    butterflies b;

    b.scratch = scratch;
    b.stage = s->stage;
    b.groups = b.stage->after;
    b.pairs = pairs;
    b.in = *from;
    b.in_leg = b.groups * from->pitch;
    if (b.stage != last) {
        b.out = (span){.data = tile, .pitch = pitch};
        run_stage(s, &b, b.groups * pitch);

        /* From here on the elements between two legs share their twiddles, so they count as one long run. */
        for (b.stage++;; b.stage++) {
            b.groups = b.stage->before;
            b.pairs = b.stage->after * pairs;
            b.in_leg = b.stage->after * pitch;
            b.in = b.out = (span){.data = tile, .pitch = b.stage->radix * b.in_leg};
            if (b.stage == last)
                break;
            run_stage(s, &b, b.in_leg);
        }
    }
    b.out = *to;
    run_stage(s, &b, last->before * to->pitch);
}

void stages_run_packed(const stages *s, char *from, char *to, char *scratch)
{
    stages_run(s, &(span){.data = from, .pitch = s->pair_bytes}, from, &(span){.data = to, .pitch = s->pair_bytes}, 1,
               scratch);
}
