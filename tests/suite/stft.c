/* The STFT, against direct sums in long double. */
#include "suite.h"

#include <math.h>
#include <stdlib.h>

#define STFT(...) (&(brim_stft){BRIM_STFT_INIT, __VA_ARGS__})

static int parts_of(const brim_stft *d)
{
    return d->flags & BRIM_COMPLEX ? 2 : 1;
}

static int64_t bins_of(const brim_stft *d)
{
    return d->flags & BRIM_COMPLEX ? d->n : d->n / 2 + 1;
}

static int64_t frames_of(const brim_stft *d)
{
    return 1 + (d->length + 2 * d->padding - d->n) / d->hop;
}

/* `item` is the signal's first element in the array. */
static long double padded_sample(const brim_stft *d, const buffer *in, int64_t item, int64_t t, int part)
{
    const int64_t last = d->length - 1;
    const int64_t sources[] = {[BRIM_PAD_ZEROS] = t,
                               [BRIM_PAD_REFLECT] = last - llabs(last - llabs(t)),
                               [BRIM_PAD_REPLICATE] = max64(0, min64(t, last)),
                               [BRIM_PAD_CIRCULAR] = (t + d->length) % d->length};
    const int64_t source = sources[d->pad];

    if (part >= parts_of(d) || source < 0 || source > last)
        return 0;
    return real_at(d->precision, in->before + in->origin,
                   (item + source * d->layout->in_stride[0]) * parts_of(d) + part);
}

/* Adds to the squared error and norm. It checks a few bins of a long frame. */
static void compare_frame(const brim_stft *d, const buffer *in, const buffer *out, int64_t from, int64_t to,
                          int64_t frame, long double *sums)
{
    const size_t scalar = real_bytes(d->precision);

    for (int64_t k = 0; k < bins_of(d); k++) {
        const int64_t index = 2 * (to + frame * d->layout->out_stride[0] + k * d->layout->out_stride[1]);
        long double bin[2] = {0};

        for (int64_t j = 0; j < d->n && k % (1 + d->n / 4) == frame % (1 + d->n / 4); j++) {
            const long double angle = 2 * acosl(-1) * (long double)(j * k % d->n) / d->n;
            const long double weight = d->scale * d->steps->window[0][j];
            const long double re = weight * padded_sample(d, in, from, frame * d->hop - d->padding + j, 0);
            const long double im = weight * padded_sample(d, in, from, frame * d->hop - d->padding + j, 1);

            bin[0] += re * cosl(angle) + im * sinl(angle);
            bin[1] += im * cosl(angle) - re * sinl(angle);
        }
        for (int part = 0; part < 2 && k % (1 + d->n / 4) == frame % (1 + d->n / 4); part++) {
            sums[0] += powl(real_at(d->precision, out->after + out->origin, index + part) - bin[part], 2);
            sums[1] += bin[part] * bin[part];
        }
        buffer_forgive(out, index * (int64_t)scalar, 2 * scalar);
    }
}

/* With `odd`, the bins are the slow axis, the samples lie apart and backwards, the arrays are aligned only to a scalar,
 * and the call leaves out the last of the outer items. */
static void check_stft(brim_stft d, int64_t outer, int64_t inner, bool odd)
{
    const int64_t scalar = (int64_t)real_bytes(d.precision);
    const int64_t element = parts_of(&d) * scalar;
    const int64_t in_item = d.length * (1 + odd);
    const int64_t out_item = frames_of(&d) * bins_of(&d);
    const int64_t first = odd ? 2 - in_item : 0;
    const int64_t run_items = odd ? max64(outer - 1, 1) : outer;
    double *window = must_allocate((size_t)d.n, sizeof *window);
    long double sums[2] = {0};
    brim_plan *plan;
    buffer in = {0};
    buffer out = {0};
    verdict v = {0};

    for (int64_t j = 0; j < d.n; j++)
        window[j] = 3 + random_real_at((uint64_t)j);
    d.scale = 0.75;
    d.steps = STEPS(.window = {window});
    d.layout = LAYOUT(.in_stride = {odd ? -2 : 1}, .out_stride = {odd ? 1 : bins_of(&d), odd ? frames_of(&d) : 1},
                      .batch_rank = 2, .batch = {outer, inner}, .batch_in_stride = {inner * in_item + odd, in_item},
                      .batch_out_stride = {inner * out_item, out_item});

    const int64_t end = first + outer * (inner * in_item + odd);

    assert_true(
        buffer_create(&in, suite.device, first * element, end * element, GUARD_BYTES, (size_t)(odd * scalar), &v));
    assert_true(buffer_create(&out, suite.device, 0, outer * inner * out_item * 2 * scalar, GUARD_BYTES, 0, &v));
    for (int64_t i = first * parts_of(&d); i < end * parts_of(&d); i++)
        set_real(d.precision, in.before + in.origin, i, random_real_at((uint64_t)i));
    assert_true(buffer_upload(&in, &v) && buffer_upload(&out, &v));
    assert_ok(brim_plan_stft(&plan, suite.device, &d));
    assert_ok(brim_execute(plan, buffer_address(&in), buffer_address(&out), RUN(.batch = run_items)));
    assert_true(buffer_download(&in, &v) && buffer_download(&out, &v));
    for (int64_t item = 0; item < run_items * inner; item++)
        for (int64_t frame = 0; frame < frames_of(&d); frame++)
            compare_frame(&d, &in, &out, item * in_item + item / inner * odd, item * out_item, frame, sums);
    if (!(sqrtl(sums[0]) <= (d.precision == BRIM_DOUBLE ? 3e-15 : 1e-6) * sqrtl(sums[1])))
        fail_msg("n %" PRId64 ", hop %" PRId64 ": the error is %Lg", d.n, d.hop, sqrtl(sums[0] / sums[1]));
    if (!buffer_is_unchanged(&in, "in", &v) || !buffer_is_unchanged(&out, "out", &v))
        fail_msg("%s", v.reason);
    brim_plan_destroy(plan);
    buffer_release(&in);
    buffer_release(&out);
    free(window);
}

