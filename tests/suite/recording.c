#include "recording.h"

#include "scenario.h"

#include <math.h>
#include <stdlib.h>

static int64_t input_scalar_bytes(const brim_fft *fft)
{
    static const int64_t integer_bytes[] = {0, 1, 1, 2, 2, 4};

    return fft->steps->input ? integer_bytes[fft->steps->input] : (int64_t)real_bytes(fft->precision);
}

static void draw_samples(const recording *r)
{
    const int64_t bytes = r->sample_count * r->sample_bytes;

    if (r->fft->steps->input != BRIM_INPUT_FLOATING)
        for (int64_t i = 0; i < bytes; i++)
            r->samples[i] = (char)random_at((uint64_t)i);
    else
        for (int64_t i = 0; i < bytes / input_scalar_bytes(r->fft); i++)
            set_real(r->fft->precision, r->samples, i, random_real_at((uint64_t)i));
}

recording recording_make(const brim_fft *fft, const brim_pipeline_options *options, int64_t sample_count)
{
    const bool complex_rows = !has_real_result(fft) && fft->steps->output == BRIM_OUTPUT_VALUES;
    recording r = {.fft = fft,
                   .options = options ? *options : (brim_pipeline_options){BRIM_PIPELINE_OPTIONS_INIT},
                   .sample_count = sample_count,
                   .sample_bytes = input_scalar_bytes(fft) * (has_real_input(fft) ? 1 : 2),
                   .row_bytes = (int64_t)real_bytes(fft->precision) * (complex_rows ? 2 : 1)};
    int64_t length = 1;

    for (int axis = 0; axis < fft->rank; axis++) {
        length *= fft->steps->input_length[axis]
                      ? fft->steps->input_length[axis]
                      : modes_along(fft, axis, fft->steps->input_modes[axis], inputs_along(fft, axis));
        r.row_bytes *= modes_along(fft, axis, fft->steps->output_modes[axis], outputs_along(fft, axis));
    }
    r.hop = fft->steps->hop ? fft->steps->hop : length;
    while (r.frames * r.hop + length <= sample_count)
        r.frames++;
    r.group = !r.options.fold ? 1 : r.options.fold_frames ? r.options.fold_frames : max64(r.frames, 1);
    r.rows = divide_up(r.frames, r.group);
    r.samples = must_allocate((size_t)sample_count + 1, (size_t)r.sample_bytes);
    r.found = must_allocate((size_t)r.rows + 1, (size_t)r.row_bytes);
    draw_samples(&r);
    return r;
}

void recording_pin(recording *r, pinning which)
{
    brim_unregister_host(suite.device, r->pinned & PIN_SAMPLES ? r->samples : NULL);
    brim_unregister_host(suite.device, r->pinned & PIN_ROWS ? r->found : NULL);
    r->pinned = which;
    if (which & PIN_SAMPLES)
        assert_ok(brim_register_host(suite.device, r->samples, (size_t)((r->sample_count + 1) * r->sample_bytes)));
    if (which & PIN_ROWS)
        assert_ok(brim_register_host(suite.device, r->found, (size_t)((r->rows + 1) * r->row_bytes)));
}

/* Decibels come out as power. */
static void *transform_each_frame(const recording *r)
{
    void *each = must_allocate((size_t)r->frames, (size_t)r->row_bytes);
    brim_steps steps = *r->fft->steps;
    brim_fft fft = *r->fft;
    brim_device *cpu;
    brim_plan *plan;

    if (steps.output == BRIM_OUTPUT_DECIBELS)
        steps.output = BRIM_OUTPUT_POWER;
    fft.steps = &steps;
    fft.batch = r->frames;
    assert_ok(brim_device_open(&cpu, "cpu"));
    assert_ok(brim_plan_fft(&plan, cpu, &fft));
    assert_ok(brim_execute(plan, r->samples, each, NULL));
    brim_plan_destroy(plan);
    brim_device_close(cpu);
    return each;
}

static long double expected_number(const recording *r, const void *each, int64_t row, int64_t column, int64_t columns)
{
    const int64_t first = row * r->group;
    const int64_t end = min64(first + r->group, r->frames);
    long double sum = 0;
    long double most = 0;

    for (int64_t frame = first; frame < end; frame++) {
        sum += real_at(r->fft->precision, each, frame * columns + column);
        most = fmaxl(most, real_at(r->fft->precision, each, frame * columns + column));
    }
    return r->options.fold == BRIM_FOLD_MAX ? most : sum / (long double)(end - first);
}

void recording_judge(const recording *r)
{
    if (r->frames == 0)
        return;

    /* Both sides may be at the contract's bound, squaring doubles a relative error, and the last bit of some tens of
     * decibels is worth several of the power's. */
    const double slack[] = {[BRIM_OUTPUT_VALUES] = 2, [BRIM_OUTPUT_POWER] = 4, [BRIM_OUTPUT_DECIBELS] = 8};
    const brim_output output = r->fft->steps->output;
    const int64_t columns = r->row_bytes / (int64_t)real_bytes(r->fft->precision);
    void *each = transform_each_frame(r);
    long double error = 0;
    long double norm = 0;
    verdict v = {0};

    for (int64_t i = 0; i < r->rows * columns; i++) {
        const long double expected = expected_number(r, each, i / columns, i % columns, columns);
        const long double number = real_at(r->fft->precision, r->found, i);
        const long double found = output == BRIM_OUTPUT_DECIBELS ? powl(10, number / 10) : number;

        error += (found - expected) * (found - expected);
        norm += expected * expected;
    }
    free(each);
    if (!within_bound(&v, "the streamed rows", (double)sqrtl(error / norm), slack[output] * error_bound(r->fft)))
        fail_msg("%s", v.reason);
}

void recording_release(recording *r)
{
    recording_pin(r, PIN_NEITHER);
    free(r->samples);
    free(r->found);
}
