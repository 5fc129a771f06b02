/* The simulated driver's modules and launches, with the hardware's limits on both. */
#include "core/integers.h"
#include "simulator/state.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* The hardware gives a thread no fewer. */
enum { FEWEST_REGISTERS = 16 };

/* A module has one function, so they are the same thing here. */
typedef struct module {
    program program;
    size_t shared_allowed;
    bool large_clusters;
} module;

/* Files are named by their contents, so each different kernel appears once. */
static void dump_ptx(const char *ptx)
{
    const char *folder = getenv("BRIMSTONE_SIMULATOR_PTX");
    unsigned long long hash = 0xCBF29CE484222325U;
    char path[PATH_MAX];

    if (!folder)
        return;
    for (const char *c = ptx; *c; c++)
        hash = (hash ^ (unsigned char)*c) * 0x100000001B3U;
    (void)snprintf(path, sizeof path, "%s/sm_%d_%016llx.ptx", folder, simulator.model.limits.architecture, hash);

    FILE *file = fopen(path, "w");

    if (!file || (fputs(ptx, file) < 0) + (fclose(file) != 0))
        report_fault("cannot write into the folder that BRIMSTONE_SIMULATOR_PTX names");
}

/* The image that it makes is its one input. */
typedef struct linker {
    const void *ptx;
    size_t bytes;
} linker;

static driver_result link_create(unsigned count, const int *options, void **values, void **link)
{
    (void)count;
    (void)options;
    (void)values;
    return object_create(link, sizeof(linker));
}

static driver_result link_add(void *link, int input, const void *ptx, size_t bytes, const char *name, unsigned count,
                              const int *options, void **values)
{
    const bool sound =
        input == DRIVER_JIT_INPUT_PTX && bytes == strlen(ptx) + 1 && name && !count && !options && !values;

    *(linker *)link = (linker){ptx, bytes};
    return sound ? call_end(call_begin(true)) : DRIVER_ERROR_INVALID_VALUE;
}

static driver_result link_complete(void *link, void **image, size_t *bytes)
{
    *image = (void *)((linker *)link)->ptx;
    *bytes = ((linker *)link)->bytes;
    return call_end(call_begin(true));
}

static driver_result module_load(void **loaded, const void *ptx, unsigned count, const int *options, void **values)
{
    const driver_result result = object_create(loaded, sizeof(module));

    (void)count;
    (void)options;
    (void)values;
    if (result != DRIVER_SUCCESS)
        return result;
    release_begin();
    call_endangers_capture();
    ((module *)*loaded)->shared_allowed = DRIVER_DEFAULT_SHARED_BYTES;
    simulator.compilations++;
    simulator.waits++;
    dump_ptx(ptx);
    return call_end(DRIVER_SUCCESS);
}

static driver_result module_unload(void *loaded)
{
    module *m = loaded;

    release_begin();
    call_endangers_capture();
    simulator.waits++;
    if (queue_launches(&m->program)) {
        report_fault("a module was unloaded with a launch queued");
        queue_finish_all();
    }
    program_release(&m->program);
    call_end(DRIVER_SUCCESS);
    return object_destroy(m);
}

static driver_result module_function(void **function, void *loaded, const char *name)
{
    const driver_result result = call_begin(true);

    *function = loaded;
    return call_end(name[0] ? result : DRIVER_ERROR_INVALID_VALUE);
}

/* A refusal at the call, whose reason the driver's error string gives. */
static driver_result refuse(const char *reason)
{
    (void)snprintf(simulator.fault, sizeof simulator.fault, "%s", reason);
    return call_end(ERROR_LAUNCH_FAILED);
}

static driver_result function_set(void *function, int attribute, int value)
{
    const driver_result result = call_begin(true);
    module *m = function;

    if (attribute == DRIVER_FUNCTION_LARGE_CLUSTERS)
        m->large_clusters = value;
    else if (value > simulator.model.limits.shared_per_block)
        return refuse("more shared memory than a block may have");
    else
        m->shared_allowed = (size_t)value;
    return call_end(result);
}

static int cluster_limit(const module *m)
{
    return (int)min64(simulator.model.limits.max_cluster, m->large_clusters ? MAX_CLUSTER : GPU_PORTABLE_CLUSTER);
}

static driver_result largest_cluster(int *blocks, void *function, const driver_launch *shape)
{
    const driver_result result = call_begin(true);

    *blocks = shape->shared_bytes <= ((module *)function)->shared_allowed ? cluster_limit(function) : 0;
    return call_end(result);
}

static bool fits_stream(const program *p, const stream_state *stream)
{
    return !stream || !stream->max_cluster || p->shape.cluster <= stream->max_cluster;
}

static driver_result active_clusters(int *clusters, void *function, const driver_launch *shape)
{
    *clusters = fits_stream(&((module *)function)->program, shape->stream);
    return DRIVER_SUCCESS;
}

static const char *shape_fault(const module *m, const ir_kernel *code)
{
    if (code->threads < 1 || code->threads > GPU_MAX_THREADS)
        return "a block's threads are beyond the limits";
    if (code->cluster < 1 || code->cluster > cluster_limit(m))
        return "a cluster's blocks are beyond the limits";
    if (code->shared_bytes > m->shared_allowed || (int64_t)code->shared_bytes > simulator.model.limits.shared_per_block)
        return "more shared memory than a block may have";
    if (code->resident_blocks * code->threads * FEWEST_REGISTERS > GPU_REGISTERS)
        return "more resident blocks than there are registers for";
    for (int32_t i = 0; i < code->body.count; i++)
        if (code->body.code[i].op == IR_PARAMETER && code->body.code[i].integer >= code->parameter_count)
            return "a parameter that the kernel does not declare";
    return code->parameter_count > IR_MAX_PARAMETERS ? "too many parameters" : NULL;
}

