#include "problem.h"

#include <limits.h>

typedef struct number_format {
    cudaDataType real, complex;
    cufftType plain[BRIM_C2R + 1]; /* for each kind, where the functions without Xt have it */
    brim_precision precision;
    brim_input input;
    brim_storage storage;
} number_format;

static const number_format formats[] = {
    {CUDA_R_32F, CUDA_C_32F, .plain = {CUFFT_C2C, CUFFT_R2C, CUFFT_C2R}},
    {CUDA_R_64F, CUDA_C_64F, .plain = {CUFFT_Z2Z, CUFFT_D2Z, CUFFT_Z2D}, .precision = BRIM_DOUBLE},
    {CUDA_R_16F, CUDA_C_16F, .input = BRIM_INPUT_HALF, .storage = BRIM_STORE_HALF},
    {CUDA_R_16BF, CUDA_C_16BF, .input = BRIM_INPUT_BFLOAT16, .storage = BRIM_STORE_BFLOAT16},
};
static const number_format *const end_of_formats = formats + sizeof formats / sizeof *formats;

/* What a brim_fft points at stays beside it. */
typedef struct descriptors {
    brim_fft fft;
    brim_layout layout;
    brim_steps steps;
} descriptors;

void problem_set_type(cufft_problem *p, cufftType type)
{
    p->input_type = p->output_type = p->execution_type = CUDA_R_32F;
    for (const number_format *f = formats; f < end_of_formats && f->plain[BRIM_C2C]; f++) {
        for (brim_kind kind = BRIM_C2C; kind <= BRIM_C2R; kind++) {
            if (f->plain[kind] == type) {
                p->input_type = kind == BRIM_R2C ? f->real : f->complex;
                p->output_type = kind == BRIM_C2R ? f->real : f->complex;
                p->execution_type = f->complex;
            }
        }
    }
}

int problem_direction(const cufft_problem *p)
{
    for (const number_format *f = formats; f < end_of_formats; f++)
        if (p->input_type == f->real || p->output_type == f->real)
            return p->input_type == f->real ? CUFFT_FORWARD : CUFFT_INVERSE;
    return 0;
}

static cufftResult describe_types(const cufft_problem *p, descriptors *d)
{
    for (const number_format *f = formats; f < end_of_formats; f++) {
        if (p->execution_type != f->complex && p->execution_type != f->real)
            continue;
        if (p->input_type == f->real && p->output_type == f->complex)
            d->fft.kind = BRIM_R2C;
        else if (p->input_type == f->complex && p->output_type == f->real)
            d->fft.kind = BRIM_C2R;
        else if (p->input_type != f->complex || p->output_type != f->complex)
            break;
        d->fft.precision = f->precision;
        d->steps = (brim_steps){BRIM_STEPS_INIT, .input = f->input, .storage = f->storage};
        d->fft.steps = &d->steps;
        return CUFFT_SUCCESS;
    }
    return refuse(CUFFT_INVALID_TYPE, "the types are not those of a complex or real transform in one precision");
}

static cufftResult describe_sizes(const cufft_problem *p, brim_fft *fft)
{
    if (p->rank < 1 || p->rank > MAX_RANK)
        return refuse(CUFFT_INVALID_VALUE, "the rank is not 1, 2 or 3");
    if (p->batch < 1)
        return refuse(CUFFT_INVALID_SIZE, "the batch is below 1");
    fft->rank = p->rank;
    for (int i = 0; i < p->rank; i++) {
        if (p->n[i] < 1)
            return refuse(CUFFT_INVALID_SIZE, "a length is below 1");
        fft->n[i] = p->n[i];
    }
    return CUFFT_SUCCESS;
}

static cufftResult describe_strides(const array_layout *array, int rank, int64_t *strides)
{
    if (array->stride < 1 || array->distance < 1)
        return refuse(CUFFT_INVALID_VALUE,
                      "a stride or a distance is below 1, or only one of inembed and onembed is NULL");
    strides[rank - 1] = array->stride;
    for (int i = rank - 1; i > 0; i--) {
        if (array->embed[i] < 1 || array->embed[i] > LLONG_MAX / strides[i])
            return refuse(CUFFT_INVALID_SIZE, "an entry of inembed or onembed is below 1 or too large");
        strides[i - 1] = strides[i] * array->embed[i];
    }
    return CUFFT_SUCCESS;
}

static cufftResult describe(const cufft_problem *p, int variant, descriptors *d)
{
    d->fft = (brim_fft){BRIM_FFT_INIT, .direction = variant & VARIANT_INVERSE ? BRIM_INVERSE : BRIM_USUAL_DIRECTION,
                        .flags = variant & VARIANT_IN_PLACE ? BRIM_IN_PLACE : 0};
    RETURN_IF_FAILED(describe_sizes(p, &d->fft));
    RETURN_IF_FAILED(describe_types(p, d));
    if (!p->in.is_advanced && !p->out.is_advanced) {
        d->fft.batch = p->batch;
        return CUFFT_SUCCESS;
    }
    d->fft.layout = &d->layout;
    d->layout = (brim_layout){BRIM_LAYOUT_INIT, .batch_rank = 1, .batch = {p->batch},
                              .batch_in_stride = {p->in.distance}, .batch_out_stride = {p->out.distance}};
    RETURN_IF_FAILED(describe_strides(&p->in, p->rank, d->layout.in_stride));
    return describe_strides(&p->out, p->rank, d->layout.out_stride);
}

cufftResult problem_measure(const cufft_problem *p, brim_device *device, size_t *work_bytes)
{
    *work_bytes = 0;
    for (int variant = 0; variant < (problem_direction(p) ? VARIANT_INVERSE : VARIANT_COUNT); variant++) {
        descriptors d;
        size_t bytes;

        RETURN_IF_FAILED(describe(p, variant, &d));
        RETURN_IF_FAILED(result_of(brim_fft_workspace_size(device, &d.fft, &bytes), CUFFT_INTERNAL_ERROR));
        if (bytes > *work_bytes)
            *work_bytes = bytes;
    }
    return CUFFT_SUCCESS;
}

cufftResult problem_plan(const cufft_problem *p, brim_device *device, int variant, brim_plan **plan)
{
    descriptors d;

    RETURN_IF_FAILED(describe(p, variant, &d));
    return result_of(brim_plan_fft(plan, device, &d.fft), CUFFT_INTERNAL_ERROR);
}
