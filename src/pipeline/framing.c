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
    if (r->steps.before[0] || r->steps.after[0])
        return FAIL(BRIM_ERROR_ARGUMENT,
                    "steps.%s has a factor, which only brim_execute() can be given: use steps.window or steps.spectrum",
                    r->steps.before[0] ? "before" : "after");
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
    *f = (framing){.length = 1,
                   .bins = 1,
                   .sample_alignment = (int64_t)scalar_bytes(p->in.scalar),
                   .row_alignment = (int64_t)scalar_bytes(p->out.scalar)};
    f->sample_bytes = f->sample_alignment * array_scalars(&p->in);

    for (int axis = 0; axis < p->rank; axis++) {
        f->length *= p->in.length[axis];
        f->bins *= p->out.length[axis];
    }
    if ((r->fft.flags & BRIM_IN_PLACE) && (r->fft.kind == BRIM_R2C || r->fft.kind == BRIM_C2R)) {
        const int64_t n = r->fft.n[r->fft.rank - 1];
        int64_t *reals = r->fft.kind == BRIM_R2C ? &f->length : &f->bins;

        *reals = *reals / n * 2 * (n / 2 + 1); /* the real rows are padded */
    }
    f->row_bytes = f->bins * f->row_alignment * array_scalars(&p->out);
    f->hop = r->steps.hop ? r->steps.hop : f->length;
    return BRIM_OK;
}

int64_t framing_step_bytes(const framing *f)
{
    return max64(f->hop * f->sample_bytes, f->row_bytes);
}