static void random_framings_equal_their_direct_sums(void **state)
{
    generator g = generator_from(17);

    (void)state;
    for (int64_t i = 0; i < by_effort(12, by_target(300, 80, 20), 400); i++) {
        brim_stft d = {BRIM_STFT_INIT, .precision = one_in(&g, 2), .flags = one_in(&g, 3) ? BRIM_COMPLEX : 0};

        d.n = random_between(&g, 1, 70);
        d.hop = random_between(&g, 1, d.n + 3);
        d.pad = (brim_pad)random_between(&g, BRIM_PAD_ZEROS, BRIM_PAD_CIRCULAR);
        d.padding = one_in(&g, 2) ? d.n / 2 : random_between(&g, 0, d.n);
        d.length = max64(d.n - 2 * d.padding, d.pad % 2 ? d.padding + 1 : 1);
        d.length += one_in(&g, 4) ? 0 : random_between(&g, 0, (one_in(&g, 2) ? 2 : 60) * d.hop);

        const int64_t outer = random_between(&g, 1, 3);
        const int64_t inner = random_between(&g, 1, 2);

        check_stft(d, outer, inner, one_in(&g, 3));
    }
}

static void frames_of_several_passes_and_large_primes_are_padded(void **state)
{
    const int64_t lengths[] = {400, 2 * 97, 167, 4096, by_target(1 << 16, 3 << 12, 1 << 18)};

    (void)state;
    for (int i = 0; i < COUNT_OF(lengths); i++)
        check_stft(*STFT(.n = lengths[i], .hop = lengths[i] / 2, .length = lengths[i] + 5, .padding = lengths[i] / 2,
                         .pad = (brim_pad)((i + 1) % 4)),
                   1, 1 + i % 2, false);
}

static void what_does_not_fit_is_refused(void **state)
{
    brim_plan *plan;

    (void)state;
    assert_refused(brim_plan_stft(&plan, suite.device, STFT(.n = 8, .hop = 2, .length = 3, .padding = 2)),
                   "too short for a frame of 8");
    assert_refused(
        brim_plan_stft(&plan, suite.device, STFT(.n = 8, .hop = 2, .length = 4, .padding = 4, .pad = BRIM_PAD_REFLECT)),
        "too short to give 4");
    assert_refused(brim_plan_stft(&plan, suite.device, STFT(.n = 8, .length = 40)), "stft.hop");
    assert_refused(
        brim_plan_stft(&plan, suite.device, STFT(.n = 8, .hop = 2, .length = 40, .steps = STEPS(.centered_input = 1))),
        "centered_input");
    assert_refused(
        brim_plan_stft(&plan, suite.device,
                       STFT(.n = 8, .hop = 2, .length = 40, .layout = LAYOUT(.in_stride = {1}, .out_stride = {4, 1}))),
        "overlap");
    assert_null(plan);
}

static void memory_does_not_grow_with_the_signal(void **state)
{
    brim_plan *plan;

    (void)state;
    assert_ok(brim_plan_stft(&plan, suite.device,
                             STFT(.n = 400, .hop = 160, .length = 1 << 30, .padding = 200, .batch = 64)));
    assert_true(brim_plan_workspace_size(plan) + brim_plan_memory_size(plan) < 16 << 20);
    brim_plan_destroy(plan);
}

int run_stft_tests(void)
{
    const struct CMUnitTest tests[] = {
        TEST(random_framings_equal_their_direct_sums),
        TEST(frames_of_several_passes_and_large_primes_are_padded),
        TEST(what_does_not_fit_is_refused),
        TEST(memory_does_not_grow_with_the_signal),
    };

    return cmocka_run_group_tests_name("stft", tests, NULL, NULL);
}
