/* Planning and sizing: each of four jobs, for each way of stating a problem. */
#include "handle.h"

/* ---- The jobs ---- */

static cufftResult estimate(cufft_problem p, size_t *work_bytes)
{
    variant_set *variants;

    if (!work_bytes)
        return CUFFT_INVALID_VALUE;
    RETURN_IF_FAILED(variants_acquire(&p, &variants));
    *work_bytes = variants->work_bytes;
    variants_release(variants);
    return CUFFT_SUCCESS;
}

static cufftResult get_size(cufftHandle handle, cufft_problem p, size_t *work_bytes)
{
    return plan_of(handle) ? estimate(p, work_bytes) : CUFFT_INVALID_PLAN;
}

/* A failure leaves the handle unmade, since callers free memory and try again. */
static cufftResult make(cufftHandle handle, cufft_problem p, size_t *work_bytes)
{
    cufft_plan *plan = plan_of(handle);
    variant_set *variants;

    if (!plan || plan->variants)
        return CUFFT_INVALID_PLAN;
    RETURN_IF_FAILED(variants_acquire(&p, &variants));

    const brim_status status = plan->caller_allocates
                                   ? BRIM_OK
                                   : brim_alloc(variants->context->device, &plan->work_area, variants->work_bytes);

    if (status != BRIM_OK) {
        variants_release(variants);
        return result_of(status, CUFFT_ALLOC_FAILED);
    }
    plan->variants = variants;
    plan->work_bytes = variants->work_bytes;
    plan->owns_work_area = !plan->caller_allocates;
    if (work_bytes)
        *work_bytes = plan->work_bytes;
    return CUFFT_SUCCESS;
}

static cufftResult create_and_make(cufftHandle *handle, cufft_problem p)
{
    RETURN_IF_FAILED(cufftCreate(handle));

    const cufftResult result = make(*handle, p, NULL);

    if (result != CUFFT_SUCCESS)
        cufftDestroy(*handle);
    return result;
}

/* ---- The ways of stating a problem. They check nothing: lengths that are missing stay 0 ---- */

static cufft_problem basic(int rank, int nx, int ny, int nz, cufftType type, int batch)
{
    cufft_problem p = {.rank = rank, .n = {nx, ny, nz}, .batch = batch};

    problem_set_type(&p, type);
    return p;
}

static array_layout layout_of(int rank, const long long *embed, long long stride, long long distance)
{
    array_layout layout = {.is_advanced = true, .stride = stride, .distance = distance};

    for (int i = 1; embed && i < rank && i < MAX_RANK; i++)
        layout.embed[i] = embed[i];
    return embed ? layout : (array_layout){0};
}

static cufft_problem many64(MANY_PARAMETERS(long long))
{
    cufft_problem p = {.rank = rank,
                       .batch = batch,
                       .in = layout_of(rank, inembed, istride, idist),
                       .out = layout_of(rank, onembed, ostride, odist)};

    for (int i = 0; n && i < rank && i < MAX_RANK; i++)
        p.n[i] = n[i];
    problem_set_type(&p, type);
    return p;
}

static long long *widen(const int *narrow, int rank, long long wide[MAX_RANK])
{
    for (int i = 0; narrow && i < rank && i < MAX_RANK; i++)
        wide[i] = narrow[i];
    return narrow ? wide : NULL;
}

static cufft_problem many(MANY_PARAMETERS(int))
{
    long long wide[3][MAX_RANK];

    return many64(rank, widen(n, rank, wide[0]), widen(inembed, rank, wide[1]), istride, idist,
                  widen(onembed, rank, wide[2]), ostride, odist, type, batch);
}

#define MANY_ARGUMENTS rank, n, inembed, istride, idist, onembed, ostride, odist, type, batch

static cufftResult with_data_types(cufftResult (*job)(cufftHandle, cufft_problem, size_t *), cufftHandle handle,
                                   XT_PARAMETERS)
{
    const cufftType type = CUFFT_C2C;
    cufft_problem p = many64(MANY_ARGUMENTS);

    p.input_type = input_type;
    p.output_type = output_type;
    p.execution_type = execution_type;
    return job(handle, p, work_bytes);
}

