/* Times random transforms of arrays that are not packed, on one CPU thread beside FFTW's guru interface. The arrays
 * hold zeros, and start where malloc() would put them.
 *
 *     brimstone-bench-layouts COUNT SEED LEAST_POINTS MOST_POINTS */
#include "cases.h"
#include "support.h"

#include <err.h>
#include <fftw3.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define SAMPLE_SECONDS 1e-4
#define PLANNING_SECONDS 0.15

enum { SAMPLES = 9, MOST_AXES = 3, PARTS = 2 };
enum { OURS, FFTW, WAYS };
enum { IN, OUT, SIDES };

typedef enum arrangement { PACKED, INTERLEAVED, PADDED, STRIDED } arrangement;

static const char *const ARRANGEMENT_NAMES[] = {"packed", "interleaved", "padded", "strided"};

typedef struct layout_case {
    bench_case packed;
    arrangement arrangement[SIDES];
    int gap; /* the padding of a row, or the stride along it */
    bool is_split;
    brim_layout layout;
    void *array[SIDES][PARTS];
} layout_case;

static void draw_problem(case_list *list, uint64_t *state, double points)
{
    static const char *const kinds[] = {"c2c", "c2c", "c2c", "r2c", "r2c", "c2r", "c2r", "dct2", "r2hc"};
    const int rank = (int)(1 + draw_below(state, 2) * (1 + draw_below(state, 2)));
    const int64_t batch = (int64_t)fmax(2, pow(points, 0.1 * (double)draw_below(state, 7)));
    const int bits = (int)fmax(2, log2(points / (double)batch) / rank + 0.5);
    char text[96];
    int used = snprintf(text, sizeof text, "%s", kinds[draw_below(state, sizeof kinds / sizeof *kinds)]);

    for (int axis = 0; axis < rank; axis++)
        used +=
            snprintf(text + used, sizeof text - (size_t)used, "%c%" PRId64, axis ? 'x' : ' ', draw_length(state, bits));
    (void)snprintf(text + used, sizeof text - (size_t)used, " b%" PRId64 " %s", batch,
                   draw_below(state, 2) ? "f32" : "f64");
    cases_add(list, text, false);
}

static void lay_out(layout_case *c, int side, int64_t *stride, int64_t *distance)
{
    const brim_fft *fft = &c->packed.fft;
    const arrangement a = c->arrangement[side];
    int64_t elements = a == INTERLEAVED ? fft->batch : a == STRIDED ? c->gap : 1;

    for (int axis = fft->rank - 1; axis >= 0; axis--) {
        stride[axis] = elements;
        elements *= axis < fft->rank - 1 ? fft->n[axis] : row_pitch(fft, side == OUT) + (a == PADDED ? c->gap : 0);
    }
    *distance = a == INTERLEAVED ? 1 : elements;
    for (int part = 0; part < PARTS; part++)
        if (!(c->array[side][part] =
                  calloc((size_t)(elements * (a == INTERLEAVED ? 1 : fft->batch)), sizeof(double[2]))))
            errx(EXIT_FAILURE, "%s: out of memory", c->packed.name);
}

static void draw_layout(layout_case *c, uint64_t *state)
{
    static const arrangement pairs[][SIDES] = {
        {INTERLEAVED, INTERLEAVED}, {INTERLEAVED, INTERLEAVED}, {INTERLEAVED, PACKED}, {PACKED, INTERLEAVED},
        {PADDED, PADDED},           {STRIDED, STRIDED},         {STRIDED, PACKED},     {PACKED, PACKED}};
    const arrangement *pair = pairs[draw_below(state, sizeof pairs / sizeof *pairs)];
    brim_fft *fft = &c->packed.fft;

    c->arrangement[IN] = pair[IN];
    c->arrangement[OUT] = pair[OUT];
    c->gap = 2 + (int)draw_below(state, 7);
    c->is_split = fft->kind != BRIM_R2R && (draw_below(state, 4) == 0 || (pair[IN] == PACKED && pair[OUT] == PACKED));
    c->layout = (brim_layout){BRIM_LAYOUT_INIT, .batch_rank = 1, .batch = {fft->batch}};
    lay_out(c, IN, c->layout.in_stride, c->layout.batch_in_stride);
    lay_out(c, OUT, c->layout.out_stride, c->layout.batch_out_stride);
    fft->batch = 0;
    fft->layout = &c->layout;
    if (c->is_split)
        fft->flags |= (fft->kind != BRIM_R2C ? BRIM_SPLIT_INPUT : 0) | (fft->kind != BRIM_C2R ? BRIM_SPLIT_OUTPUT : 0);
}

#define GURU(precision, name, ...) precision##_plan_guru64_##name(fft->rank, axes, 1, &batch, __VA_ARGS__, FFTW_MEASURE)

#define PLAN_IN(precision)                                                                             \
    (fft->kind == BRIM_R2R   ? GURU(precision, r2r, in[0], out[0], kinds)                              \
     : fft->kind == BRIM_C2C ? (c->is_split ? GURU(precision, split_dft, in[0], in[1], out[0], out[1]) \
                                            : GURU(precision, dft, in[0], out[0], FFTW_FORWARD))       \
     : fft->kind == BRIM_R2C ? (c->is_split ? GURU(precision, split_dft_r2c, in[0], out[0], out[1])    \
                                            : GURU(precision, dft_r2c, in[0], out[0]))                 \
                             : (c->is_split ? GURU(precision, split_dft_c2r, in[0], in[1], out[0])     \
                                            : GURU(precision, dft_c2r, in[0], out[0])))

