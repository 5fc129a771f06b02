/* The CPU behind the table of device functions. */
#include "core/device.h"

#include "core/integers.h"
#include "core/memory.h"
#include "core/status.h"
#include "cpu/convolution/convolution.h"
#include "cpu/overlap_add.h"
#include "cpu/plans.h"
#include "cpu/run/limits.h"
#include "cpu/run/pool.h"
#include "cpu/run/rotation.h"
#include "cpu/run/scale.h"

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

static brim_status measure_plan(brim_device *device, const problem *p, size_t *workspace_bytes, device_plan **draft)
{
    return cpu_measure_plan(p, as_cpu(device)->isa, workspace_bytes, draft);
}

static brim_status create_plan(brim_device *device, const problem *p, device_plan **plan)
{
    return cpu_create_plan(device, p, as_cpu(device)->isa, plan);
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
    .plan_describe = cpu_describe_plan,
    .plan_destroy = cpu_destroy_plan,
    .plan_execute = cpu_execute_plan,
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
