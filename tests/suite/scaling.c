/* Scaling vectors. */
#include "suite.h"

#include <float.h>
#include <math.h>
#include <string.h>

#define SCALING(...) (&(brim_scaling){BRIM_SCALING_INIT, __VA_ARGS__})

/* A real factor leaves no choice of rounding. A complex one may fuse a multiply and an add, or not. */
static void assert_element_scaled(const brim_scaling *s, const void *before, const void *after)
{
    const bool is_double = s->precision == BRIM_DOUBLE;
    const double a = is_double ? s->alpha[0] : (float)s->alpha[0];
    const double b = is_double ? s->alpha[1] : (float)s->alpha[1];

    for (int part = 0; part < (s->kind == BRIM_REAL_BY_REAL ? 1 : 2); part++) {
        const double x = real_at(s->precision, before, part);
        const double found = real_at(s->precision, after, part);

        if (s->kind == BRIM_COMPLEX_BY_COMPLEX) {
            const long double cross = (part ? b : -b) * (long double)real_at(s->precision, before, 1 - part);
            const long double slack = (is_double ? DBL_EPSILON : FLT_EPSILON) * (fabs(a * x) + fabsl(cross));

            assert_true(fabsl(found - ((long double)a * x + cross)) <= slack);
        } else {
            assert_true(found == (is_double ? a * x : (float)(a * x)));
        }
    }
}

static void check_scaling(const brim_scaling *s, int skew)
{
    const int64_t scalar = (int64_t)real_bytes(s->precision);
    const int64_t element = s->kind == BRIM_REAL_BY_REAL ? scalar : 2 * scalar;
    const int64_t step = (s->increment ? s->increment : 1) * element;
    const int64_t bytes = (s->count - 1) * step + element;
    verdict v = {0};
    buffer x = {0};

    assert_true(buffer_create(&x, suite.device, 0, bytes, GUARD_BYTES, (size_t)(skew * scalar), &v));
    for (int64_t i = 0; i < bytes / scalar; i++)
        set_real(s->precision, x.before + x.origin, i, random_real_at((uint64_t)i));
    assert_true(buffer_upload(&x, &v));
    assert_ok(brim_scale(suite.device, s, buffer_address(&x), NULL));
    assert_true(buffer_download(&x, &v));
    for (int64_t at = 0; at < bytes; at += step) {
        assert_element_scaled(s, x.before + x.origin + at, x.after + x.origin + at);
        buffer_forgive(&x, at, (size_t)element);
    }
    if (!buffer_is_unchanged(&x, "x", &v))
        fail_msg("%s", v.reason);
    buffer_release(&x);
}

static void every_kind_count_increment_and_alignment_is_right(void **state)
{
    static const int64_t counts[] = {1, 2, 3, 7, 16, 33, 255, 1025, 4099, 300007, 1100003};
    generator g = generator_from(1);

    (void)state;
    for (int variant = 0; variant < 6; variant++)
        for (int i = 0; i < COUNT_OF(counts) && fits(counts[i]); i++) {
            const brim_scaling_kind kind = (brim_scaling_kind)(variant / 2);
            brim_scaling *s = SCALING(.kind = kind, .precision = (brim_precision)(variant % 2), .count = counts[i],
                                      .increment = 1, .alpha = {0.3, kind == BRIM_COMPLEX_BY_COMPLEX ? -1.7 : 0});

            check_scaling(s, 0);
            s->increment = 0;
            check_scaling(s, (int)random_between(&g, 1, 3));
            s->increment = random_between(&g, 2, 5);
            check_scaling(s, (int)random_between(&g, 0, 1));
        }
}

/* Repeats the four numbers, so that both vector and scalar code meet them. */
static void assert_scales_to(brim_scaling s, const float before[4], const float after[4])
{
    enum { REPEATS = 37, NUMBERS = 4 * REPEATS };
    void *memory;

    assert_ok(brim_alloc_host(suite.device, &memory, NUMBERS * sizeof(float)));

    float *x = memory;

    for (int i = 0; i < NUMBERS; i++)
        x[i] = before[i % 4];
    s.count = s.kind == BRIM_REAL_BY_REAL ? NUMBERS : NUMBERS / 2;
    assert_ok(brim_scale(suite.device, &s, x, NULL));
    assert_ok(brim_stream_synchronize(suite.device, NULL));
    for (int i = 0; i < NUMBERS; i++)
        assert_true(same_bits(&(exact){x[i], 0}, &(exact){after[i % 4], 0}, 1));
    brim_free_host(suite.device, memory);
}

static void special_factors_take_no_shortcuts(void **state)
{
    (void)state;
    assert_scales_to(*SCALING(.alpha = {0}), (const float[]){NAN, INFINITY, -1, 2},
                     (const float[]){NAN, NAN, -0.0F, 0});
    assert_scales_to(*SCALING(.kind = BRIM_COMPLEX_BY_REAL, .alpha = {2}), (const float[]){INFINITY, 1, 0x1p-140F, 3},
                     (const float[]){INFINITY, 2, 0x1p-139F, 6});
    assert_scales_to(*SCALING(.kind = BRIM_COMPLEX_BY_COMPLEX, .alpha = {0, 1}), (const float[]){INFINITY, 0, 1, 2},
                     (const float[]){NAN, INFINITY, -2, 1});
    assert_scales_to(*SCALING(.kind = BRIM_COMPLEX_BY_COMPLEX, .alpha = {1, 0}), (const float[]){INFINITY, 1, 1, 2},
                     (const float[]){INFINITY, NAN, 1, 2});
}

static void bad_scalings_are_refused(void **state)
{
    brim_device *device = suite.device;
    double x[2];

    (void)state;
    assert_ok(brim_scale(device, SCALING(.count = 0), NULL, NULL));
    assert_refused(brim_scale(device, NULL, x, NULL), "scaling is NULL");
    assert_refused(brim_scale(device, SCALING(.count = 1), NULL, NULL), "x is NULL");
    assert_refused(brim_scale(device, SCALING(.count = 1), (char *)x + 1, NULL), "not aligned");
    assert_refused(brim_scale(device, SCALING(.count = -1), x, NULL), "scaling.count is -1");
    assert_refused(brim_scale(device, SCALING(.increment = -1), x, NULL), "scaling.increment is -1");
    assert_refused(brim_scale(device, SCALING(.kind = (brim_scaling_kind)3), x, NULL), "scaling.kind is 3");
    assert_refused(brim_scale(device, SCALING(.alpha = {1, 2}), x, NULL), "scaling.alpha[1] is 2");
    assert_fails(brim_scale(device, SCALING(.count = INT64_MAX, .increment = 4), x, NULL), BRIM_ERROR_LIMIT,
                 "scaling.increment is 4");
}

int run_scaling_tests(void)
{
    const struct CMUnitTest scaling[] = {
        TEST(every_kind_count_increment_and_alignment_is_right),
        TEST(special_factors_take_no_shortcuts),
        TEST(bad_scalings_are_refused),
    };

    return cmocka_run_group_tests(scaling, NULL, NULL);
}
