#include "array/scale.h"

#include "base/report.h"

#include <float.h>
#include <math.h>
#include <sys/param.h>

enum { PIECE_ELEMENTS = 1 << 20 }; /* device memory against the number of calls */

/* `headroom` is for the sum of two products. A subnormal number that grows loses nothing. */
static bool products_fit_float(const array *a, double factor, double headroom)
{
    const float *numbers = a->data;
    float least = INFINITY, most = 0;

    if (factor == 0 || !isfinite(factor))
        return true;
    for (int64_t i = 0, count = array_numbers(a); i < count; i++) {
        const float size = fabsf(numbers[i]);

        least = size > 0 && size < least ? size : least;
        most = size <= FLT_MAX && size > most ? size : most;
    }
    return factor >= FLT_MIN && factor <= FLT_MAX && most * factor * headroom <= FLT_MAX &&
           (factor >= 1 || least * factor >= FLT_MIN);
}

bool array_pack_for_scaling(array *a, const scale_factor *factor)
{
    const brim_precision precision = element_precision(a->type);
    const bool is_complex = a->type.is_complex || factor->is_complex;

    if (!array_pack(a, precision, is_complex, a->shape))
        return false;
    for (int part = 0; precision == BRIM_FLOAT && part < 2; part++)
        if (!products_fit_float(a, fabs(factor->value[part]), factor->is_complex ? 2 : 1))
            return array_pack(a, BRIM_DOUBLE, is_complex, a->shape);
    return true;
}

/* Goes through the device a piece at a time, so that the array need not fit there. */
bool array_scale(brim_device *device, array *a, const scale_factor *factor, int64_t first, int64_t count)
{
    brim_scaling scaling = {BRIM_SCALING_INIT, .kind = a->type.is_complex ? BRIM_COMPLEX_BY_REAL : BRIM_REAL_BY_REAL,
                            .precision = element_precision(a->type), .alpha = {factor->value[0], factor->value[1]}};
    const int64_t unit = element_bytes(a->type);
    void *piece = NULL;
    bool ok = SUCCEEDED(brim_alloc(device, &piece, (size_t)(MIN(count, PIECE_ELEMENTS) * unit)));

    if (factor->is_complex)
        scaling.kind = BRIM_COMPLEX_BY_COMPLEX;
    for (int64_t done = 0; ok && done < count; done += scaling.count) {
        char *host = (char *)a->data + (first + done) * unit;

        scaling.count = MIN(count - done, PIECE_ELEMENTS);
        ok = SUCCEEDED(brim_copy(device, piece, host, (size_t)(scaling.count * unit))) &&
             SUCCEEDED(brim_scale(device, &scaling, piece, NULL)) &&
             SUCCEEDED(brim_copy(device, host, piece, (size_t)(scaling.count * unit)));
    }
    brim_free(device, piece);
    return ok;
}
