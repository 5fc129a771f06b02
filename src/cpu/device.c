/* The CPU behind the table of device functions. */
#include "core/device.h"

#include "core/integers.h"
#include "core/status.h"
#include "cpu/compile.h"
#include "cpu/convolution/convolution.h"
#include "cpu/few_lines.h"
#include "cpu/matrices.h"
#include "cpu/outer_steps.h"
#include "cpu/overlap_add.h"
#include "cpu/run/direct.h"
#include "cpu/run/execute.h"
#include "cpu/run/limits.h"
#include "cpu/run/pool.h"
#include "cpu/run/rotation.h"
#include "cpu/run/scale.h"
#include "cpu/run/trace.h"
#include "cpu/short_steps.h"
#include "cpu/slices.h"
#include "cpu/spectra.h"
#include "cpu/tiny.h"
#include "cpu/wrapper.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { INTERMEDIATE_BYTES = 1 << 20 };

typedef struct cpu_device {
    brim_device base;
    const isa *isa;
    scale_kernel
        *scale[2]; /* for each precision; a vector that fills the cache feels each line that finding it takes */
    workspace_pool pool;
} cpu_device;

static cpu_device *as_cpu(brim_device *device)
{
    return (cpu_device *)device;
}

static void cpu_close(brim_device *device)
{
    workspace_pool_release(&as_cpu(device)->pool);
    free(device);
}

static brim_status cpu_alloc(brim_device *device, memory_space space, size_t bytes, void **memory)
{
    (void)device, (void)space;
    *memory = host_aligned(bytes, 1);
    return *memory ? BRIM_OK : BRIM_ERROR_MEMORY;
}

static void cpu_free(brim_device *device, memory_space space, void *memory)
{
    (void)device, (void)space;
    free(memory);
}

static brim_status cpu_copy(brim_device *device, void *to, const void *from, size_t bytes, brim_stream stream)
{
    (void)device, (void)stream;
    memcpy(to, from, bytes);
    return BRIM_OK;
}

static brim_status cpu_fill(brim_device *device, void *to, uint8_t value, size_t bytes, brim_stream stream)
{
    (void)device, (void)stream;
    memset(to, value, bytes);
    return BRIM_OK;
}

static brim_status cpu_borrow(brim_device *device, size_t bytes, brim_stream stream, void **memory)
{
    (void)stream;
    *memory = workspace_borrow(&as_cpu(device)->pool, bytes);
    return *memory ? BRIM_OK : BRIM_ERROR_MEMORY;
}

static void cpu_give_back(brim_device *device, void *memory, size_t bytes, brim_stream stream)
{
    (void)bytes, (void)stream;
    workspace_give_back(&as_cpu(device)->pool, memory);
}

static void cpu_trim(brim_device *device)
{
    workspace_pool_release(&as_cpu(device)->pool);
}

typedef enum plan_method {
    BY_PASSES,
    BY_TINY_KERNEL,
    BY_FEW_LINES,
    BY_MATRICES,
    BY_SHORT_STEPS,
    BY_SLICES
} plan_method;

static bool is_wrapper(plan_method method)
{
    return method == BY_SHORT_STEPS || method == BY_SLICES;
}

static brim_status choose_plan_method(const problem *p, const isa *widest, plan_method *method)
{
    bool has_short_steps = false;
    bool has_slices = false;

    *method = tiny_suits(p, widest)       ? BY_TINY_KERNEL
              : few_lines_suit(p, widest) ? BY_FEW_LINES
              : matrices_suit(p, widest)  ? BY_MATRICES
                                          : BY_PASSES;
    if (*method != BY_PASSES)
        return BRIM_OK;
    TRY(short_steps_suit(p, widest, &has_short_steps));
    if (!has_short_steps)
        TRY(slices_suit(p, widest, &has_slices));
    *method = has_short_steps ? BY_SHORT_STEPS : has_slices ? BY_SLICES : BY_PASSES;
    return BRIM_OK;
}