static void print_code(const ir_kernel *code)
{
    static const char *const type_names[] = {"void", "bool", "i32", "i64", "f32", "f64", "i8", "u8", "i16", "u16"};
    const ir_builder *b = &code->body;

    (void)fprintf(stderr, "%s:\n", code->name);
    for (ir_value v = 1; v < b->count; v++) {
        const ir_instruction *i = &b->code[v];

        if (i->op == IR_NOP)
            continue;
        (void)fprintf(stderr, "v%d = %s %s", v, ir_op_name(i->op), type_names[i->type]);
        for (int a = 0; a < IR_MAX_ARGS && i->arg[a] != IR_NONE; a++)
            (void)fprintf(stderr, " v%d", i->arg[a]);
        if (i->op == IR_CONSTANT && ir_is_floating(i->type))
            (void)fprintf(stderr, " %.17g", i->real);
        else if (i->op == IR_CONSTANT || i->integer != 0)
            (void)fprintf(stderr, " %lld", (long long)i->integer);
        if (i->guard != IR_NONE)
            (void)fprintf(stderr, " if v%d", i->guard);
        (void)fprintf(stderr, "\n");
    }
}

static driver_result attach_code(void *function, const ir_kernel *code)
{
    module *m = function;

    release_begin();

    const char *fault = shape_fault(m, code);

    if (getenv("BRIMSTONE_SIMULATOR_IR"))
        print_code(code);
    if (fault)
        return refuse(fault);
    return call_end(program_compile(&m->program, code) ? DRIVER_SUCCESS : DRIVER_ERROR_OUT_OF_MEMORY);
}

static void print_counts(const launch *l)
{
    const ir_kernel *shape = &l->program->shape;
    const simulator_counts *c = &l->counts;

    (void)fprintf(stderr,
                  "%s: %lld blocks of %d, cluster %d, %zu shared bytes; %ld instructions, %ld floating; sectors loaded "
                  "%ld (ideal %ld), stored %ld (ideal %ld), of tables %ld; %ld wavefronts, %ld from conflicts; %ld "
                  "remote bytes; %ld barriers\n",
                  shape->name, (long long)l->blocks, shape->threads, shape->cluster, shape->shared_bytes,
                  c->instructions, c->floating_instructions, c->load_sectors, c->ideal_load_sectors, c->store_sectors,
                  c->ideal_store_sectors, c->table_sectors, c->shared_wavefronts, c->bank_conflicts, c->remote_bytes,
                  c->barriers);
}

static void add_counts(simulator_counts *total, const simulator_counts *more)
{
    long sums[sizeof *total / sizeof(long)];
    long terms[COUNT_OF(sums)];

    memcpy(sums, total, sizeof sums);
    memcpy(terms, more, sizeof terms);
    for (int i = 0; i < COUNT_OF(sums); i++)
        sums[i] += terms[i];
    memcpy(total, sums, sizeof sums);
}

static void run_launch(work *w)
{
    launch *l = &w->launch;
    const bool printing = getenv("BRIMSTONE_SIMULATOR_COUNTS") != NULL;

    l->counting = simulator.counting || printing;
    l->counts.launches = 1;
    if (!launch_run(l))
        simulator.unreported = DRIVER_ERROR_OUT_OF_MEMORY;
    if (l->fault[0])
        report_fault(l->fault);
    if (printing)
        print_counts(l);
    add_counts(&simulator.counts, &l->counts);
}

static driver_result launch_kernel(const driver_launch *shape, void *function, void **parameters, void **extra)
{
    const driver_result result = call_begin(true);
    const program *p = &((module *)function)->program;
    work w = {.run = run_launch, .stream = shape->stream, .launch = {.program = p, .blocks = shape->grid[0]}};

    if (result != DRIVER_SUCCESS || extra)
        return call_end(extra ? DRIVER_ERROR_INVALID_VALUE : result);
    if (w.launch.blocks < 1 || w.launch.blocks > GPU_MAX_BLOCKS || w.launch.blocks % p->shape.cluster != 0)
        return refuse("a grid that is empty, too large or no whole number of clusters");
    if (shape->block[0] != (unsigned)p->shape.threads || shape->shared_bytes != p->shape.shared_bytes)
        return refuse("a launch that does not match its kernel");
    if (!fits_stream(p, shape->stream))
        return refuse("a cluster that is too large for the stream's context");
    w.launch.early = shape->attribute_count == 1 && shape->attributes->id == DRIVER_LAUNCH_EARLY;
    for (int i = 0; i < p->shape.parameter_count; i++)
        memcpy(&w.launch.parameters[i], parameters[i], sizeof w.launch.parameters[i]);
    queue_add(w);
    return call_end(DRIVER_SUCCESS);
}

void add_module_calls(gpu_driver *driver)
{
    driver->link_create = link_create;
    driver->link_add = link_add;
    driver->link_complete = link_complete;
    driver->link_destroy = object_destroy;
    driver->module_load = module_load;
    driver->module_unload = module_unload;
    driver->module_function = module_function;
    driver->function_set = function_set;
    driver->largest_cluster = largest_cluster;
    driver->active_clusters = active_clusters;
    driver->attach_code = attach_code;
    driver->launch = launch_kernel;
}
