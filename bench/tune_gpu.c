/* Measures src/gpu/plan/cost_table.inc on the first GPU.
 *
 * Each random shape is planned several times, with the constants shaken so that the planner's choices differ, and each
 * distinct plan is timed. The constants are then fitted to those times, mostly to their ratios within a shape. */
#include "api/request.h"
#include "cases.h"
#include "gpu/codegen/steps.h"
#include "gpu/plan/costs.h"
#include "gpu/plan/estimate.h"
#include "gpu/plan/search.h"
#include "gpu/runtime/context.h"
#include "support.h"

#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PLANS_OF_A_SHAPE = 8, LARGEST_POINTS = 1 << 25, SAMPLES = 3, CALLS = 8, SOME_NUMBER_BYTE = 0x3c };

#define SHAKE 2.5         /* the most by which a constant is multiplied or divided */
#define LEVEL_WEIGHT 0.1  /* of an error that all plans of a shape share */
#define PRIOR_WEIGHT 5e-4 /* of a constant's change, so that one that few plans depend on stays */

static const struct {
    const char *name;
    double *value;
} constants[] = {
#define COST(name, value) {#name, &gpu_costs.name},
#include "gpu/plan/cost_table.inc"
};

typedef struct timed_shape {
    int count;
    gpu_schedule schedules[PLANS_OF_A_SHAPE];
    double microseconds[PLANS_OF_A_SHAPE];
} timed_shape;

typedef struct survey {
    brim_device *device;
    double first[COUNT_OF(constants)]; /* the values that the library has */
    timed_shape *shapes;
    int count;
} survey;

/* ---- Measuring ---- */

static double time_plan(brim_device *device, const brim_plan *plan, const void *in, void *out)
{
    double samples[SAMPLES];

    for (int sample = -1; sample < SAMPLES; sample++) {
        const double start = seconds_now();

        for (int call = 0; call < CALLS; call++)
            require(brim_execute(plan, in, out, NULL));
        require(brim_device_synchronize(device));
        samples[sample < 0 ? 0 : sample] = 1e6 * (seconds_now() - start) / CALLS;
    }
    return median(samples, SAMPLES);
}

/* A state of 0 leaves them as the library has them. */
static void shake_constants(const survey *all, uint64_t state)
{
    for (int i = 0; i < COUNT_OF(constants); i++) {
        const double power = state ? (double)(int64_t)mix_bits(mix_bits(state) + (uint64_t)i) * 0x1p-63 : 0;

        *constants[i].value = all->first[i] * pow(SHAKE, power);
    }
}

/* A plan that runs in slices is not the one schedule that the estimate is asked about. */
static bool is_worth_timing(brim_plan *const *plans, int count)
{
    for (int i = 0; i < count; i++)
        if (strcmp(brim_plan_describe(plans[i]), brim_plan_describe(plans[count])) == 0)
            return false;
    return !strstr(brim_plan_describe(plans[count]), "slices");
}

static void measure_shape(const survey *all, const bench_case *c, timed_shape *shape)
{
    brim_plan *plans[PLANS_OF_A_SHAPE];
    void *in;
    void *out;
    request r;

    require(request_read(&c->fft, &r));
    require(brim_alloc(all->device, &in, c->in_bytes));
    require(brim_alloc(all->device, &out, c->out_bytes));
    require(brim_fill_async(all->device, in, SOME_NUMBER_BYTE, c->in_bytes, NULL));
    r.problem.max_workspace = SIZE_MAX;
    shape->count = 0;

    const step_needs needs = gpu_step_needs(&r.problem);

    for (int i = 0; i < PLANS_OF_A_SHAPE; i++) {
        shake_constants(all, (uint64_t)i * ((uint64_t)all->count * PLANS_OF_A_SHAPE + 1));
        require(brim_plan_fft(&plans[i], all->device, &c->fft));
        if (!is_worth_timing(plans, i))
            continue;
        require(gpu_schedule_passes(&shape->schedules[shape->count], &r.problem, &(gpu_filtering){0}, &needs,
                                    &gpu_of(all->device)->limits));
        shape->microseconds[shape->count++] = time_plan(all->device, plans[i], in, out);
    }
    for (int i = 0; i < PLANS_OF_A_SHAPE; i++)
        brim_plan_destroy(plans[i]);
    brim_free(all->device, in);
    brim_free(all->device, out);
}

/* A third are in double, and a fourth are small enough for L2 to matter. */
static void add_random_shape(survey *all, uint64_t seed)
{
    const bool in_double = all->count % 3 == 0;
    case_list list = {0};

    cases_add_random(&list, 1, seed, LARGEST_POINTS >> in_double >> (all->count % 4 == 0 ? 3 : 0), in_double);
    all->shapes = resize(all->shapes, (size_t)all->count + 1, sizeof *all->shapes);
    measure_shape(all, list.cases, &all->shapes[all->count]);
    all->count++;
    free(list.cases);
}

/* ---- Fitting ---- */

static double log_error(const timed_shape *shape, int plan)
{
    const gpu_schedule *s = &shape->schedules[plan];
    double estimate = 0;

    for (int i = 0; i < s->pass_count; i += kernel_passes(&s->passes[i]))
        estimate += estimate_kernel(s, &s->passes[i]);
    return log(estimate / shape->microseconds[plan]);
}

static double misfit(const survey *all)
{
    double sum = 0;

    for (const timed_shape *shape = all->shapes; shape < all->shapes + all->count; shape++) {
        double errors = 0;

        for (int plan = 0; plan < shape->count; plan++) {
            const double error = log_error(shape, plan);

            errors += error;
            sum += error * error;
        }
        sum -= (1 - LEVEL_WEIGHT) * errors * errors / fmax(1, shape->count);
    }
    for (int i = 0; i < COUNT_OF(constants); i++)
        sum += PRIOR_WEIGHT * all->count * pow(log(*constants[i].value / all->first[i]), 2);
    return sum;
}

/* Multiplies the constant by `factor` for as long as that gains, and gives the misfit. */
static double move_constant(const survey *all, double *constant, double factor, double least)
{
    for (;;) {
        *constant *= factor;

        const double tried = misfit(all);

        if (tried >= least)
            break;
        least = tried;
    }
    *constant /= factor;
    return least;
}

static void fit(const survey *all)
{
    enum { SWEEPS = 12 };

    shake_constants(all, 0);

    const double before = misfit(all);
    double least = before;

    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        const double factor = 1 + 0.3 / (1 + sweep);

        for (int i = 0; i < 2 * COUNT_OF(constants); i++)
            least = move_constant(all, constants[i / 2].value, i % 2 ? 1 / factor : factor, least);
    }
    printf("# %d shapes; the misfit fell from %.3g to %.3g\n", all->count, before, least);
}

int main(int argc, char **argv)
{
    static survey all;

    if (argc != 3)
        errx(EXIT_FAILURE, "usage: brimstone-tune-gpu SECONDS SEED");

    const double deadline = seconds_now() + strtod(argv[1], NULL);

    require(brim_device_open(&all.device, "cuda"));
    for (int i = 0; i < COUNT_OF(constants); i++)
        all.first[i] = *constants[i].value;
    for (uint64_t seed = strtoull(argv[2], NULL, 10) << 32; seconds_now() < deadline; seed++)
        add_random_shape(&all, seed);
    fit(&all);
    for (int i = 0; i < COUNT_OF(constants); i++)
        printf("%s\t%.3g\n", constants[i].name, *constants[i].value);
    return EXIT_SUCCESS;
}
