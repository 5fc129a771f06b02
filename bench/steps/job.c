#include "job.h"

#include "support.h"

#include <stdlib.h>
#include <string.h>

enum { INPUT, OUTPUT, SIDES };

typedef struct transform_job {
    job base;
    brim_plan *plans[SEPARATE];
    array in;
    array multiplied; /* this and the next two lie between the separate stages */
    array unshifted[SIDES];
    array bins;
    array factors[SIDES];
    product products[SIDES];
    const void *addresses[SIDES];
    brim_run run;
    int shifted_axes[SIDES];
    double scale;
    brim_output output;
    int16_t *integers; /* or NULL; else `in` takes them converted */
} transform_job;

/* The words for a factor. It varies along the axis that follows "ik", or else along those that `batch` and `axes` say.
 */
typedef struct factor_word {
    const char *word;
    int side;
    bool complex;
    bool batch;
    bool axes;
} factor_word;

static const factor_word FACTOR_WORDS[] = {
    {"ik", INPUT, true, false, false},       {"mask", INPUT, false, false, true},
    {"window", INPUT, false, false, false},  {"propagator", INPUT, true, false, true},
    {"coils", INPUT, true, true, true},      {"spectrum", OUTPUT, true, false, true},
    {"weights", OUTPUT, false, false, true}, {"scale", OUTPUT, false, false, false}};

static void run_separately(const transform_job *t)
{
    const array *now = &t->in;
    const array *values = t->output ? &t->bins : &t->base.result;
    const array *out = t->shifted_axes[OUTPUT] ? &t->unshifted[OUTPUT] : values;

    if (t->integers)
        convert_integers(t->integers, now);
    if (t->products[INPUT].row) {
        multiply(&t->products[INPUT], now->data, t->multiplied.data);
        now = &t->multiplied;
    }
    if (t->shifted_axes[INPUT]) {
        shift(now, t->shifted_axes[INPUT], true, &t->unshifted[INPUT]);
        now = &t->unshifted[INPUT];
    }
    require(brim_execute(t->plans[BARE], now->data, out->data, NULL));
    if (t->shifted_axes[OUTPUT])
        shift(out, t->shifted_axes[OUTPUT], false, values);
    if (t->products[OUTPUT].row)
        multiply(&t->products[OUTPUT], values->data, values->data);
    if (t->output)
        take_power(values, t->output == BRIM_OUTPUT_DECIBELS, &t->base.result);
}

static void run(const job *j, way w)
{
    const transform_job *t = (const transform_job *)j;

    if (w == SEPARATE)
        run_separately(t);
    else if (w == BARE)
        require(brim_execute(t->plans[BARE], t->in.data, t->output ? t->bins.data : j->result.data, NULL));
    else
        require(brim_execute(t->plans[FUSED], t->integers ? (char *)t->integers : t->in.data, j->result.data,
                             t->run.size ? &t->run : NULL));
}

static void destroy(job *j)
{
    transform_job *t = (transform_job *)j;

    for (int side = 0; side < SIDES; side++) {
        array_free(&t->unshifted[side]);
        array_free(&t->factors[side]);
    }
    brim_plan_destroy(t->plans[FUSED]);
    brim_plan_destroy(t->plans[BARE]);
    free(t->integers);
    array_free(&t->in);
    array_free(&t->multiplied);
    array_free(&t->bins);
    array_free(&j->result);
    free(t);
}

static array new_factor(const brim_fft *fft, const factor_word *kind, int axis)
{
    array factor = array_of(fft, kind->side == OUTPUT);

    factor.complex &= kind->complex;
    for (int d = 0; d < factor.rank; d++)
        if (!(d == 0 ? kind->batch : kind->axes || d - 1 == axis))
            factor.shape[d] = 1;
    return allocated(factor);
}

