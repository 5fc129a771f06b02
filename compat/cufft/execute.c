/* As in cuFFT, the plan alone decides the types. The functions differ only in the direction that they imply. */
#include "handle.h"

cufftResult cufftXtExec(cufftHandle handle, void *in, void *out, int direction)
{
    const cufft_plan *plan = made_plan_of(handle);

    if (!plan)
        return CUFFT_INVALID_PLAN;

    const int fixed = problem_direction(&plan->variants->problem);
    const int variant =
        (in == out ? VARIANT_IN_PLACE : 0) + (!fixed && direction == CUFFT_INVERSE ? VARIANT_INVERSE : 0);
    const brim_run run = {BRIM_RUN_INIT, .stream = plan->stream, .workspace = plan->work_bytes ? plan->work_area : NULL,
                          .workspace_bytes = plan->work_bytes};

    if (fixed ? direction != fixed : direction != CUFFT_FORWARD && direction != CUFFT_INVERSE)
        return refuse(CUFFT_INVALID_VALUE, "the direction is not one that the plan has");
    if (plan->work_bytes > 0 && !plan->work_area)
        return refuse(CUFFT_NO_WORKSPACE, "the plan needs a work area and has none");
    return variants_execute(plan->variants, variant, in, out, &run);
}

cufftResult cufftExecC2C(cufftHandle handle, void *in, void *out, int direction)
{
    return cufftXtExec(handle, in, out, direction);
}

cufftResult cufftExecR2C(cufftHandle handle, void *in, void *out)
{
    return cufftXtExec(handle, in, out, CUFFT_FORWARD);
}

cufftResult cufftExecC2R(cufftHandle handle, void *in, void *out)
{
    return cufftXtExec(handle, in, out, CUFFT_INVERSE);
}

cufftResult cufftExecZ2Z(cufftHandle handle, void *in, void *out, int direction)
{
    return cufftXtExec(handle, in, out, direction);
}

cufftResult cufftExecD2Z(cufftHandle handle, void *in, void *out)
{
    return cufftXtExec(handle, in, out, CUFFT_FORWARD);
}

cufftResult cufftExecZ2D(cufftHandle handle, void *in, void *out)
{
    return cufftXtExec(handle, in, out, CUFFT_INVERSE);
}