#define XT_ARGUMENTS                                                                                       \
    rank, n, inembed, istride, idist, input_type, onembed, ostride, odist, output_type, batch, work_bytes, \
        execution_type

/* ---- The entry points ---- */

cufftResult cufftPlan1d(cufftHandle *handle, int nx, cufftType type, int batch)
{
    return create_and_make(handle, basic(1, nx, 0, 0, type, batch));
}

cufftResult cufftPlan2d(cufftHandle *handle, int nx, int ny, cufftType type)
{
    return create_and_make(handle, basic(2, nx, ny, 0, type, 1));
}

cufftResult cufftPlan3d(cufftHandle *handle, int nx, int ny, int nz, cufftType type)
{
    return create_and_make(handle, basic(3, nx, ny, nz, type, 1));
}

cufftResult cufftPlanMany(cufftHandle *handle, MANY_PARAMETERS(int))
{
    return create_and_make(handle, many(MANY_ARGUMENTS));
}

cufftResult cufftMakePlan1d(cufftHandle handle, int nx, cufftType type, int batch, size_t *work_bytes)
{
    return make(handle, basic(1, nx, 0, 0, type, batch), work_bytes);
}

cufftResult cufftMakePlan2d(cufftHandle handle, int nx, int ny, cufftType type, size_t *work_bytes)
{
    return make(handle, basic(2, nx, ny, 0, type, 1), work_bytes);
}

cufftResult cufftMakePlan3d(cufftHandle handle, int nx, int ny, int nz, cufftType type, size_t *work_bytes)
{
    return make(handle, basic(3, nx, ny, nz, type, 1), work_bytes);
}

cufftResult cufftMakePlanMany(cufftHandle handle, MANY_PARAMETERS(int), size_t *work_bytes)
{
    return make(handle, many(MANY_ARGUMENTS), work_bytes);
}

cufftResult cufftMakePlanMany64(cufftHandle handle, MANY_PARAMETERS(long long), size_t *work_bytes)
{
    return make(handle, many64(MANY_ARGUMENTS), work_bytes);
}

cufftResult cufftXtMakePlanMany(cufftHandle handle, XT_PARAMETERS)
{
    return with_data_types(make, handle, XT_ARGUMENTS);
}

cufftResult cufftEstimate1d(int nx, cufftType type, int batch, size_t *work_bytes)
{
    return estimate(basic(1, nx, 0, 0, type, batch), work_bytes);
}

cufftResult cufftEstimate2d(int nx, int ny, cufftType type, size_t *work_bytes)
{
    return estimate(basic(2, nx, ny, 0, type, 1), work_bytes);
}

cufftResult cufftEstimate3d(int nx, int ny, int nz, cufftType type, size_t *work_bytes)
{
    return estimate(basic(3, nx, ny, nz, type, 1), work_bytes);
}

cufftResult cufftEstimateMany(MANY_PARAMETERS(int), size_t *work_bytes)
{
    return estimate(many(MANY_ARGUMENTS), work_bytes);
}

cufftResult cufftGetSize1d(cufftHandle handle, int nx, cufftType type, int batch, size_t *work_bytes)
{
    return get_size(handle, basic(1, nx, 0, 0, type, batch), work_bytes);
}

cufftResult cufftGetSize2d(cufftHandle handle, int nx, int ny, cufftType type, size_t *work_bytes)
{
    return get_size(handle, basic(2, nx, ny, 0, type, 1), work_bytes);
}

cufftResult cufftGetSize3d(cufftHandle handle, int nx, int ny, int nz, cufftType type, size_t *work_bytes)
{
    return get_size(handle, basic(3, nx, ny, nz, type, 1), work_bytes);
}

cufftResult cufftGetSizeMany(cufftHandle handle, MANY_PARAMETERS(int), size_t *work_bytes)
{
    return get_size(handle, many(MANY_ARGUMENTS), work_bytes);
}

cufftResult cufftGetSizeMany64(cufftHandle handle, MANY_PARAMETERS(long long), size_t *work_bytes)
{
    return get_size(handle, many64(MANY_ARGUMENTS), work_bytes);
}

cufftResult cufftXtGetSizeMany(cufftHandle handle, XT_PARAMETERS)
{
    return with_data_types(get_size, handle, XT_ARGUMENTS);
}
