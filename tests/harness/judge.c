/* Holds a trial's result to the oracle and the contract. */
#include "trial.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* Squaring doubles a relative error. A level in decibels is itself rounded, which moves its power in proportion to the
 * level; a logarithm good to four units in the last place is allowed. */
static double bound_of_output(const scenario *s, const exact *wanted, int64_t count)
{
    const double epsilon = s->fft.precision == BRIM_DOUBLE ? DBL_EPSILON : FLT_EPSILON;
    long double strongest = 0;

    if (s->steps.output == BRIM_OUTPUT_VALUES)
        return error_bound(&s->fft);
    if (s->steps.output == BRIM_OUTPUT_POWER)
        return 2 * error_bound(&s->fft);
    for (int64_t i = 0; i < count; i++)
        strongest = fmaxl(strongest, wanted[i].re);
    return 2 * error_bound(&s->fft) + (strongest > 0 ? 4 * epsilon * fabs(log((double)strongest)) : 0);
}

static bool compare(trial *t, const exact *wanted, int64_t count, double weakness)
{
    const bool decibels = t->scenario.steps.output == BRIM_OUTPUT_DECIBELS;
    const double bound = weakness * bound_of_output(&t->scenario, wanted, count);
    long double noise = 0;
    long double signal = LDBL_MIN;
    long double worst = -1;
    int64_t at = 0;

    for (int64_t i = 0; i < count; i++) {
        const long double re = (decibels ? powl(10, t->result[i].re / 10) : t->result[i].re) - wanted[i].re;
        const long double im = t->result[i].im - wanted[i].im;
        const long double miss = re * re + im * im;

        noise += miss;
        signal += wanted[i].re * wanted[i].re + wanted[i].im * wanted[i].im;
        if (!(miss <= worst) && !isnan(worst)) {
            worst = miss;
            at = i;
        }
    }
    t->verdict.error = (double)sqrtl(noise / signal);
    return t->verdict.error <= bound ||
           reject(&t->verdict, "error %.3g, beyond %.3g; worst is element %" PRId64 ": (%Lg, %Lg) for (%Lg, %Lg)",
                  t->verdict.error, bound, at, t->result[at].re, t->result[at].im,
                  decibels ? 10 * log10l(wanted[at].re) : wanted[at].re, wanted[at].im);
}

/* Whether output element `index` of an R2C transform is its own conjugate: bin 0 or n/2 along every axis. */
static bool is_real_by_symmetry(const scenario *s, int64_t index)
{
    const int64_t *length = s->out.count + s->out.rank - s->fft.rank;

    for (int i = s->fft.rank - 1; i >= 0; index /= length[i--]) {
        const int64_t n = s->steps.output_modes[i] ? s->steps.output_modes[i] : s->fft.n[i];
        const int64_t shift = s->steps.centered && i < s->fft.rank - 1 ? n / 2 : 0;

        if (2 * (index % length[i] - shift) % n != 0)
            return false;
    }
    return true;
}

static bool keeps_bins_real(const scenario *s)
{
    bool keeps = s->fft.kind == BRIM_R2C && !s->steps.spectrum;

    for (int i = 0; i < s->after.count; i++)
        keeps &= !s->after.factor[i].descriptor.flags;
    return keeps;
}

static void judge_symmetry(trial *t, int64_t count)
{
    for (int64_t i = 0; i < count && keeps_bins_real(&t->scenario); i++)
        if (t->result[i].im != 0 && is_real_by_symmetry(&t->scenario, i))
            reject(&t->verdict, "element %" PRId64 " is real by symmetry, but has the imaginary part %Lg", i,
                   t->result[i].im);
}

bool trial_judge(trial *t)
{
    if (t->verdict.failed)
        return false;

    const int64_t count = shape_elements(t->out.shape);
    exact *input = trial_input(t);
    exact *wanted = must_allocate((size_t)count, sizeof *wanted);

    compare(t, wanted, count, oracle_transform(&t->scenario, input, wanted));
    judge_symmetry(t, count);
    free(wanted);
    free(input);
    return !t->verdict.failed;
}
