#include "convolution_trial.h"

#include "core/text.h"
#include "trial.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Products that the oracle may take, beyond which it samples the outputs. */
enum { MOST_PRODUCTS = 2000000, LEAST_SAMPLES = 24, BATCH_RANK = 2 };

static const char *const MODES[] = {"full", "same", "valid", "causal", "circular"};

/* The signal is the trial of a transform that is never planned: that has the buffers, and watches their guards. */
typedef struct convolution_trial {
    trial signal;
    brim_convolution descriptor;
    brim_layout taps_layout;
    shape taps_shape;
    exact *taps; /* in row-major order, for every item */
    buffer taps_buffer;
    buffer filter;
    uint64_t layout_seed;
    uint64_t range_seed;
    int summed_dims; /* the first of the batch */
} convolution_trial;

static int mode_of(const char *line)
{
    for (int mode = 0; mode < COUNT_OF(MODES); mode++)
        if (strncmp(line, MODES[mode], strlen(MODES[mode])) == 0)
            return mode;
    return -1;
}

bool is_convolution_line(const char *line)
{
    return mode_of(line) >= 0;
}

/* The number after `word` in the line, or 0. */
static double setting(const char *line, const char *word)
{
    for (const char *at = line; (at = strstr(at, word)); at++)
        if (strchr("0123456789", at[strlen(word)]))
            return strtod(at + strlen(word), NULL);
    return 0;
}

static void parse(convolution_trial *t, const char *line)
{
    brim_convolution *d = &t->descriptor;
    scenario *s = &t->signal.scenario;
    char *next = strchr(line, ' ');

    *d = (brim_convolution){BRIM_CONVOLUTION_INIT, .mode = (brim_mode)mode_of(line)};
    do
        d->n[d->rank++] = strtoll(next + 1, &next, 10);
    while (*next == 'x');
    for (int i = 0; i < d->rank; i++)
        d->taps[i] = strtoll(next + 1, &next, 10);
    d->precision = strstr(next, "f64") ? BRIM_DOUBLE : BRIM_FLOAT;
    d->flags = (strstr(next, "complex") ? BRIM_COMPLEX : 0) | (strstr(next, "correlate") ? BRIM_CORRELATE : 0);
    t->summed_dims = (int)setting(next, "sum=");
    d->flags |= t->summed_dims ? BRIM_SUM_BATCH : 0;
    d->batch = (int64_t)setting(next, " b");
    d->channels = (int64_t)setting(next, " c");
    d->decimation = (int64_t)setting(next, " d");
    d->scale = setting(next, "scale=");
    d->storage = strstr(next, "bf16")  ? BRIM_STORE_BFLOAT16
                 : strstr(next, "f16") ? BRIM_STORE_HALF
                                       : BRIM_STORE_FLOATING;
    d->input = d->storage == BRIM_STORE_BFLOAT16 ? BRIM_INPUT_BFLOAT16
               : d->storage                      ? BRIM_INPUT_HALF
               : strstr(next, "i16")             ? BRIM_INPUT_INT16
                                                 : BRIM_INPUT_FLOATING;
    d->input_zero = d->input == BRIM_INPUT_INT16 ? 0.5 : 0;
    t->layout_seed = (uint64_t)setting(next, "layout=");
    t->range_seed = (uint64_t)setting(next, "range=");
    *s = (scenario){
        .fft = {.kind = d->flags & BRIM_COMPLEX ? BRIM_C2C : BRIM_R2R, .precision = d->precision, .rank = d->rank},
        .layout = {BRIM_LAYOUT_INIT},
        .steps = {.input = d->input, .storage = d->storage},
        .part = (int64_t)setting(next, "part="),
        .threads = (int)setting(next, "threads="),
        .misaligned = strstr(next, "misaligned"),
        .tight = strstr(next, "tight"),
        .workspace = strstr(next, "workspace")};
}

static void pack(shape *a)
{
    for (int64_t i = a->rank - 1, stride = 1; i >= 0; stride *= a->count[i--])
        a->stride[i] = stride;
}

static void draw_layouts(convolution_trial *t)
{
    brim_convolution *d = &t->descriptor;
    scenario *s = &t->signal.scenario;
    generator g = generator_from(t->layout_seed);

    shape_draw_strides(&g, &s->in);
    shape_draw_strides(&g, &s->out);
    shape_draw_strides(&g, &t->taps_shape);
    for (int i = 0; i < BATCH_RANK; i++)
        t->taps_layout.batch_in_stride[i] = t->taps_shape.stride[i] *= one_in(&g, 2);
    s->in.stride[0] *= !one_in(&g, 6);
    memcpy(t->taps_layout.in_stride, t->taps_shape.stride + BATCH_RANK, sizeof t->taps_layout.in_stride);
    t->taps_layout.size = sizeof t->taps_layout;
    for (int i = 0; i < t->summed_dims; i++)
        s->out.stride[i] = 0;
    scenario_use_shapes(s);
    d->layout = &s->layout;
    d->taps_layout = &t->taps_layout;
    d->batch = d->channels = 0;
}

