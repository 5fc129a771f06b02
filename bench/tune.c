/* Measures a column of src/cpu/plan/cost_table.inc on this processor, for the instruction set in BRIMSTONE_ISA.
 *
 * It changes a few constants at a time, and keeps the change if the plans that follow from it are faster in the
 * geometric mean of many shapes. Each distinct plan is timed once, in turns with that shape's first plan. Each
 * processor in the affinity mask takes some of the shapes. */
#include "api/request.h"
#include "cases.h"
#include "cpu/compile.h"
#include "support.h"

#include <err.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] = "usage: brimstone-tune SECONDS SEED [CASES_FILE]";

enum {
    SHAPES_OF_EACH_SIZE = 20, /* in each precision: more fit less noise, and take longer */
    SMALLEST_POINTS = 1 << 12,
    LARGEST_POINTS = 1 << 20,
    MOST_PLANS = 1024,  /* of one shape */
    LARGEST_COUNT = 12, /* a limit up to this changes by ones */
    SAMPLES = 5,
    MALLOC_OFFSET = 16, /* every other shape lies this far past a cache line */
};

#define SAMPLE_SECONDS 60e-6
/* What doubling or halving a constant must gain in the sum of the shapes' log_ratio, or it is more likely noise. */
#define DOUBLING_COST 0.15
#define FIRST_TEMPERATURE 0.15

typedef struct constant {
    const char *name;
    double *cycles;
    int64_t *limit;
} constant;

static costs tried;

static const constant constants[] = {
#define CYCLES(name, ...) {#name, &tried.name, NULL},
#define LIMIT(name, ...) {#name, NULL, &tried.name},
#include "cpu/plan/cost_table.inc"
};

typedef struct timed_plan {
    uint64_t key;
    double log_ratio; /* of its time to the first plan's */
} timed_plan;

typedef struct shape {
    const bench_case *c;
    request request;
    ptrdiff_t offset;
    brim_plan *first;
    double latest; /* log_ratio under the constants being tried */
    int count;
    timed_plan plans[MOST_PLANS];
} shape;

typedef struct tuner {
    brim_device *device;
    const isa *isa;
    shape *shapes;
    int count;
    size_t array_bytes;
} tuner;

/* One thread's. They hold zeros, which take as long as other numbers and stay what they are. */
typedef struct arrays {
    void *in;
    void *out;
} arrays;

/* What the threads share while they go through the shapes. */
static struct {
    atomic_int next_shape;
    atomic_int next_arrays;
    arrays arrays[CPU_SETSIZE];
} progress;

/* A hash of the description of the shape's plan under the constants being tried. It takes no tables. */
static uint64_t key_of(const tuner *t, const shape *s)
{
    cpu_plan draft = {0};
    text description = {0};
    uint64_t key = 0;

    require(cpu_plan_draft(&draft, &s->request.problem, t->isa));
    cpu_plan_describe(&draft.base, &description);
    for (size_t i = 0; i < description.length; i++)
        key = mix_bits(key + (uint64_t)description.characters[i]);
    text_release(&description);
    cpu_plan_release(&draft);
    return key;
}

static double time_calls(const arrays *a, const shape *s, const brim_plan *plan, int calls)
{
    char *in = (char *)a->in + s->offset;
    const double start = seconds_now();

    for (int i = 0; i < calls; i++)
        require(brim_execute(plan, in, s->c->in_place ? in : (char *)a->out + s->offset, NULL));
    return seconds_now() - start;
}

static double time_beside_first(const tuner *t, const arrays *a, const shape *s)
{
    brim_plan *plan;
    double ratios[SAMPLES];

    require(brim_plan_fft(&plan, t->device, &s->c->fft));
    time_calls(a, s, s->first, 1);

    const int calls = 1 + (int)(SAMPLE_SECONDS / time_calls(a, s, s->first, 1));

    time_calls(a, s, plan, 1);
    for (int i = 0; i < SAMPLES; i++) {
        const double first = time_calls(a, s, s->first, calls);

        ratios[i] = time_calls(a, s, plan, calls) / first;
    }
    brim_plan_destroy(plan);
    return log(median(ratios, SAMPLES));
}

static double log_ratio(const tuner *t, const arrays *a, shape *s)
{
    const uint64_t key = key_of(t, s);

    for (int i = 0; i < s->count; i++)
        if (s->plans[i].key == key)
            return s->plans[i].log_ratio;

    const timed_plan timed = {key, s->count ? time_beside_first(t, a, s) : 0};

    if (s->count < MOST_PLANS)
        s->plans[s->count++] = timed;
    return timed.log_ratio;
}

static void *zeros(const tuner *t)
{
    void *memory = NULL;

    require(brim_alloc(t->device, &memory, t->array_bytes));
    memset(memory, 0, t->array_bytes);
    return memory;
}

static void rate_shapes(const void *context, int64_t first, int64_t end)
{
    const tuner *t = context;
    arrays *a = &progress.arrays[progress.next_arrays++];

    (void)first, (void)end; /* shapes take such different times that they are handed out one by one */
    if (!a->in)
        *a = (arrays){zeros(t), zeros(t)};
    for (int i; (i = progress.next_shape++) < t->count;)
        t->shapes[i].latest = log_ratio(t, a, &t->shapes[i]);
}