/* `scale`, `window` and `spectrum` are held by the plan, and the others are passed with each call. */
static void add_factor(transform_job *t, const brim_fft *fft, const factor_word *kind, const char *rest,
                       brim_steps *steps, brim_factor *described)
{
    const int last = fft->rank - 1;
    const bool is_scale = strcmp(kind->word, "scale") == 0;
    array *factor = &t->factors[kind->side];

    array_free(factor);
    *factor = new_factor(fft, kind, is_scale ? fft->rank : *rest ? (int)strtol(rest, NULL, 10) : last);
    if (is_scale) {
        t->scale = scalar_at(factor, 0);
    } else if (strcmp(kind->word, "window") == 0) {
        double *window = resize((void *)steps->window[last], (size_t)factor->shape[fft->rank], sizeof *window);

        for (int64_t i = 0; i < factor->shape[fft->rank]; i++)
            window[i] = scalar_at(factor, (size_t)i);
        steps->window[last] = window;
    } else if (strcmp(kind->word, "spectrum") == 0) {
        steps->spectrum = factor->data;
    } else {
        *described = (brim_factor){BRIM_FACTOR_INIT, .flags = factor->complex ? BRIM_COMPLEX : 0, .rank = factor->rank};
        memcpy(described->shape, factor->shape, sizeof factor->shape);
        (kind->side == INPUT ? steps->before : steps->after)[0] = described;
        t->addresses[kind->side] = factor->data;
        t->run.size = sizeof t->run;
        *(kind->side == INPUT ? &t->run.before : &t->run.after) = &t->addresses[kind->side];
    }
}

static bool add_step(transform_job *t, const brim_fft *fft, const char *word, brim_steps *steps, brim_factor *described)
{
    for (const factor_word *f = FACTOR_WORDS; f < FACTOR_WORDS + sizeof FACTOR_WORDS / sizeof *f; f++) {
        if (strncmp(word, f->word, strlen(f->word)) == 0) {
            add_factor(t, fft, f, word + strlen(f->word), steps, &described[f->side]);
            return true;
        }
    }
    if (strcmp(word, "power") == 0 || strcmp(word, "decibels") == 0) {
        steps->output = *word == 'p' ? BRIM_OUTPUT_POWER : BRIM_OUTPUT_DECIBELS;
        return true;
    }
    if (strcmp(word, "int16") == 0) {
        steps->input = BRIM_INPUT_INT16;
        return true;
    }
    steps->centered = 1;
    steps->centered_input = strcmp(word, "centered") == 0;
    return steps->centered_input || strcmp(word, "fftshift") == 0;
}

static void allocate_arrays(transform_job *t, const brim_fft *fft)
{
    array result = array_of(fft, true);

    t->in = allocated(array_of(fft, false));
    for (int side = 0; side < SIDES; side++) {
        const array *own = side == INPUT ? &t->in : &result;

        if (t->factors[side].data)
            t->products[side] = product_of(own, &t->factors[side]);
        if (t->shifted_axes[side])
            t->unshifted[side] = allocated(*own);
    }
    if (t->factors[INPUT].data)
        t->multiplied = allocated(t->in);
    if (t->output)
        t->bins = allocated(result);
    result.complex &= !t->output;
    t->base.result = allocated(result);
}

job *steps_job(brim_device *device, const brim_fft *fft, char *words)
{
    transform_job *t = resize(NULL, 1, sizeof *t);
    brim_steps steps = {BRIM_STEPS_INIT};
    brim_factor described[SIDES];
    brim_fft fused = *fft;
    bool known = true;

    *t = (transform_job){.base = {.run = run, .destroy = destroy}};
    for (char *rest, *word = strtok_r(words, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
        known &= add_step(t, fft, word, &steps, described);
    t->shifted_axes[INPUT] = steps.centered_input ? fft->rank - (fft->kind == BRIM_C2R) : 0;
    t->shifted_axes[OUTPUT] = steps.centered ? fft->rank - (fft->kind == BRIM_R2C) : 0;
    t->output = steps.output;
    fused.steps = &steps;
    fused.scale = t->scale;
    if (known) {
        allocate_arrays(t, fft);
        t->integers = steps.input ? new_integers(&t->in) : NULL;
        require(brim_plan_fft(&t->plans[FUSED], device, &fused));
        require(brim_plan_fft(&t->plans[BARE], device, fft));
    }
    free((void *)steps.window[fft->rank - 1]);
    if (!known)
        destroy(&t->base);
    return known ? &t->base : NULL;
}
