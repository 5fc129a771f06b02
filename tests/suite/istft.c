/* The inverse STFT, against direct sums in long double. */
#include "suite.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define ISTFT(...) (&(brim_istft){BRIM_ISTFT_INIT, __VA_ARGS__})

static int64_t bins_of(const brim_istft *d)
{
    return d->flags & BRIM_COMPLEX ? d->n : d->n / 2 + 1;
}

static int parts_of(const brim_istft *d)
{
    return d->flags & BRIM_COMPLEX ? 2 : 1;
}

/* Either factor is the start of the input array. */
static long double complex factor_at(const brim_istft *d, const brim_factor *factor, const void *in, int64_t i)
{
    if (factor && factor->flags)
        return real_at(d->precision, in, 2 * i) + I * real_at(d->precision, in, 2 * i + 1);
    return factor ? real_at(d->precision, in, i) : 1;
}

/* `roots` has the cosine and the sine of each n-th of a turn. */
static long double exact_part(const brim_istft *d, const long double *roots, const void *in, int64_t origin,
                              int64_t sample, int part)
{
    const int64_t at = d->start + sample;
    long double sum = 0;
    long double envelope = 0;

    for (int64_t frame = min64(at / d->hop, d->frames - 1); frame >= 0 && at - frame * d->hop < d->n; frame--) {
        const int64_t j = at - frame * d->hop;
        const long double weight = d->window ? d->window[j] : 1;
        long double complex sample_of_frame = 0;

        for (int64_t k = 0; k < bins_of(d); k++) {
            const int64_t index = 2 * (origin + frame * d->layout->in_stride[0] + k * d->layout->in_stride[1]);
            const long double complex bin =
                (real_at(d->precision, in, index) + I * real_at(d->precision, in, index + 1)) *
                factor_at(d, d->before, in, k);
            const long double *root = roots + 2 * (j * k % d->n);
            const int copies = parts_of(d) == 1 && k > 0 && 2 * k < d->n ? 2 : 1;

            sample_of_frame += copies * bin * (root[0] + I * root[1]);
        }
        sample_of_frame *= factor_at(d, d->after, in, j);
        sum += weight * (part ? cimagl(sample_of_frame) : creall(sample_of_frame));
        envelope += weight * weight;
    }
    if (d->flags & BRIM_OVERLAP_ADD)
        envelope = 1;
    return envelope > 0 ? d->scale * sum / (envelope * d->n) : 0;
}

static void assert_exact(const brim_istft *d, const buffer *in, const buffer *out)
{
    const brim_layout *l = d->layout;
    const int64_t scalar = (int64_t)real_bytes(d->precision);
    long double *roots = must_allocate((size_t)d->n, 2 * sizeof *roots);
    long double error = 0;
    long double norm = 0;

    for (int64_t k = 0; k < d->n; k++) {
        roots[2 * k] = cosl(2 * acosl(-1) * k / d->n);
        roots[2 * k + 1] = sinl(2 * acosl(-1) * k / d->n);
    }
    for (int64_t item = 0; item < l->batch[0] * l->batch[1]; item++) {
        const int64_t outer = item / l->batch[1];
        const int64_t inner = item % l->batch[1];
        const int64_t from = outer * l->batch_in_stride[0] + inner * l->batch_in_stride[1];
        const int64_t to = outer * l->batch_out_stride[0] + inner * l->batch_out_stride[1];

        for (int64_t i = 0; i < d->length * parts_of(d); i++) {
            const int part = (int)(i % parts_of(d));
            const int64_t index = (to + i / parts_of(d) * l->out_stride[0]) * parts_of(d) + part;
            const long double expected = exact_part(d, roots, in->before + in->origin, from, i / parts_of(d), part);
            const long double difference = real_at(d->precision, out->after + out->origin, index) - expected;

            error += difference * difference;
            norm += expected * expected;
            buffer_forgive(out, index * scalar, (size_t)scalar);
        }
    }
    free(roots);
    if (!(sqrtl(error) <= (d->precision == BRIM_DOUBLE ? 3e-15 : 1e-6) * sqrtl(norm)))
        fail_msg("n %" PRId64 ", hop %" PRId64 ": the error is %Lg", d->n, d->hop, sqrtl(error / norm));
}

/* It destroys the plan between capturing the call and launching the graph. */
static void run_as_graph(brim_plan *plan, const buffer *in, const buffer *out, brim_run run)
{
    brim_stream stream;

    assert_ok(brim_stream_create(suite.device, &stream));
    simulator_graph_begin(run.stream = stream);
    assert_ok(brim_execute(plan, buffer_address(in), buffer_address(out), &run));

    simulator_graph *graph = simulator_graph_end(stream);

    brim_plan_destroy(plan);
    brim_device_trim(suite.device);
    assert_ok(brim_device_synchronize(suite.device));
    simulator_graph_launch(graph, stream);
    assert_ok(brim_stream_synchronize(suite.device, stream));
    simulator_graph_destroy(graph);
    brim_stream_destroy(suite.device, stream);
}