static void *plan_with_fftw(const layout_case *c)
{
    const brim_fft *fft = &c->packed.fft;
    const fftw_iodim64 batch = {c->layout.batch[0], c->layout.batch_in_stride[0], c->layout.batch_out_stride[0]};
    void *const *in = c->array[IN];
    void *const *out = c->array[OUT];
    fftw_iodim64 axes[MOST_AXES];
    fftw_r2r_kind kinds[MOST_AXES];

    for (int axis = 0; axis < fft->rank; axis++) {
        axes[axis] = (fftw_iodim64){fft->n[axis], c->layout.in_stride[axis], c->layout.out_stride[axis]};
        kinds[axis] = fft->r2r[axis] == BRIM_R2HC ? FFTW_R2HC : FFTW_REDFT10;
    }

    void *plan = fft->precision == BRIM_DOUBLE ? (void *)PLAN_IN(fftw) : (void *)PLAN_IN(fftwf);

    if (!plan)
        errx(EXIT_FAILURE, "%s: FFTW has no plan", c->packed.name);
    return plan;
}

/* The first call brings the arrays into the caches. */
static double time_calls(const layout_case *c, int way, void *plan, int calls)
{
    const unsigned flags = c->packed.fft.flags;
    void *in_imaginary = flags & BRIM_SPLIT_INPUT ? c->array[IN][1] : NULL;
    void *out_imaginary = flags & BRIM_SPLIT_OUTPUT ? c->array[OUT][1] : NULL;
    double start = 0;

    for (int i = -1; i < calls; i++) {
        start = i == 0 ? seconds_now() : start;
        if (way == FFTW)
            c->packed.fft.precision == BRIM_DOUBLE ? fftw_execute(plan) : fftwf_execute(plan);
        else if (c->is_split)
            require(brim_execute_split(plan, c->array[IN][0], in_imaginary, c->array[OUT][0], out_imaginary, NULL));
        else
            require(brim_execute(plan, c->array[IN][0], c->array[OUT][0], NULL));
    }
    return (seconds_now() - start) / calls;
}

static void time_case(brim_device *device, const layout_case *c, double *seconds)
{
    double samples[WAYS * SAMPLES];
    brim_plan *ours;

    require(brim_plan_fft(&ours, device, &c->packed.fft));

    void *plans[WAYS] = {ours, plan_with_fftw(c)};
    const int calls = 1 + (int)(SAMPLE_SECONDS / time_calls(c, OURS, ours, 2));

    for (int i = 0; i < SAMPLES; i++)
        for (int way = 0; way < WAYS; way++)
            samples[way * SAMPLES + i] = time_calls(c, way, plans[way], calls);
    paired_medians(samples, WAYS, SAMPLES, seconds);
    brim_plan_destroy(ours);
    c->packed.fft.precision == BRIM_DOUBLE ? fftw_destroy_plan(plans[FFTW]) : fftwf_destroy_plan(plans[FFTW]);
}

int main(int argc, char **argv)
{
    enum { COUNT = 1, SEED, LEAST, MOST, ARGUMENTS };
    double given[ARGUMENTS] = {0};

    for (int i = COUNT; i < argc && argc == ARGUMENTS; i++)
        given[i] = strtod(argv[i], NULL);
    if (!(given[COUNT] >= 1 && given[SEED] >= 0 && given[LEAST] >= 1 && given[MOST] >= given[LEAST]))
        errx(EXIT_FAILURE, "give a count of cases, a seed, and their least and most points, such as 700 1 8 2000");

    uint64_t state = mix_bits((uint64_t)given[SEED]);
    const int count = (int)given[COUNT];
    brim_device *device;
    case_list list = {0};
    double log_speed = 0;

    require(brim_device_open(&device, "cpu"));
    require(brim_device_set_threads(device, 1));
    fftw_set_timelimit(PLANNING_SECONDS);
    fftwf_set_timelimit(PLANNING_SECONDS);
    puts("# case\tinput\toutput\tnanoseconds\tspeed beside FFTW");
    for (int i = 0; i < count; i++) {
        double seconds[WAYS];

        draw_problem(&list, &state, given[LEAST] * pow(given[MOST] / given[LEAST], (i + 0.5) / count));

        layout_case c = {.packed = list.cases[i]};

        draw_layout(&c, &state);
        time_case(device, &c, seconds);
        printf("%s%s\t%s\t%s\t%.0f\t%.2f\n", c.packed.name, c.is_split ? " split" : "",
               ARRANGEMENT_NAMES[c.arrangement[IN]], ARRANGEMENT_NAMES[c.arrangement[OUT]], seconds[OURS] * 1e9,
               seconds[FFTW] / seconds[OURS]);
        log_speed += log(seconds[FFTW] / seconds[OURS]);
        for (int part = 0; part < SIDES * PARTS; part++)
            free(c.array[part / PARTS][part % PARTS]);
    }
    printf("# geometric mean: %.2f\n", exp(log_speed / count));
    brim_device_close(device);
    free(list.cases);
    return 0;
}
