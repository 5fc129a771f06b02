#include "builds.h"
#include "options.h"
#include "results.h"
#include "support.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

/* Up to this input size, launching is much of a GPU call's time, so the case is also replayed from a graph. */
enum { SMALL_CASE_BYTES = 4 << 20 };

static const struct {
    int milliseconds;      /* of samples for each case; a GPU's times are much steadier */
    int64_t random_points; /* in a random case: beyond the caches of that type of device */
} defaults[] = {[BRIM_DEVICE_CPU] = {600, 1 << 20}, [BRIM_DEVICE_CUDA] = {60, 1 << 25}};

/* The libraries read these when they are loaded. */
static void configure_libraries(const options *o)
{
    /* Idle threads spin for about a millisecond: between a peer's own calls, but not into the next one's turn. */
    setenv("KMP_BLOCKTIME", "1", 0);
    setenv("OPENBLAS_THREAD_TIMEOUT", "21", 0);
    if (o->avx2) {
        setenv("BRIMSTONE_ISA", "avx2", 1);
        setenv("MKL_ENABLE_INSTRUCTIONS", "AVX2", 1);
        setenv("DUCC0_MAX_PSABI_LEVEL", "3", 1);
        setenv("OPENBLAS_CORETYPE", "Haswell", 1);
    }
}

static case_list gather_cases(const options *o, brim_device_type type)
{
    case_list list = {0};
    if (o->case_file)
        cases_add_file(&list, o->case_file, o->in_double);
    for (int i = 0; i < o->case_count; i++)
        cases_add(&list, o->cases[i], o->in_double);
    cases_add_random(&list, o->random_cases, (uint64_t)o->seed, defaults[type].random_points, o->in_double);
    if (list.count == 0)
        errx(EXIT_FAILURE, "no cases; see --help");
    return list;
}

static void time_planning(brim_device *device, const case_list *list)
{
    for (const bench_case *c = list->cases; c < list->cases + list->count; c++) {
        if (c->is_scaling)
            continue;
        brim_plan *plan;
        const double start = seconds_now();
        require(brim_plan_fft(&plan, device, &c->fft));
        printf("%s\t%.3f\n", c->name, 1e3 * (seconds_now() - start));
        brim_plan_destroy(plan);
    }
}

typedef struct stopwatches {
    stopwatch *plain;
    stopwatch *graph; /* may be NULL */
} stopwatches;

static stopwatches stopwatches_for(const brim_device_info *info)
{
    if (info->type == BRIM_DEVICE_CPU)
        return (stopwatches){stopwatch_host, NULL};
#ifdef BENCH_HAS_CUDA
    stopwatch_use_gpu(info->ordinal);
    return (stopwatches){stopwatch_launches, stopwatch_graph};
#else
    errx(EXIT_FAILURE, "timing a GPU needs the CUDA toolkit, which this build did not find");
#endif
}

static void run_case(const track *t, const bench_case *c, stopwatches watches, results *all)
{
    race r;
    race_begin(&r, t, c);
    results_judge(all, &r);
    race_time(&r, watches.plain);
    results_print_row(all, &r, c->is_scaling ? GROUP_SCALING : GROUP_TRANSFORMS);
    if (watches.graph && c->in_bytes <= SMALL_CASE_BYTES) {
        race_time(&r, watches.graph);
        results_print_row(all, &r, GROUP_GRAPHS);
    }
    race_end(&r);
}

/* Returns how many results were wrong. */
static int run_cases(const options *o, brim_device *device, const brim_device_info *info, const case_list *list)
{
    const stopwatches watches = stopwatches_for(info);
    track t = {.device = device, .threads = info->threads, .offset = o->offset};
    t.seconds_per_case = 1e-3 * (o->milliseconds ? o->milliseconds : defaults[info->type].milliseconds);
    t.peer_count = peers_load(info->type, o->peers, t.peers);
    if (o->other_build)
        t.peers[t.peer_count++] = other_build_load(o->other_build, info);
    track_allocate(&t, list);

    results all = {.with_speed = o->with_speed};
    results_print_heading(&all, &t, info);
    for (int i = 0; i < list->count; i++)
        run_case(&t, &list->cases[i], watches, &all);
    results_print_means(&all);
    track_free(&t);
    return all.wrong;
}

int main(int argc, char **argv)
{
    const options o = options_parse(argc, argv);
    configure_libraries(&o);
    setlinebuf(stdout);

    brim_device *device;
    brim_device_info info = {BRIM_DEVICE_INFO_INIT};
    require(brim_device_open(&device, o.device));
    require(brim_device_set_threads(device, o.threads));
    require(brim_device_describe(device, &info));

    const case_list list = gather_cases(&o, info.type);
    int wrong = 0;
    if (o.plan_only)
        time_planning(device, &list);
    else
        wrong = run_cases(&o, device, &info, &list);
    free(list.cases);
    brim_device_close(device);
    return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
