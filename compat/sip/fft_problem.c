#include "fft_problem.h"

#include "errors.h"

#include <inttypes.h>
#include <stdbool.h>

static bool is_real(const sip_fft_problem *p, sip_side side)
{
    return p->type == (side == SIP_INPUT ? ASCEND_FFT_R2C : ASCEND_FFT_C2R);
}

static int64_t length_of(const sip_fft_problem *p, sip_side side, int axis)
{
    const int last_transformed = p->batch_axis == p->rank - 1 ? p->rank - 2 : p->rank - 1;
    const bool halved = axis == last_transformed && p->type != ASCEND_FFT_C2C && !is_real(p, side);
    return halved ? p->lengths[axis] / 2 + 1 : p->lengths[axis];
}

aclError sip_fft_check(const sip_fft_problem *p)
{
    if (p->type != ASCEND_FFT_C2C && p->type != ASCEND_FFT_C2R && p->type != ASCEND_FFT_R2C)
        return SIP_INVALID("fftType is %d, which is no asdFftType", p->type);
    if (p->direction != ASCEND_FFT_FORWARD && p->direction != ASCEND_FFT_INVERSE)
        return SIP_INVALID("direction is %d, which is no asdFftDirection", p->direction);
    int64_t room = BRIM_MAX_ELEMENTS;
    for (int axis = 0; axis < p->rank; axis++) {
        const bool is_batch = axis == p->batch_axis;
        const int64_t length = p->lengths[axis];
        if (length < (is_batch ? 0 : 1) || length > room)
            return SIP_INVALID("%s is %" PRId64 ": %s", is_batch ? "batchSize" : "fftSize", length,
                               length > room ? "the tensors would have over 2^48 elements" : "too small");
        room /= length > 0 ? length : 1;
    }
    return ACL_SUCCESS;
}

sip_fft_layout sip_fft_packed_layout(const sip_fft_problem *p)
{
    sip_fft_layout layout = {0};
    for (sip_side side = SIP_INPUT; side <= SIP_OUTPUT; side++) {
        int64_t stride = 1;
        for (int axis = p->rank - 1; axis >= 0; stride *= length_of(p, side, axis--))
            layout.strides[side][axis] = length_of(p, side, axis) > 1 ? stride : 0;
    }
    return layout;
}

aclError sip_fft_place(const sip_fft_problem *p, sip_side side, const aclTensor *tensor, sip_fft_layout *layout,
                       void **first)
{
    const char *argument = side == SIP_INPUT ? "input" : "output";
    sip_view view;
    SIP_TRY(sip_view_of(&view, tensor, is_real(p, side) ? ACL_FLOAT : ACL_COMPLEX64, argument));
    const bool batch_left_out = view.rank == p->rank - 1 && p->lengths[p->batch_axis] == 1;
    if (view.rank != p->rank && !batch_left_out)
        return SIP_INVALID("%s has %d dimensions, but the plan needs %d", argument, view.rank, p->rank);

    for (int given = 0; given < view.rank; given++) {
        const int axis = batch_left_out && given >= p->batch_axis ? given + 1 : given;
        if (view.shape[given] != length_of(p, side, axis))
            return SIP_INVALID("dimension %d of %s is %" PRId64 ", but the plan needs %" PRId64, given, argument,
                               view.shape[given], length_of(p, side, axis));
        layout->strides[side][axis] = view.strides[given];
    }
    *first = view.first;
    return ACL_SUCCESS;
}

aclError sip_fft_plan(const sip_fft_problem *p, const sip_fft_layout *layout, brim_device *device, brim_plan **plan)
{
    brim_layout native = {BRIM_LAYOUT_INIT, .batch_rank = 1, .batch = {p->lengths[p->batch_axis]},
                          .batch_in_stride = {layout->strides[SIP_INPUT][p->batch_axis]},
                          .batch_out_stride = {layout->strides[SIP_OUTPUT][p->batch_axis]}};
    brim_fft fft = {BRIM_FFT_INIT, .direction = p->direction == ASCEND_FFT_FORWARD ? BRIM_FORWARD : BRIM_INVERSE,
                    .flags = layout->in_place ? BRIM_IN_PLACE : 0, .layout = &native};
    if (p->type != ASCEND_FFT_C2C)
        fft.kind = p->type == ASCEND_FFT_R2C ? BRIM_R2C : BRIM_C2R;
    for (int axis = 0; axis < p->rank; axis++) {
        if (axis == p->batch_axis)
            continue;
        native.in_stride[fft.rank] = layout->strides[SIP_INPUT][axis];
        native.out_stride[fft.rank] = layout->strides[SIP_OUTPUT][axis];
        fft.n[fft.rank++] = p->lengths[axis];
    }
    return sip_translate(brim_plan_fft(plan, device, &fft));
}
