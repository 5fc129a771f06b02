#include "gpu/plan/r2r.h"

#include "core/factor.h"
#include "core/integers.h"
#include "gpu/plan/tuning.h"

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

bool r2r_is_direct(const problem_axis *axis, int largest_radix, bool stretched)
{
    const problem_axis fft = axis_fft(axis);
    const int64_t largest = min64(largest_radix, MAX_ITEM_POINTS / 4);
    const int64_t radix = fft.kind == BRIM_C2C ? fft.n : divide_up(fft.n, 2);

    if (axis->kind != BRIM_R2R || radix > 2 * largest)
        return false;
    if (radix <= largest)
        return largest_prime_factor(fft.n) <= MAX_FLOAT_PRIME; /* lines in double stop short of their limit */
    return stretched && (fft.kind == BRIM_C2C || fft.n % 2 == 0) && largest_prime_factor(fft.n) <= MAX_STRETCHED_PRIME;
}

int r2r_direct_scalars(const problem_axis *axis)
{
    const problem_axis fft = axis_fft(axis);

    return (int)fft.n * (fft.kind == BRIM_C2C || fft.n % 2 ? 2 : 1);
}

bool r2r_interleaves(const problem_axis *axis, side at)
{
    const brim_r2r kind = axis->r2r;

    return axis->n % 2 == 0 &&
           (kind == BRIM_DCT4 || kind == BRIM_DST4 ||
            (at == SIDE_IN ? kind == BRIM_DCT2 || kind == BRIM_DST2 : kind == BRIM_DCT3 || kind == BRIM_DST3));
}
