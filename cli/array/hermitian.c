#include "array/hermitian.h"

typedef struct restoration {
    const array *half;
    const fft_call *call;
    array whole;
    int halved_axis;
    int64_t filled;
} restoration;

/* A bin and its conjugate, as offsets in bytes into the stored half, where at least one of them lies. */
typedef struct bin_pair {
    int64_t own, conjugate;
    int side; /* along the halved axis: -1 if only the bin is stored, 1 if only its conjugate is, 0 if both are */
} bin_pair;

/* Where both are stored, the earlier serves for both. */
static void append_bin(restoration *r, bin_pair pair)
{
    const brim_precision precision = element_precision(r->half->type);
    const bool conjugated = pair.side != 0 ? pair.side > 0 : pair.conjugate < pair.own;
    const char *from = (const char *)r->half->data + (conjugated ? pair.conjugate : pair.own);
    const double imaginary = pair.side == 0 && pair.own == pair.conjugate ? 0 : number_at(from, precision, 1);

    number_set(r->whole.data, precision, r->filled++, number_at(from, precision, 0));
    number_set(r->whole.data, precision, r->filled++, conjugated ? -imaginary : imaginary);
}

static void append_bins(restoration *r, int axis, bin_pair outer)
{
    const int64_t length = r->whole.shape[axis], stride = r->half->stride[axis];
    const bool transformed = fft_call_has_axis(r->call, axis);

    for (int64_t k = 0; k < length; k++) {
        const int64_t negated = transformed && k > 0 ? length - k : k;
        const int side = axis == r->halved_axis ? (k > negated) - (k < negated) : outer.side;
        const bin_pair pair = {outer.own + k * stride, outer.conjugate + negated * stride, side};

        if (axis + 1 < r->whole.rank)
            append_bins(r, axis + 1, pair);
        else
            append_bin(r, pair);
    }
}

bool array_restore_half(array *spectrum, const fft_call *call)
{
    const int last = call->axes.count - 1;
    restoration r = {.half = spectrum, .call = call, .halved_axis = (int)call->axes.items[last]};
    array shaped = *spectrum;

    shaped.shape[r.halved_axis] = call->sizes.items[last];
    if (!array_create(&r.whole, spectrum->type, spectrum->rank, shaped.shape))
        return false;
    if (array_count(&r.whole) > 0)
        append_bins(&r, 0, (bin_pair){0});
    array_release(spectrum);
    *spectrum = r.whole;
    return true;
}
