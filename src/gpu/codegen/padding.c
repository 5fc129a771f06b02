#include "gpu/codegen/padding.h"

/* Of element j of a frame, in the signal. */
static ir_value sample_of(const pass_builder *pb, ir_value frame, ir_value j)
{
    const frame_padding *f = &pb->s->problem.load.framing;

    return ir_mad(pb->b, frame, f->hop, ir_plus(pb->b, j, -f->padding));
}

ir_value tile_overhangs(const pass_builder *pb)
{
    ir_builder *b = pb->b;
    const int d = pb->pass->dim_count - 1;
    const ir_value zero = ir_int(b, IR_I32, 0);
    const ir_value last_frame = ir_plus(b, pb->origin[d], pb->pass->dims[d].extent - 1);
    const ir_value end = sample_of(pb, last_frame, ir_plus(b, zero, pb->s->problem.axes[0].n));

    return ir_or(b, ir_below(b, sample_of(pb, pb->origin[d], zero), 0),
                 ir_less(b, ir_parameter(b, IR_I64, PARAMETER_SAMPLES), end));
}

ir_value padding_distance(const pass_builder *pb, ir_value frame, ir_value j, ir_value *guard)
{
    ir_builder *b = pb->b;
    const problem *p = &pb->s->problem;
    const brim_pad mode = p->load.framing.mode;
    const int64_t n = p->axes[0].n;
    const ir_value zero = ir_int(b, IR_I32, 0);
    const ir_value samples = ir_parameter(b, IR_I64, PARAMETER_SAMPLES);
    /* The signal's two ends as indices of the frame, which are narrow, and shared by its elements. */
    const ir_value before = ir_neg(b, sample_of(pb, frame, zero));
    const ir_value first = clamped_index(b, before, 0, n);
    const ir_value last = clamped_index(b, ir_add(b, before, ir_plus(b, samples, -1)), -1, n);
    const ir_value to_nearest = ir_min(b, ir_max(b, ir_sub(b, first, j), zero), ir_sub(b, last, j));
    const ir_value inside = ir_is(b, to_nearest, 0);

    if (mode == BRIM_PAD_ZEROS) {
        *guard = ir_and(b, *guard, inside);
        return zero;
    }
    if (mode != BRIM_PAD_CIRCULAR)
        return ir_times(b, to_nearest, mode == BRIM_PAD_REFLECT ? 2 : 1);
    return ir_select(b, inside, ir_int(b, IR_I64, 0), ir_select(b, ir_less(b, j, first), samples, ir_neg(b, samples)));
}
