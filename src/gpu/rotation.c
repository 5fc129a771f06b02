/* The frequency shift of a streaming filter. A block takes one run of samples. */
#include "gpu/rotation.h"

#include "core/integers.h"
#include "core/status.h"
#include "gpu/runtime/module.h"
#include "ir/butterfly.h"

#include <stdio.h>

enum { SAMPLES, COUNT, START_RE, START_IM, PHASORS, PARAMETERS };

static ir_value address_in(ir_builder *b, int array, ir_type type, ir_value index)
{
    return ir_mad(b, index, 2 * (int64_t)ir_type_bytes(type), ir_parameter(b, IR_I64, array));
}

static ir_complex load_number(ir_builder *b, ir_access access, int array, ir_value index, ir_value guard)
{
    ir_value parts[2] = {IR_NONE, IR_NONE};

    ir_load(b, access, address_in(b, array, access.element, index), guard, parts);
    return (ir_complex){parts[0], parts[1]};
}

static void build_rotation(ir_kernel *code, int precision)
{
    const ir_type type = precision == BRIM_DOUBLE ? IR_F64 : IR_F32;
    const ir_access sample = {.space = IR_GLOBAL, .element = type, .count = 2};
    const ir_access table = {.space = IR_GLOBAL, .element = type, .count = 2, .cache = IR_CACHE_TABLE};
    ir_builder *b = &code->body;
    const ir_value thread = ir_thread(b, ROTATION_RUN);
    const ir_value index = ir_mad(b, ir_block(b), ROTATION_RUN, thread);
    const ir_value exists = ir_less(b, index, ir_parameter(b, IR_I64, COUNT));
    const ir_complex start = {ir_parameter(b, type, START_RE), ir_parameter(b, type, START_IM)};
    const ir_complex coarse = load_number(b, table, PHASORS, ir_plus(b, ir_block(b), ROTATION_RUN), IR_NONE);
    const ir_complex fine = load_number(b, table, PHASORS, thread, IR_NONE);
    const ir_complex x = load_number(b, sample, SAMPLES, index, exists);
    const ir_complex y = ir_cmul(b, x, ir_cmul(b, ir_cmul(b, start, coarse), fine));

    ir_store(b, sample, address_in(b, SAMPLES, type, index), exists, (ir_value[]){y.re, y.im});
    (void)snprintf(code->name, sizeof code->name, "brim_rotate_%d", precision);
    code->threads = ROTATION_RUN;
    code->parameter_count = PARAMETERS;
}

brim_status gpu_rotate(brim_device *device, const device_rotation *rotation, brim_stream stream)
{
    gpu_device *gpu = gpu_of(device);
    const uint64_t parameters[PARAMETERS] = {[SAMPLES] = (uintptr_t)rotation->samples,
                                             [COUNT] = (uint64_t)rotation->count,
                                             [START_RE] = gpu_real_parameter(rotation->start.re, rotation->precision),
                                             [START_IM] = gpu_real_parameter(rotation->start.im, rotation->precision),
                                             [PHASORS] = (uintptr_t)rotation->phasors};
    const gpu_kernel *kernel = NULL;

    TRY(gpu_kernel_once(gpu, gpu->rotation_kernels, (int)rotation->precision, build_rotation, &kernel));
    return gpu_launch_alone(gpu, kernel, divide_up(rotation->count, ROTATION_RUN), parameters, stream);
}
