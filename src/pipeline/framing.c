#include "pipeline/framing.h"

#include "core/integers.h"
#include "core/status.h"

#include <inttypes.h>

static brim_status check_packed(const request *r, unsigned allowed_flags)
{
    if (r->fft.layout)
        return FAIL(BRIM_ERROR_ARGUMENT, "fft.layout is %p, but streamed frames are packed",
                    (const void *)r->fft.layout);
    if (r->fft.flags & ~(allowed_flags | BRIM_ORTHOGONAL))
        return FAIL(BRIM_ERROR_ARGUMENT, "fft.flags is %#x, but this call takes %s", r->fft.flags,
                    allowed_flags ? "only BRIM_IN_PLACE and BRIM_ORTHOGONAL" : "none but BRIM_ORTHOGONAL");
    if (r->steps.hop > BRIM_MAX_ELEMENTS)
        return FAIL(BRIM_ERROR_LIMIT, "steps.hop is %" PRId64 ", beyond BRIM_MAX_ELEMENTS", r->steps.hop);
    return BRIM_OK;
}

brim_status framing_read(const brim_fft *fft, unsigned allowed_flags, request *r, framing *f)
{
    const problem *p = &r->problem;

    TRY(request_read(fft, r));
    TRY(check_packed(r, allowed_flags));
    r->fft.steps = &r->steps;
    *f = (framing){.length = 1, .bins = 1, .sample_bytes = (int64_t)scalar_bytes(p->in.scalar) * array_scalars(&p->in)};

    const bool in_place = r->fft.flags & BRIM_IN_PLACE;
    const bool halved = r->fft.kind == BRIM_R2C || (r->fft.kind == BRIM_C2R && in_place);
    const bool complex_rows = (halved && in_place) || p->out.form != ELEMENT_REAL;

    for (int axis = 0; axis < r->fft.rank; axis++) {
        f->length *= r->steps.input_length[axis];
        f->bins *= halved && axis == r->fft.rank - 1 ? r->fft.n[axis] / 2 + 1 : r->fft.n[axis];
    }
    f->row_bytes = f->bins * (int64_t)scalar_bytes(p->out.scalar) * (complex_rows ? 2 : 1);
    /* In place, the real side is padded to the size of the complex one. */
    if (in_place)
        f->length = f->row_bytes / f->sample_bytes;
    f->hop = r->steps.hop ? r->steps.hop : f->length;
    return BRIM_OK;
}

int64_t framing_step_bytes(const framing *f)
{
    return max64(f->hop * f->sample_bytes, f->row_bytes);
}
