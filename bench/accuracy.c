#include "accuracy.h"

#include "input.h"
#include "inversion.h"
#include "r2r_reference.h"
#include "support.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>

/* An output beside its exact numbers. Each thread adds once to the sums of squares. */
typedef struct comparison {
    const bench_case *c;
    const void *output;
    const long double *reference; /* NULL for scaling */
    pthread_mutex_t *lock;
    long double *wrong, *whole;
} comparison;

static long double scaled_number(const bench_case *c, int64_t i)
{
    long double exact = (long double)round_number(c->numbers, c->scaling.alpha[0]) * input_number(c, i);
    if (c->scaling.kind == BRIM_COMPLEX_BY_COMPLEX)
        exact += (i % 2 ? 1.0L : -1.0L) * round_number(c->numbers, c->scaling.alpha[1]) * input_number(c, i ^ 1);
    return exact;
}

static void compare_range(const void *context, int64_t first, int64_t end)
{
    const comparison *check = context;
    long double wrong = 0;
    long double whole = 0;
    for (int64_t i = first; i < end; i++) {
        const long double exact = check->reference ? check->reference[i] : scaled_number(check->c, i);
        const long double difference = number_at(check->output, check->c->numbers, i) - exact;
        wrong += difference * difference;
        whole += exact * exact;
    }
    pthread_mutex_lock(check->lock);
    *check->wrong += wrong;
    *check->whole += whole;
    pthread_mutex_unlock(check->lock);
}

double accuracy_error(const bench_case *c, const void *output)
{
    if (!c->is_scaling && c->fft.kind != BRIM_R2R)
        return inversion_error(c, output);

    pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    long double wrong = 0;
    long double whole = 0;
    long double *reference = c->is_scaling ? NULL : r2r_reference(c);
    in_parallel((int64_t)(c->out_bytes / number_size(c->numbers)), compare_range,
                &(comparison){c, output, reference, &lock, &wrong, &whole});
    free(reference);
    return (double)sqrtl(wrong / whole);
}

static bool has_factor_beyond(int64_t n, int64_t largest)
{
    for (int64_t factor = 2; factor <= largest; factor++)
        while (n % factor == 0)
            n /= factor;
    return n > 1;
}

double accuracy_limit(const bench_case *c)
{
    static const double limits[] = {
        [NUMBER_FLOAT] = 4e-7, [NUMBER_DOUBLE] = 1e-15, [NUMBER_HALF] = 5e-4, [NUMBER_BFLOAT16] = 4e-3};
    bool hard = false;
    int64_t points = 1;
    for (int axis = 0; axis < c->fft.rank; axis++) {
        /* Type I is an FFT of a length that is one off. */
        const int64_t n = c->fft.n[axis] + (c->fft.r2r[axis] == BRIM_DST1) - (c->fft.r2r[axis] == BRIM_DCT1);
        points *= c->fft.n[axis];
        hard = hard || has_factor_beyond(n, 31) || points > 1 << 24;
    }
    return limits[c->numbers] * (hard && !is_narrow(c) ? 2 : 1);
}
