#include "handle.h"

/* Where two threads race, one plan is kept. */
static cufftResult make_variant(cufft_plan *plan, int index)
{
    plan_variant *variant = &plan->variants[index];
    brim_plan *made, *none = NULL;

    RETURN_IF_FAILED(problem_plan(&plan->problem, plan->context->device, index, &made));
    variant->calls = report_served(REPORTED_NAME, brim_plan_describe(made));
    if (!atomic_compare_exchange_strong(&variant->plan, &none, made))
        brim_plan_destroy(made);
    return CUFFT_SUCCESS;
}

static cufftResult execute(cufft_plan *plan, void *in, void *out, int direction)
{
    if (!plan)
        return CUFFT_INVALID_PLAN;
    if (!context_is_alive(plan->context))
        return refuse(CUFFT_INVALID_PLAN, "the plan's GPU has been reset");
    if (!problem_is_complex(&plan->problem))
        direction = CUFFT_FORWARD;
    if (!in || !out || (direction != CUFFT_FORWARD && direction != CUFFT_INVERSE))
        return refuse(CUFFT_INVALID_VALUE, "an array is NULL, or the direction is neither -1 nor 1");
    if (plan->work_bytes > 0 && !plan->work_area)
        return refuse(CUFFT_NO_WORKSPACE, "the plan needs a work area and has none");

    const int index = (in == out ? VARIANT_IN_PLACE : 0) + (direction == CUFFT_INVERSE ? VARIANT_INVERSE : 0);
    const plan_variant *variant = &plan->variants[index];
    const brim_run run = {BRIM_RUN_INIT, .stream = plan->stream, .workspace = plan->borrows ? NULL : plan->work_area,
                          .workspace_bytes = plan->work_bytes};

    if (!variant->plan)
        RETURN_IF_FAILED(make_variant(plan, index));
    RETURN_IF_FAILED(result_of(brim_execute(variant->plan, in, out, &run), CUFFT_EXEC_FAILED));
    report_call(variant->calls);
    return CUFFT_SUCCESS;
}

static cufftResult execute_as(cufftType type, cufftHandle handle, void *in, void *out, int direction)
{
    cufft_plan *plan = made_plan_of(handle);

    if (plan && !problem_has_type(&plan->problem, type))
        return refuse(CUFFT_INVALID_VALUE, "the plan is of another type than the function that runs it");
    return execute(plan, in, out, direction);
}

cufftResult cufftXtExec(cufftHandle handle, void *in, void *out, int direction)
{
    return execute(made_plan_of(handle), in, out, direction);
}

cufftResult cufftExecC2C(cufftHandle handle, void *in, void *out, int direction)
{
    return execute_as(CUFFT_C2C, handle, in, out, direction);
}

cufftResult cufftExecR2C(cufftHandle handle, void *in, void *out)
{
    return execute_as(CUFFT_R2C, handle, in, out, CUFFT_FORWARD);
}

cufftResult cufftExecC2R(cufftHandle handle, void *in, void *out)
{
    return execute_as(CUFFT_C2R, handle, in, out, CUFFT_INVERSE);
}

cufftResult cufftExecZ2Z(cufftHandle handle, void *in, void *out, int direction)
{
    return execute_as(CUFFT_Z2Z, handle, in, out, direction);
}

cufftResult cufftExecD2Z(cufftHandle handle, void *in, void *out)
{
    return execute_as(CUFFT_D2Z, handle, in, out, CUFFT_FORWARD);
}

cufftResult cufftExecZ2D(cufftHandle handle, void *in, void *out)
{
    return execute_as(CUFFT_Z2D, handle, in, out, CUFFT_INVERSE);
}