static void run_once(const brim_istft *d, const buffer *in, const buffer *out, bool as_graph)
{
    const void *factor[] = {buffer_address(in)};
    const brim_run run = {BRIM_RUN_INIT, .before = d->before ? factor : NULL, .after = d->after ? factor : NULL};
    brim_plan *plan;
    verdict v = {0};

    assert_true(buffer_upload(in, &v) && buffer_upload(out, &v));
    assert_ok(brim_plan_istft(&plan, suite.device, d));
    if (as_graph) {
        run_as_graph(plan, in, out, run);
    } else {
        assert_ok(brim_execute(plan, buffer_address(in), buffer_address(out), &run));
        brim_plan_destroy(plan);
    }
    assert_true(buffer_download(in, &v) && buffer_download(out, &v));
}

/* With `odd`, the bins are the slow axis, the samples lie apart, and the arrays are aligned only to a scalar. */
static void check_istft(brim_istft d, int64_t outer, int64_t inner, bool odd)
{
    const int64_t scalar = (int64_t)real_bytes(d.precision);
    const int64_t in_item = d.frames * bins_of(&d);
    const int64_t out_item = d.length * (1 + odd);
    const int64_t in_scalars = 2 * outer * (inner * in_item + odd);
    double *window = must_allocate((size_t)d.n, sizeof *window);
    buffer in = {0};
    buffer out = {0};
    verdict v = {0};

    for (int64_t j = 0; j < d.n; j++)
        window[j] = 3 + random_real_at((uint64_t)j);
    d.window = d.n % 5 == 1 ? NULL : window;
    d.scale = 0.75;
    d.layout = LAYOUT(.in_stride = {odd ? 1 : bins_of(&d), odd ? d.frames : 1}, .out_stride = {1 + odd},
                      .batch_rank = 2, .batch = {outer, inner}, .batch_in_stride = {inner * in_item + odd, in_item},
                      .batch_out_stride = {inner * out_item, out_item});
    assert_true(buffer_create(&in, suite.device, 0, in_scalars * scalar, GUARD_BYTES, (size_t)(odd * scalar), &v));
    assert_true(buffer_create(&out, suite.device, 0, outer * inner * out_item * parts_of(&d) * scalar, GUARD_BYTES,
                              (size_t)(d.start % 3 * scalar), &v));
    for (int64_t i = 0; i < in_scalars; i++)
        set_real(d.precision, in.before + in.origin, i, random_real_at((uint64_t)i));
    assert_ok(brim_device_set_threads(suite.device, 3));
    run_once(&d, &in, &out, false);

    char *first = memcpy(must_allocate(out.bytes, 1), out.after, out.bytes);

    assert_ok(brim_device_set_threads(suite.device, 1));
    run_once(&d, &in, &out, suite.target->kind == TARGET_SIMULATOR);
    assert_ok(brim_device_set_threads(suite.device, 0));
    assert_memory_equal(first, out.after, out.bytes);
    assert_exact(&d, &in, &out);
    if (!buffer_is_unchanged(&in, "in", &v) || !buffer_is_unchanged(&out, "out", &v))
        fail_msg("%s", v.reason);
    buffer_release(&in);
    buffer_release(&out);
    free(first);
    free(window);
}

static void random_inverses_equal_their_direct_sums_on_any_threads(void **state)
{
    generator g = generator_from(16);

    (void)state;
    for (int64_t i = 0; i < by_effort(12, by_target(200, 50, 20), 400); i++) {
        const int64_t unit = one_in(&g, 2) ? 4 : 1;
        brim_istft d = {BRIM_ISTFT_INIT, .precision = one_in(&g, 2), .flags = one_in(&g, 3) ? BRIM_COMPLEX : 0};

        d.n = unit * random_between(&g, 1, 24);
        d.hop = unit * random_between(&g, 1, one_in(&g, 2) ? d.n / unit : divide_up(d.n / unit, 8));
        d.frames = random_between(&g, 1, 30);

        const int64_t covered = (d.frames - 1) * d.hop + d.n;

        d.start = random_between(&g, 0, one_in(&g, 4) ? covered - 1 : d.n / 2);
        d.length = random_between(&g, divide_up(covered - d.start, 2), covered + 2 * d.n);

        const int64_t outer = random_between(&g, 1, 2);
        const int64_t inner = random_between(&g, 1, 3);

        check_istft(d, outer, inner, one_in(&g, 3));
    }
}

