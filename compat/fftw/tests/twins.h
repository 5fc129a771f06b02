/* The oracle is the system's FFTW in long double, which has the same interface and shares the process. A test makes
 * one call under both prefixes, and every number of the two memories must then agree, written or not. */
#ifndef FFTW_TWINS_H
#define FFTW_TWINS_H

#include "precision.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define ORACLE(name) fftwl_##name

enum { NUMBERS = 4096, SECOND = NUMBERS / 2 }; /* in a memory, and where its second array starts */

static real ours[NUMBERS];
static long double theirs[NUMBERS];

static inline void fill_twins(void)
{
    for (int i = 0; i < NUMBERS; i++)
        theirs[i] = ours[i] = (real)sin((double)i * i + 1);
}

static inline void assert_twins_agree(int first, int end)
{
    long double wrong = 0;
    long double whole = 0;

    for (int i = first; i < end; i++) {
        wrong += (ours[i] - theirs[i]) * (ours[i] - theirs[i]);
        whole += theirs[i] * theirs[i];
    }
    assert_true(sqrtl(wrong / whole) <= (PRECISION == BRIM_FLOAT ? 4e-7 : 1e-15));
}

/* Runs and destroys both plans. FFTW's C2R may overwrite its input, so numbers before `first` do not count. */
static inline void assert_plans_agree(handle plan, fftwl_plan oracle, int first)
{
    assert_non_null(plan);
    assert_non_null(oracle);
    fill_twins();
    FFTW(execute)(plan);
    fftwl_execute(oracle);
    assert_twins_agree(first, NUMBERS);
    FFTW(destroy_plan)(plan);
    fftwl_destroy_plan(oracle);
}

/* In the arguments of such a call, AT(i) is number i of that side's memory. */
#define AT(index) ((void *)(memory + (index)))
#define ON_BOTH(our_statement, their_statement) \
    do {                                        \
        {                                       \
            real *memory = ours;                \
            our_statement;                      \
        }                                       \
        long double *memory = theirs;           \
        their_statement;                        \
    } while (0)

#endif