static brim_status measure_plan(brim_device *device, const problem *p, size_t *workspace_bytes, device_plan **draft)
{
    plan_method method;

    *workspace_bytes = 0;
    TRY(choose_plan_method(p, as_cpu(device)->isa, &method));
    if (method != BY_PASSES)
        return BRIM_OK;

    cpu_plan *made = host_zeroed(1, sizeof *made);

    if (!made)
        return BRIM_ERROR_MEMORY;
    *draft = &made->base;
    TRY(cpu_plan_draft(made, p, as_cpu(device)->isa));
    *workspace_bytes = made->base.workspace_bytes;
    return BRIM_OK;
}

static void describe_plan(const device_plan *plan, text *description)
{
    static void (*const describe[])(const device_plan *, text *) = {[BY_PASSES] = cpu_plan_describe,
                                                                    [BY_TINY_KERNEL] = tiny_describe,
                                                                    [BY_FEW_LINES] = few_lines_describe,
                                                                    [BY_MATRICES] = matrices_describe};

    for (; is_wrapper((plan_method)plan->method); plan = ((const wrapper *)plan)->inner)
        text_append(description, "%s\n",
                    plan->method == BY_SLICES ? "the batch in slices, which threads may share, each with"
                                              : "a kernel for each step, around");
    describe[plan->method](plan, description);
}

static void destroy_plan(brim_device *device, device_plan *plan)
{
    (void)device;
    if (is_wrapper((plan_method)plan->method))
        wrapper_release((wrapper *)plan);
    if (plan->method == BY_PASSES)
        cpu_plan_release((cpu_plan *)plan);
    free(plan);
}

/* `*plan` is NULL or a draft. */
static brim_status create_passes(brim_device *device, const problem *p, device_plan **plan)
{
    const int threads = atomic_load(&device->threads);
    cpu_plan *made = *plan ? (cpu_plan *)*plan : host_zeroed(1, sizeof *made);

    if (!made)
        return BRIM_ERROR_MEMORY;

    brim_status status = cpu_plan_compile(made, p, as_cpu(device)->isa, threads);

    if (status == BRIM_OK)
        status = fill_spectra(made->tables.spectra, as_cpu(device)->isa, threads);
    if (status == BRIM_OK)
        status = trace_plan(made, p->batch[0]);
    if (status == BRIM_OK && made->nest.is_on_stack)
        status = allow_direct_calls(made, p->batch[0]);
    if (status == BRIM_OK)
        made->base.memory_bytes = allocated_bytes(made) + allocated_bytes(made->schedule.passes) +
                                  allocated_bytes(made->nest.nodes) + made->tables.bytes;
    *plan = status == BRIM_OK ? &made->base : NULL;
    if (status != BRIM_OK)
        destroy_plan(device, &made->base);
    return status;
}

static brim_status create_plan(brim_device *device, const problem *p, device_plan **plan)
{
    const isa *widest = as_cpu(device)->isa;
    plan_method method = BY_PASSES;

    if (!*plan)
        TRY(choose_plan_method(p, widest, &method));
    if (method == BY_PASSES)
        return create_passes(device, p, plan);
    if (is_wrapper(method))
        TRY((method == BY_SLICES ? slices_create : short_steps_create)(device, p, widest, plan));
    else
        TRY((method == BY_FEW_LINES  ? few_lines_create
             : method == BY_MATRICES ? matrices_create
                                     : tiny_create)(p, widest, plan));
    (*plan)->method = (int)method;
    return BRIM_OK;
}

