/* Scaling kernels: one for runs of consecutive numbers, which moves 16 bytes at a time, and one for everything else. */
#include "gpu/scale.h"

#include "core/integers.h"
#include "core/status.h"
#include "gpu/runtime/module.h"

#include <stdio.h>

/* Accesses that a thread has in flight: more hide the memory's latency, fewer spread a short vector over more blocks.
 */
enum { SCALE_THREADS = 256, SCALE_DEPTH = 2, VECTOR_BYTES = 16 };

typedef enum scale_form {
    RUN_BY_REAL,
    RUN_BY_COMPLEX,
    SPACED_REAL_BY_REAL, /* the spaced forms are in the order of brim_scaling_kind */
    SPACED_COMPLEX_BY_REAL,
    SPACED_COMPLEX_BY_COMPLEX,
    SCALE_FORMS
} scale_form;

_Static_assert(GPU_SCALE_VARIANTS == 2 * SCALE_FORMS, "a variant is a form and a precision");

/* A chunk is what a thread loads at once: a vector of a run, or else one element. */
enum { FIRST_CHUNK, CHUNKS, ALPHA_RE, ALPHA_IM, SPACING, HEAD = SPACING, TAIL, SCALE_PARAMETERS };

typedef struct scaler {
    ir_builder *b;
    ir_type type;
    bool complex_factor;
} scaler;

/* `scalars` consecutive numbers, accessed `width` at a time. */
typedef struct chunk {
    ir_value address;
    ir_value guard;
    int scalars;
    int width;
    ir_value values[IR_MAX_VECTOR];
} chunk;

static ir_value scalar_address(const scaler *s, const chunk *p, int scalar)
{
    return ir_plus(s->b, p->address, scalar * (int64_t)ir_type_bytes(s->type));
}

static void multiply(const scaler *s, chunk *p)
{
    ir_builder *b = s->b;
    const ir_value re = ir_parameter(b, s->type, ALPHA_RE);
    const ir_value im = ir_parameter(b, s->type, ALPHA_IM);

    if (!s->complex_factor) {
        for (int i = 0; i < p->scalars; i++)
            p->values[i] = ir_mul(b, p->values[i], re);
        return;
    }
    for (int i = 0; i < p->scalars; i += 2) {
        const ir_value x = p->values[i];
        const ir_value y = p->values[i + 1];

        p->values[i] = ir_sub(b, ir_mul(b, x, re), ir_mul(b, y, im));
        p->values[i + 1] = ir_add(b, ir_mul(b, x, im), ir_mul(b, y, re));
    }
}

/* Every load comes before the first store, so that they are in flight together. */
static void scale_chunks(const scaler *s, chunk *chunks, int count)
{
    const ir_access access = {.space = IR_GLOBAL, .element = s->type, .count = chunks->width};

    for (chunk *p = chunks; p < chunks + count; p++)
        for (int i = 0; i < p->scalars; i += p->width)
            ir_load(s->b, access, scalar_address(s, p, i), p->guard, p->values + i);
    for (chunk *p = chunks; p < chunks + count; p++) {
        multiply(s, p);
        for (int i = 0; i < p->scalars; i += p->width)
            ir_store(s->b, access, scalar_address(s, p, i), p->guard, p->values + i);
    }
}

static void build_body(const scaler *s, ir_value spacing, int scalars, int width)
{
    ir_builder *b = s->b;
    const ir_value first = ir_mad(b, ir_block(b), (int64_t)SCALE_THREADS * SCALE_DEPTH, ir_thread(b, SCALE_THREADS));
    chunk chunks[SCALE_DEPTH];

    for (int i = 0; i < SCALE_DEPTH; i++) {
        const ir_value index = ir_plus(b, first, (int64_t)i * SCALE_THREADS);

        chunks[i] = (chunk){.address = ir_add(b, ir_parameter(b, IR_I64, FIRST_CHUNK), ir_mul(b, index, spacing)),
                            .guard = ir_less(b, index, ir_parameter(b, IR_I64, CHUNKS)),
                            .scalars = scalars,
                            .width = width};
    }
    scale_chunks(s, chunks, SCALE_DEPTH);
}

/* The few elements before a run's first whole vector and after its last. */
static void build_ends(const scaler *s, int scalars)
{
    ir_builder *b = s->b;
    const int64_t element_bytes = scalars * (int64_t)ir_type_bytes(s->type);
    const ir_value thread = ir_thread(b, SCALE_THREADS);

    ir_if(b, ir_is(b, ir_block(b), 0));

    const ir_value start = ir_parameter(b, IR_I64, FIRST_CHUNK);
    const ir_value end = ir_mad(b, ir_parameter(b, IR_I64, CHUNKS), VECTOR_BYTES, start);
    chunk ends[] = {{.address = ir_sub(b, start, ir_times(b, ir_plus(b, thread, 1), element_bytes)),
                     .guard = ir_less(b, thread, ir_parameter(b, IR_I32, HEAD)),
                     .scalars = scalars,
                     .width = 1},
                    {.address = ir_mad(b, thread, element_bytes, end),
                     .guard = ir_less(b, thread, ir_parameter(b, IR_I32, TAIL)),
                     .scalars = scalars,
                     .width = 1}};

    scale_chunks(s, ends, COUNT_OF(ends));
    ir_end(b);
}