/* Returns how many of an axis's outputs are kept. */
static int64_t draw_range(convolution_trial *t, int axis, int64_t outputs)
{
    brim_convolution *d = &t->descriptor;
    generator g = generator_from(t->range_seed + (uint64_t)axis);

    if (!t->range_seed)
        return outputs;
    d->start[axis] = one_in(&g, 8) ? outputs - 1 : random_between(&g, 0, outputs - 1);
    d->length[axis] = one_in(&g, 4) ? 0 : random_between(&g, 1, outputs - d->start[axis]);
    return d->length[axis] ? d->length[axis] : outputs - d->start[axis];
}

static void lay_out(convolution_trial *t)
{
    const brim_convolution *d = &t->descriptor;
    scenario *s = &t->signal.scenario;

    s->in = s->out = t->taps_shape =
        (shape){BATCH_RANK + d->rank, .count = {max64(d->batch, 1), max64(d->channels, 1)}};
    for (int i = 0; i < d->rank; i++) {
        const int64_t all = d->mode == BRIM_FULL    ? d->n[i] + d->taps[i] - 1
                            : d->mode == BRIM_VALID ? d->n[i] - d->taps[i] + 1
                                                    : d->n[i];

        s->in.count[BATCH_RANK + i] = d->n[i];
        s->out.count[BATCH_RANK + i] = divide_up(draw_range(t, i, all), i == d->rank - 1 ? max64(d->decimation, 1) : 1);
        t->taps_shape.count[BATCH_RANK + i] = d->taps[i];
    }
    for (int i = 0; i < t->summed_dims; i++)
        s->out.count[i] = 1;
    pack(&s->in);
    pack(&s->out);
    pack(&t->taps_shape);
    t->taps_shape.stride[0] *= t->summed_dims > 0;
    if (t->layout_seed)
        draw_layouts(t);
}

/* A tap is a function of its offset, so shared filters agree. */
static bool prepare_filter(convolution_trial *t)
{
    const brim_precision precision = t->descriptor.precision;
    const int parts = t->descriptor.flags & BRIM_COMPLEX ? 2 : 1;
    const int64_t bytes = parts * (int64_t)real_bytes(precision);
    const int64_t count = shape_elements(&t->taps_shape);
    const size_t guard = t->signal.scenario.tight ? 0 : GUARD_BYTES;
    trial *signal = &t->signal;
    int64_t least = 0;
    int64_t most = 0;

    for (int i = 0; i < t->taps_shape.rank; i++)
        *(t->taps_shape.stride[i] < 0 ? &least : &most) += (t->taps_shape.count[i] - 1) * t->taps_shape.stride[i];
    if (!buffer_create(&t->taps_buffer, signal->device, least * bytes, (most + 1) * bytes, guard,
                       signal->scenario.misaligned * real_bytes(precision), &signal->verdict) ||
        !buffer_create(&t->filter, signal->device, 0, (int64_t)brim_plan_filter_size(signal->plan), guard,
                       signal->scenario.misaligned ? 16 : 0, &signal->verdict))
        return false;

    char *first = t->taps_buffer.before + t->taps_buffer.origin;

    t->taps = must_allocate((size_t)count, sizeof *t->taps);
    for (int64_t i = 0; i < count; i++) {
        const int64_t at = parts * shape_offset(&t->taps_shape, i);

        for (int part = 0; part < parts; part++)
            set_real(precision, first, at + part, random_real_at((uint64_t)(at + part) * 7919));
        t->taps[i] = (exact){real_at(precision, first, at), parts == 2 ? real_at(precision, first, at + 1) : 0};
    }
    signal->run.filter = buffer_address(&t->taps_buffer);
    if (t->summed_dims)
        return buffer_upload(&t->taps_buffer, &signal->verdict);
    if (!buffer_upload(&t->taps_buffer, &signal->verdict) || !buffer_upload(&t->filter, &signal->verdict) ||
        !succeeded(&signal->verdict, brim_prepare_filter(signal->plan, buffer_address(&t->taps_buffer),
                                                         buffer_address(&t->filter), &signal->run)) ||
        !succeeded(&signal->verdict, brim_stream_synchronize(signal->device, signal->run.stream)) ||
        !buffer_download(&t->filter, &signal->verdict))
        return false;
    buffer_forgive(&t->filter, 0, brim_plan_filter_size(signal->plan));
    signal->run.filter = buffer_address(&t->filter);
    return buffer_is_unchanged(&t->filter, "the filter", &signal->verdict);
}

