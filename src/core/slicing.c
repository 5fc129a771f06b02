#include "core/slicing.h"

problem slice_of(const problem *p, slicing s)
{
    iodim batch[BRIM_MAX_RANK];
    problem slice = *p;

    for (int d = s.dimension; d < p->batch_rank; d++)
        batch[d] = problem_batch(p, d);
    batch[s.dimension].count = s.width;
    if (s.width == 1)
        batch[s.dimension] = (iodim){.count = 1};
    problem_set_batch(&slice, batch + s.dimension, p->batch_rank - s.dimension);
    return slice;
}

iodim batch_in_bytes(const problem *p, int dimension)
{
    iodim d = problem_batch(p, dimension);

    d.in_stride *= (int64_t)scalar_bytes(p->in.scalar);
    d.out_stride *= (int64_t)scalar_bytes(p->out.scalar);
    for (int f = 0; f < MAX_STEP_FACTORS; f++) {
        d.before_stride[f] *= (int64_t)precision_bytes(p->precision);
        d.after_stride[f] *= (int64_t)precision_bytes(p->precision);
    }
    return d;
}

static const void *moved(const void *pointer, int64_t bytes)
{
    return pointer ? (const char *)pointer + bytes : NULL;
}

device_call call_advanced(const device_call *call, const iodim *along, int64_t steps)
{
    device_call next = *call;

    for (int part = 0; part < 2; part++) {
        next.in[part] = moved(call->in[part], steps * along->in_stride);
        next.out[part] = (void *)moved(call->out[part], steps * along->out_stride);
    }
    for (int f = 0; f < MAX_STEP_FACTORS; f++) {
        next.before[f] = moved(call->before[f], steps * along->before_stride[f]);
        next.after[f] = moved(call->after[f], steps * along->after_stride[f]);
    }
    return next;
}