static void plain_overlap_add_takes_any_hop_and_factors(void **state)
{
    generator g = generator_from(20);

    (void)state;
    for (int64_t i = 0; i < by_effort(8, by_target(100, 30, 12), 200); i++) {
        const unsigned form = one_in(&g, 3) ? BRIM_COMPLEX : 0;
        brim_istft d = {BRIM_ISTFT_INIT, .precision = one_in(&g, 2), .flags = BRIM_OVERLAP_ADD | form};

        d.n = random_between(&g, 2, 90);
        d.hop = random_between(&g, 1, one_in(&g, 3) ? 3 * d.n : one_in(&g, 3) ? 1 : d.n);
        d.frames = random_between(&g, 1, 20);
        d.length = (d.frames - 1) * d.hop + d.n;

        const brim_factor before = {BRIM_FACTOR_INIT, .flags = one_in(&g, 2) ? BRIM_COMPLEX : 0, 1, {bins_of(&d)}};
        const brim_factor after = {BRIM_FACTOR_INIT, .flags = one_in(&g, 2) ? form : 0, 1, {d.n}};

        d.before = one_in(&g, 3) ? NULL : &before;
        d.after = one_in(&g, 4) ? NULL : &after;
        check_istft(d, 1 + i % 2, 1 + i % 3, one_in(&g, 3));
    }
}

static void runs_and_slices_of_frames_join_up(void **state)
{
    /* A GPU takes the first in runs of frames, and the second, which overlaps more, in slices as the CPU does. */
    static const struct {
        int64_t n, hop;
    } framings[] = {{16, 6}, {66, 1}};

    (void)state;
    for (int i = 0; i < COUNT_OF(framings); i++) {
        const int64_t frames = by_target(9000, 2000, 200000) * 16 / framings[i].n;
        brim_istft d = {BRIM_ISTFT_INIT,
                        .precision = BRIM_DOUBLE,
                        .n = framings[i].n,
                        .hop = framings[i].hop,
                        .frames = frames,
                        .start = 8,
                        .length = (2 * framings[i].hop + 1) * frames};

        check_istft(d, 1, 1, false);
        d.frames = frames / 6;
        d.length = d.frames * d.hop;
        check_istft(d, 1, 7, false);
    }
}

static void frames_of_several_stages_and_large_primes_are_inverted(void **state)
{
    static const struct {
        int64_t n, hop;
    } framings[] = {{400, 160}, {512, 127}, {2 * 97, 50}, {167, 40}, {1024, 256}};

    (void)state;
    for (int i = 0; i < COUNT_OF(framings); i++)
        check_istft(*ISTFT(.n = framings[i].n, .hop = framings[i].hop, .frames = 9, .start = framings[i].n / 2,
                           .length = 8 * framings[i].hop),
                    1, 1 + i % 2, i % 3 == 0);
}

static void what_cannot_be_inverted_is_refused_with_the_sample(void **state)
{
    static const double hann[] = {0, 0.5, 1, 0.5};
    static const double short_window[] = {1, 1, 0, 0};
    brim_plan *plan;

    (void)state;
    assert_refused(brim_plan_istft(&plan, suite.device, ISTFT(.n = 4, .hop = 5, .frames = 9)), "has sample 4");
    assert_refused(brim_plan_istft(&plan, suite.device, ISTFT(.n = 4, .hop = 2, .frames = 9, .window = hann)),
                   "sample 0 a weight of zero");
    assert_refused(
        brim_plan_istft(&plan, suite.device, ISTFT(.n = 4, .hop = 4, .frames = 9, .start = 9, .window = hann)),
        "sample 3 a weight of zero");
    assert_refused(brim_plan_istft(&plan, suite.device, ISTFT(.n = 4, .hop = 2, .frames = 99, .window = short_window)),
                   "sample 198 a weight of zero");
    assert_refused(brim_plan_istft(&plan, suite.device, ISTFT(.n = 1, .hop = 1, .frames = 9, .window = &(double){NAN})),
                   "window[0]");
    assert_null(plan);
}

static void memory_does_not_grow_with_the_signal(void **state)
{
    brim_plan *plan;

    (void)state;
    assert_ok(brim_plan_istft(&plan, suite.device, ISTFT(.n = 400, .hop = 160, .frames = 1 << 30, .batch = 64)));
    assert_true(brim_plan_workspace_size(plan) + brim_plan_memory_size(plan) < 64 << 20);
    brim_plan_destroy(plan);
}

int run_istft_tests(void)
{
    const struct CMUnitTest tests[] = {
        TEST(random_inverses_equal_their_direct_sums_on_any_threads),
        TEST(plain_overlap_add_takes_any_hop_and_factors),
        TEST(runs_and_slices_of_frames_join_up),
        TEST(frames_of_several_stages_and_large_primes_are_inverted),
        TEST(what_cannot_be_inverted_is_refused_with_the_sample),
        TEST(memory_does_not_grow_with_the_signal),
    };

    return cmocka_run_group_tests_name("istft", tests, NULL, NULL);
}