/* The input that tap j multiplies for output k along an axis, by the header's words; or -1 for a zero. */
static int64_t input_index(const brim_convolution *d, int axis, int64_t k, int64_t j)
{
    const int64_t m = d->taps[axis];
    const int64_t n = d->n[axis];
    const bool correlates = d->flags & BRIM_CORRELATE;

    k *= axis == d->rank - 1 ? max64(d->decimation, 1) : 1;
    k += d->start[axis];
    if (d->mode == BRIM_CIRCULAR)
        return (correlates ? k + j : k - j + n) % n;
    k += (d->mode == BRIM_SAME ? (m - 1) / 2 : d->mode == BRIM_VALID ? m - 1 : 0) - (correlates ? m - 1 - j : j);
    return k >= 0 && k < n ? k : -1;
}

/* `output` counts through the outputs of all items, as they are before any sum over the batch. */
static exact direct_term(const convolution_trial *t, const exact *in, int64_t output)
{
    const brim_convolution *d = &t->descriptor;
    const shape *out = &t->signal.scenario.out;
    const long double scale = d->scale != 0 ? d->scale : 1;
    const long double zero = d->input_zero;
    int64_t k[BRIM_MAX_RANK];
    int64_t taps = 1;
    int64_t points = 1;
    exact sum = {0, 0};

    for (int i = d->rank - 1; i >= 0; output /= out->count[BATCH_RANK + i--]) {
        k[i] = output % out->count[BATCH_RANK + i];
        taps *= d->taps[i];
        points *= d->n[i];
    }
    for (int64_t j = 0; j < taps; j++) {
        exact h = t->taps[output * taps + j];
        int64_t at = 0;
        int i = d->rank - 1;

        for (int64_t rest = j, stride = 1; i >= 0 && input_index(d, i, k[i], rest % d->taps[i]) >= 0;
             stride *= d->n[i], rest /= d->taps[i--])
            at += stride * input_index(d, i, k[i], rest % d->taps[i]);
        if (i >= 0)
            continue;

        const exact x = {in[output * points + at].re - zero,
                         d->flags & BRIM_COMPLEX ? in[output * points + at].im - zero : 0};

        h.im = d->flags & BRIM_CORRELATE ? -h.im : h.im;
        sum = (exact){sum.re + scale * (h.re * x.re - h.im * x.im), sum.im + scale * (h.re * x.im + h.im * x.re)};
    }
    return sum;
}

static int64_t term_count(const convolution_trial *t)
{
    const int64_t *count = t->signal.scenario.in.count;

    return (t->summed_dims > 0 ? count[0] : 1) * (t->summed_dims > 1 ? count[1] : 1);
}

static exact direct_sum(const convolution_trial *t, const exact *in, int64_t output)
{
    exact sum = {0, 0};

    for (int64_t i = 0; i < term_count(t); i++) {
        const exact term = direct_term(t, in, i * shape_elements(&t->signal.scenario.out) + output);

        sum = (exact){sum.re + term.re, sum.im + term.im};
    }
    return sum;
}

/* An output is a sum of products that may cancel, so a handful of outputs is measured against what random ones give. */
static bool judge(convolution_trial *t)
{
    const brim_convolution *d = &t->descriptor;
    const double bound = d->storage == BRIM_STORE_HALF ? 5e-4
                         : d->storage                  ? 4e-3
                         : d->precision == BRIM_DOUBLE ? 3e-15
                                                       : 1e-6;
    const int64_t outputs = shape_elements(&t->signal.scenario.out);
    const int64_t taps =
        shape_elements(&t->taps_shape) / t->taps_shape.count[0] / t->taps_shape.count[1] * term_count(t);
    const int64_t samples = min64(outputs, max64(LEAST_SAMPLES, MOST_PRODUCTS / taps));
    exact *in = trial_input(&t->signal);
    long double noise = 0;
    long double signal = 0;

    for (int64_t i = 0; i < outputs; i++)
        if (!isfinite(t->signal.result[i].re + t->signal.result[i].im))
            reject(&t->signal.verdict, "output %" PRId64 " is not finite", i);
    for (int64_t i = 0; i < samples; i++) {
        const int64_t at = samples == outputs || i == 0 ? i
                           : i == 1                     ? outputs - 1
                                                        : (int64_t)(random_at((uint64_t)i) % (uint64_t)outputs);
        const exact wanted = direct_sum(t, in, at);
        const exact miss = {t->signal.result[at].re - wanted.re, t->signal.result[at].im - wanted.im};

        noise += miss.re * miss.re + miss.im * miss.im;
        signal += wanted.re * wanted.re + wanted.im * wanted.im;
    }
    free(in);

    const long double gain = (d->scale != 0 ? d->scale : 1) * (d->input == BRIM_INPUT_INT16 ? INT16_MAX : 1);

    if (outputs < LEAST_SAMPLES)
        signal = fmaxl(signal, (long double)(outputs * taps) / 9 * gain * gain);
    return within_bound(&t->signal.verdict, "the convolution", (double)sqrtl(noise / signal), bound);
}