static brim_status execute_plan(brim_device *device, const device_plan *plan, const device_call *call)
{
    static void (*const execute[])(const device_plan *, const device_call *) = {[BY_TINY_KERNEL] = tiny_execute,
                                                                                [BY_FEW_LINES] = few_lines_execute,
                                                                                [BY_MATRICES] = matrices_execute,
                                                                                [BY_SHORT_STEPS] = short_steps_execute,
                                                                                [BY_SLICES] = slices_execute};

    (void)device;
    if (plan->method == BY_PASSES)
        cpu_execute((const cpu_plan *)plan, call);
    else
        execute[plan->method](plan, call);
    return BRIM_OK;
}

static brim_status scale_vector(brim_device *device, const brim_scaling *scaling, void *x, brim_stream stream)
{
    (void)stream;
    cpu_scale(as_cpu(device)->scale[scaling->precision], atomic_load(&device->threads), scaling, x);
    return BRIM_OK;
}

static brim_status fold_frames(brim_device *device, const device_fold *fold, brim_stream stream)
{
    (void)stream;
    as_cpu(device)->isa->kernels[fold->precision]->tile->fold(fold);
    return BRIM_OK;
}

static brim_status create_convolution(brim_device *device, const convolution_problem *c, device_plan **plan,
                                      size_t *filter_bytes)
{
    return cpu_convolution_create(device, as_cpu(device)->isa->kernels[c->signal.precision], c, plan, filter_bytes);
}

/* It stays in the cache. */
static int64_t intermediate_bytes(brim_device *device)
{
    (void)device;
    return INTERMEDIATE_BYTES;
}

static const convolution_ops cpu_convolution_ops = {create_convolution,      cpu_convolution_describe,
                                                    cpu_convolution_destroy, cpu_convolution_prepare,
                                                    cpu_convolution_execute, NULL};

static const device_ops cpu_ops = {
    .close = cpu_close,
    .alloc = cpu_alloc,
    .free = cpu_free,
    .copy = cpu_copy,
    .fill = cpu_fill,
    .borrow = cpu_borrow,
    .give_back = cpu_give_back,
    .trim = cpu_trim,
    .intermediate_bytes = intermediate_bytes,
    .plan_measure = measure_plan,
    .plan_create = create_plan,
    .plan_describe = describe_plan,
    .plan_destroy = destroy_plan,
    .plan_execute = execute_plan,
    .convolution = &cpu_convolution_ops,
    .overlap_add = &CPU_OVERLAP_ADD_OPS,
    .scale = scale_vector,
    .fold = fold_frames,
    .rotate = cpu_rotate,
};

/* Leaves `info` as it is where the system names no model. */
static void read_model(brim_device_info *info)
{
    FILE *file = fopen("/proc/cpuinfo", "re");
    char line[256];

    if (!file)
        return;
    while (fgets(line, sizeof line, file) && sscanf(line, "model name : %127[^\n]", info->model) != 1)
        continue;
    fclose(file);
}

brim_status cpu_device_describe(brim_device_info *info)
{
    const isa *chosen = NULL;

    *info = (brim_device_info){
        BRIM_DEVICE_INFO_INIT,
        .type = BRIM_DEVICE_CPU,
        .memory_bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE),
        .name = "cpu",
        .model = "CPU",
    };
    TRY(default_thread_count(&info->threads));
    TRY(isa_choose(&chosen));
    snprintf(info->architecture, sizeof info->architecture, "%s", chosen->name);
    read_model(info);
    return BRIM_OK;
}

brim_status cpu_device_open(brim_device **device)
{
    brim_device_info info;
    const isa *chosen = NULL;

    TRY(cpu_device_describe(&info));
    TRY(isa_choose(&chosen));

    cpu_device *cpu = host_zeroed(1, sizeof *cpu);

    if (!cpu)
        return BRIM_ERROR_MEMORY;
    cpu->base.ops = &cpu_ops;
    cpu->base.info = info;
    cpu->isa = chosen;
    for (int precision = 0; precision < COUNT_OF(cpu->scale); precision++)
        cpu->scale[precision] = chosen->kernels[precision]->tile->scale;
    *device = &cpu->base;
    return BRIM_OK;
}
