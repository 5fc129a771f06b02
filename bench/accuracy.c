#include "accuracy.h"

#include "input.h"
#include "inversion.h"
#include "support.h"

#include <math.h>
#include <pthread.h>

/* Sums of squares, which each thread adds to once. */
typedef struct scaling_check {
    const bench_case *c;
    const void *output;
    pthread_mutex_t *lock;
    long double *wrong, *whole;
} scaling_check;

static void check_scaled_range(const void *context, int64_t first, int64_t end)
{
    const scaling_check *check = context;
    const brim_scaling *scaling = &check->c->scaling;
    long double alpha[2];
    for (int part = 0; part < 2; part++)
        alpha[part] = scaling->precision == BRIM_DOUBLE ? scaling->alpha[part] : (float)scaling->alpha[part];

    long double wrong = 0;
    long double whole = 0;
    for (int64_t i = first; i < end; i++) {
        long double exact = alpha[0] * input_number(check->c, i);
        if (scaling->kind == BRIM_COMPLEX_BY_COMPLEX)
            exact += (i % 2 ? alpha[1] : -alpha[1]) * input_number(check->c, i ^ 1);
        const long double difference = number_at(check->output, scaling->precision, i) - exact;
        wrong += difference * difference;
        whole += exact * exact;
    }
    pthread_mutex_lock(check->lock);
    *check->wrong += wrong;
    *check->whole += whole;
    pthread_mutex_unlock(check->lock);
}

static double scaling_error(const bench_case *c, const void *output)
{
    pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    long double wrong = 0;
    long double whole = 0;
    in_parallel((int64_t)(c->out_bytes / number_size(c->scaling.precision)), check_scaled_range,
                &(scaling_check){c, output, &lock, &wrong, &whole});
    return (double)sqrtl(wrong / whole);
}

double accuracy_error(const bench_case *c, const void *output)
{
    return c->is_scaling ? scaling_error(c, output) : inversion_error(c, output);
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
    bool hard = false;
    int64_t points = 1;
    for (int axis = 0; axis < c->fft.rank; axis++) {
        points *= c->fft.n[axis];
        hard = hard || has_factor_beyond(c->fft.n[axis], 31) || points > 1 << 24;
    }
    return (case_precision(c) == BRIM_DOUBLE ? 1e-15 : 4e-7) * (hard ? 2 : 1);
}