static void spoil_first_item(convolution_trial *t)
{
    trial *signal = &t->signal;
    const shape *out = &signal->scenario.out;
    const int64_t outputs = shape_elements(out);
    const int64_t item = outputs / out->count[0] / out->count[1];
    exact *clean = signal->result;

    if (t->descriptor.input == BRIM_INPUT_INT16 || (signal->scenario.in.stride[0] == 0 && out->count[0] > 1))
        return;
    signal->result = NULL;
    trial_set_input(signal, 0, NAN, NAN);
    if (trial_run(signal) && !same_bits(clean + item, signal->result + item, outputs - item))
        reject(&signal->verdict, "a NaN in the first item, or a second run, changed another item");
    free(clean);
}

verdict convolution_check(brim_device *device, const char *line, bool only_plan, bool quiet)
{
    convolution_trial t = {.signal = {.device = device, .run = {BRIM_RUN_INIT}}};
    trial *signal = &t.signal;

    parse(&t, line);
    lay_out(&t);
    succeeded(&signal->verdict, brim_device_set_threads(device, signal->scenario.threads));
    if (succeeded(&signal->verdict, brim_plan_convolution(&signal->plan, device, &t.descriptor)) && !quiet)
        printf("%s", brim_plan_describe(signal->plan));
    if (!only_plan && trial_prepare(signal) && prepare_filter(&t) && trial_run(signal) && judge(&t))
        spoil_first_item(&t);
    buffer_release(&t.taps_buffer);
    buffer_release(&t.filter);
    free(t.taps);
    return trial_end(signal);
}

/* From 1 to `most`, with every magnitude equally likely. */
static int64_t draw_size(generator *g, double most)
{
    return llround(pow(fmax(most, 1), (random_real(g) + 1) / 2));
}

void convolution_random(char line[SCENARIO_TEXT_BYTES], uint64_t seed, int64_t points)
{
    static const char *const types[] = {"", "", "", "", " f64", " f64", " f64", " f16", " bf16", " i16"};
    static const char *const words[] = {" complex", " correlate", " scale=0.3", " misaligned", " tight", " workspace"};
    generator g = generator_from(seed);
    const int64_t mode = random_between(&g, BRIM_FULL, BRIM_CIRCULAR);
    const int rank = one_in(&g, 2) ? 1 : (int)random_between(&g, 2, 3) + one_in(&g, 10);
    const double fair = pow((double)points, 1.0 / rank);
    int64_t n[BRIM_MAX_RANK];
    text t = {0};

    text_append(&t, "%s", MODES[mode]);
    for (int i = 0; i < rank; i++) {
        n[i] = max64(draw_size(&g, fair), draw_size(&g, fair));
        n[i] = one_in(&g, 4) ? (int64_t)1 << floor_log2(n[i]) : n[i];
        points /= n[i];
        text_append(&t, "%s%" PRId64, i ? "x" : " ", n[i]);
    }
    for (int i = 0; i < rank; i++) {
        const bool may_exceed = mode != BRIM_VALID && mode != BRIM_CIRCULAR && one_in(&g, 6);

        text_append(&t, "%s%" PRId64, i ? "x" : " ",
                    one_in(&g, 4) ? n[i] : draw_size(&g, (double)n[i] * (may_exceed ? 4 : 1)));
    }

    const int64_t batch = draw_size(&g, (double)points);

    text_append(&t, " b%" PRId64 " c%" PRId64, batch, draw_size(&g, fmin(9, (double)points / (double)batch)));
    text_append(&t, "%s", types[random_between(&g, 0, COUNT_OF(types) - 1)]);
    for (int i = 0; i < COUNT_OF(words); i++)
        text_append(&t, "%s", one_in(&g, 3) ? words[i] : "");
    if (one_in(&g, 5))
        text_append(&t, " d%" PRId64, 1 + draw_size(&g, 40));

    const bool has_layout = one_in(&g, 2);

    if (has_layout)
        text_append(&t, " layout=%" PRId64, random_between(&g, 1, 99999));
    if (one_in(&g, 5))
        text_append(&t, " sum=%d", 1 + (has_layout && one_in(&g, 2)));
    else if (one_in(&g, 4))
        text_append(&t, " part=%" PRId64, random_between(&g, 1, batch));
    if (one_in(&g, 4))
        text_append(&t, " range=%" PRId64, random_between(&g, 1, 99999));
    (void)snprintf(line, SCENARIO_TEXT_BYTES, "%s", t.characters);
    text_release(&t);
}
