#include "gpu/plan/r2r.h"

#include "core/factor.h"
#include "gpu/plan/primes.h"

problem_axis axis_fft(const problem_axis *axis)
{
    const int64_t n = axis->n;

    if (axis->kind != BRIM_R2R)
        return *axis;
    switch (axis->r2r) {
    case BRIM_DCT1:
        return (problem_axis){.kind = BRIM_R2C, .n = 2 * (n - 1)};
    case BRIM_DST1:
        return (problem_axis){.kind = BRIM_R2C, .n = 2 * (n + 1)};
    case BRIM_DCT3:
    case BRIM_DST3:
    case BRIM_HC2R:
        return (problem_axis){.kind = BRIM_C2R, .n = n};
    case BRIM_DCT4:
    case BRIM_DST4:
        return n % 2 ? (problem_axis){.kind = BRIM_R2C, .n = n} : (problem_axis){.kind = BRIM_C2C, .n = n / 2};
    default:
        return (problem_axis){.kind = BRIM_R2C, .n = n};
    }
}

bool r2r_is_direct(const gpu_schedule *s, const problem_axis *axis)
{
    const problem_axis fft = axis_fft(axis);

    return axis->kind == BRIM_R2R && fft.n <= (int64_t)max_radix(s, false) * (fft.kind == BRIM_C2C ? 1 : 2) &&
           largest_prime_factor(fft.n) <= max_direct_prime(s);
}

bool r2r_interleaves(const problem_axis *axis, side at)
{
    const brim_r2r kind = axis->r2r;

    return axis->n % 2 == 0 &&
           (kind == BRIM_DCT4 || kind == BRIM_DST4 ||
            (at == SIDE_IN ? kind == BRIM_DCT2 || kind == BRIM_DST2 : kind == BRIM_DCT3 || kind == BRIM_DST3));
}
