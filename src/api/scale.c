/* Scaling a vector. */
#include "api/arguments.h"

#include <inttypes.h>

static inline brim_status check_scaling(const brim_scaling *s)
{
    TRY(check_between("scaling.kind", (int)s->kind, BRIM_REAL_BY_REAL, BRIM_COMPLEX_BY_COMPLEX));
    TRY(check_between("scaling.precision", (int)s->precision, BRIM_FLOAT, BRIM_DOUBLE));
    TRY(check_between("scaling.count", s->count, 0, INT64_MAX));
    TRY(check_between("scaling.increment", s->increment, 0, INT64_MAX));
    if (s->kind != BRIM_COMPLEX_BY_COMPLEX && s->alpha[1] != 0)
        return FAIL(BRIM_ERROR_ARGUMENT, "scaling.alpha[1] is %g, but scaling.kind takes a real factor", s->alpha[1]);
    return BRIM_OK;
}

/* `last` is the index of the last element. */
static inline brim_status scale_checked(brim_device *device, const brim_scaling *s, int64_t last, void *x,
                                        brim_stream stream)
{
    TRY(check_address("x", x, precision_bytes(s->precision)));
    TRY(check_reachable(device, "x", x, (size_t)(last + 1) * scaling_element_bytes(s), stream));
    return device->ops->scale(device, s, x, stream);
}

__attribute__((noinline)) static brim_status scale_any(brim_device *device, const brim_scaling *scaling, void *x,
                                                       brim_stream stream)
{
    brim_scaling s;
    int64_t last;

    TRY(descriptor_read("scaling", scaling, &s, sizeof s));
    TRY(check_scaling(&s));
    if (s.count == 0)
        return BRIM_OK;
    if (s.increment == 0 || s.count == 1)
        s.increment = 1;
    if (__builtin_mul_overflow(s.count - 1, s.increment, &last) || last >= BRIM_MAX_ELEMENTS)
        return FAIL(BRIM_ERROR_LIMIT,
                    "scaling.count is %" PRId64 " and scaling.increment is %" PRId64
                    ", which reach beyond BRIM_MAX_ELEMENTS",
                    s.count, s.increment);
    return scale_checked(device, &s, last, x, stream);
}

/* A short vector takes so little time that it notices a copy of its descriptor, so in host memory the usual one
 * is passed on as it is. */
brim_status brim_scale(brim_device *device, const brim_scaling *scaling, void *x, brim_stream stream)
{
    REQUIRE(device);
    if (!scaling || scaling->size != sizeof *scaling || scaling->increment > 1 || scaling->count < 1 ||
        scaling->count > BRIM_MAX_ELEMENTS || device->ops->check_range)
        return scale_any(device, scaling, x, stream);
    TRY(check_scaling(scaling));
    return scale_checked(device, scaling, scaling->count - 1, x, stream);
}