static void build_scale(ir_kernel *code, int variant)
{
    const scale_form form = (scale_form)(variant / 2);
    ir_builder *b = &code->body;
    const scaler s = {b, variant % 2 == BRIM_DOUBLE ? IR_F64 : IR_F32,
                      form == RUN_BY_COMPLEX || form == SPACED_COMPLEX_BY_COMPLEX};
    const int element_scalars = form == RUN_BY_REAL || form == SPACED_REAL_BY_REAL ? 1 : 2;
    const int vector_scalars = VECTOR_BYTES / (int)ir_type_bytes(s.type);

    (void)snprintf(code->name, sizeof code->name, "brim_scale_%d", variant);
    code->threads = SCALE_THREADS;
    code->parameter_count = SCALE_PARAMETERS;
    ir_synchronize(b, IR_ADMIT_NEXT_KERNEL);
    ir_synchronize(b, IR_AWAIT_PREVIOUS_KERNEL);
    if (form >= SPACED_REAL_BY_REAL) {
        build_body(&s, ir_parameter(b, IR_I64, SPACING), element_scalars, 1);
        return;
    }
    build_body(&s, ir_int(b, IR_I64, VECTOR_BYTES), vector_scalars, vector_scalars);
    if (element_scalars < vector_scalars)
        build_ends(&s, element_scalars);
}

static void split_run(uint64_t address, int64_t elements, int64_t element_bytes, uint64_t *parameters)
{
    const int64_t per_vector = VECTOR_BYTES / element_bytes;
    const int64_t head = min64(elements, (int64_t)((0 - address) % VECTOR_BYTES) / element_bytes);

    parameters[FIRST_CHUNK] = address + (uint64_t)(head * element_bytes);
    parameters[CHUNKS] = (uint64_t)((elements - head) / per_vector);
    parameters[HEAD] = (uint64_t)head;
    parameters[TAIL] = (uint64_t)((elements - head) % per_vector);
}

static scale_form choose_form(const brim_scaling *scaling, uint64_t address, uint64_t *parameters)
{
    const int64_t scalar_bytes = (int64_t)precision_bytes(scaling->precision);
    const int64_t scalars = scaling->kind == BRIM_REAL_BY_REAL ? 1 : 2;
    const int64_t element_bytes = scalars * scalar_bytes;

    if (scaling->increment == 1 && scaling->kind != BRIM_COMPLEX_BY_COMPLEX) {
        split_run(address, scaling->count * scalars, scalar_bytes, parameters);
        return RUN_BY_REAL;
    }
    if (scaling->increment == 1 && address % (uint64_t)element_bytes == 0) {
        split_run(address, scaling->count, element_bytes, parameters);
        return RUN_BY_COMPLEX;
    }
    parameters[FIRST_CHUNK] = address;
    parameters[CHUNKS] = (uint64_t)scaling->count;
    parameters[SPACING] = (uint64_t)scaling->increment * (uint64_t)element_bytes;
    return (scale_form)(SPACED_REAL_BY_REAL + (int)scaling->kind);
}

brim_status gpu_scale_prepare(brim_device *device)
{
    const gpu_kernel *kernel = NULL;

    for (int variant = 0; variant < GPU_SCALE_VARIANTS; variant++)
        TRY(gpu_kernel_once(gpu_of(device), gpu_of(device)->scale_kernels, variant, build_scale, &kernel));
    return BRIM_OK;
}

brim_status gpu_scale(brim_device *device, const brim_scaling *scaling, void *x, brim_stream stream)
{
    uint64_t parameters[SCALE_PARAMETERS] = {[ALPHA_RE] = gpu_real_parameter(scaling->alpha[0], scaling->precision),
                                             [ALPHA_IM] = gpu_real_parameter(scaling->alpha[1], scaling->precision)};
    const int variant = 2 * (int)choose_form(scaling, (uintptr_t)x, parameters) + (int)scaling->precision;
    const int64_t blocks = divide_up((int64_t)parameters[CHUNKS], (int64_t)SCALE_THREADS * SCALE_DEPTH);

    return gpu_launch_alone(gpu_of(device), gpu_of(device)->scale_kernels[variant], max64(blocks, 1), parameters,
                            stream);
}