/* The sum of the shapes' log_ratio under the constants being tried, where a loss counts twice. */
static double rate(const tuner *t)
{
    double sum = 0;

    progress.next_shape = progress.next_arrays = 0;
    in_parallel(t->count, rate_shapes, t);
    for (const shape *s = t->shapes; s < t->shapes + t->count; s++)
        sum += s->latest + fmax(s->latest, 0);
    return sum;
}

static double value_of(const constant *c)
{
    return c->cycles ? *c->cycles : (double)*c->limit;
}

/* How many doublings and halvings the constants are from `first`. */
static double distance_from(const double *first)
{
    double sum = 0;

    for (int i = 0; i < COUNT_OF(constants); i++)
        sum += first[i] > 0 ? fabs(log2(value_of(&constants[i]) / first[i])) : 0;
    return sum;
}

/* From 0 to below 1. */
static double draw(uint64_t *state)
{
    return (double)(mix_bits((*state)++) >> 11) * 0x1p-53;
}

/* Changes one constant, or puts it back. The first is the unit of the others, and stays. */
static void shake(const double *first, uint64_t *state)
{
    const int i = 1 + (int)(draw(state) * (COUNT_OF(constants) - 1));
    const constant *c = &constants[i];
    const bool restores = draw(state) < 0.25 && value_of(c) != first[i];
    const double power = 3 * draw(state) - 1.5;

    if (c->cycles)
        *c->cycles = restores ? first[i] : *c->cycles * exp2(power);
    else if (restores)
        *c->limit = (int64_t)first[i];
    else if (*c->limit <= LARGEST_COUNT)
        *c->limit = max64(1, *c->limit + (power < 0 ? -1 : 1));
    else
        *c->limit = power < 0 ? *c->limit / 2 : *c->limit * 2;
}

/* Simulated annealing, since a better plan often takes two or three changes, none of which gains alone. */
static void anneal(const tuner *t, double seconds, uint64_t state)
{
    const double deadline = seconds_now() + seconds;
    double first[COUNT_OF(constants)];
    double cost = rate(t);
    double gain = 0;
    int trials = 0;

    for (int i = 0; i < COUNT_OF(constants); i++)
        first[i] = value_of(&constants[i]);
    for (double left; (left = deadline - seconds_now()) > 0; trials++) {
        const costs before = tried;

        do
            shake(first, &state);
        while (draw(&state) < 0.5);

        const double latest = rate(t) + DOUBLING_COST * distance_from(first);

        if (latest < cost - FIRST_TEMPERATURE * left / seconds * log(1 - draw(&state)))
            cost = latest;
        else
            tried = before;
    }
    rate(t);
    for (const shape *s = t->shapes; s < t->shapes + t->count; s++)
        gain -= s->latest / t->count;
    printf("# after %d trials: %.3f times the speed of the first plans\n", trials, exp(gain));
}

static void start(tuner *t, const case_list *list)
{
    require(brim_device_open(&t->device, "cpu"));
    require(brim_device_set_threads(t->device, 1));
    require(isa_choose(&t->isa));
    t->count = list->count;
    t->shapes = resize(NULL, (size_t)list->count, sizeof *t->shapes);
    for (int i = 0; i < list->count; i++) {
        shape *s = &t->shapes[i];

        *s = (shape){.c = &list->cases[i], .offset = i % 2 ? MALLOC_OFFSET : 0};
        if (s->c->is_scaling)
            errx(EXIT_FAILURE, "%s: scaling has no plan to tune", s->c->name);
        require(request_read(&s->c->fft, &s->request));
        require(brim_plan_fft(&s->first, t->device, &s->c->fft));
        t->array_bytes = max_size(t->array_bytes, MALLOC_OFFSET + max_size(s->c->in_bytes, s->c->out_bytes));
    }
}

int main(int argc, char **argv)
{
    static cost_profile profile;
    static tuner t;
    static case_list list;

    if (argc < 3 || argc > 4)
        errx(EXIT_FAILURE, "%s", usage);
    for (int64_t points = SMALLEST_POINTS, seed = strtol(argv[2], NULL, 10) << 8; points <= LARGEST_POINTS; points *= 4)
        for (int in_double = 0; in_double < 2; in_double++)
            cases_add_random(&list, SHAPES_OF_EACH_SIZE, (uint64_t)seed++, points, in_double);
    for (int in_double = 0; in_double < 2 && argc > 3; in_double++)
        cases_add_file(&list, argv[3], in_double);
    start(&t, &list);

    const costs *column = costs_of(t.isa->kernels[BRIM_FLOAT]);

    printf("# %s, from the profile \"%s\", over %d shapes\n", t.isa->name, current_profile->core, t.count);
    tried = *column;
    profile = *current_profile;
    *(column == profile.wide ? &profile.wide : &profile.narrow) = &tried;
    current_profile = &profile;
    anneal(&t, strtod(argv[1], NULL), mix_bits(strtoull(argv[2], NULL, 10)));
    for (const constant *c = constants; c < constants + COUNT_OF(constants); c++)
        printf(c->cycles ? "%s\t%.3g\n" : "%s\t%.0f\n", c->name, value_of(c));
    return EXIT_SUCCESS;
}
