/* Creating and destroying handles, and their settings. */
#include "handle.h"

#include <limits.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *plans;
static cufftHandle latest;

/* A plan starts with its handle. */
static int compare_handles(const void *a, const void *b)
{
    return *(const cufftHandle *)a - *(const cufftHandle *)b;
}

cufft_plan *plan_of(cufftHandle handle)
{
    pthread_mutex_lock(&lock);

    cufft_plan *const *node = handle > 0 ? tfind(&handle, &plans, compare_handles) : NULL;
    cufft_plan *plan = node ? *node : NULL;

    pthread_mutex_unlock(&lock);
    return plan;
}

cufft_plan *made_plan_of(cufftHandle handle)
{
    cufft_plan *plan = plan_of(handle);

    return plan && plan->variants ? plan : NULL;
}

/* Numbers come round again only after 2^31 plans, so a stale handle is an error and not someone else's plan. */
static bool enter(cufft_plan *plan)
{
    cufft_plan *const *node;

    pthread_mutex_lock(&lock);
    do {
        plan->handle = latest = latest % INT_MAX + 1;
        node = tsearch(plan, &plans, compare_handles);
    } while (node && *node != plan);
    pthread_mutex_unlock(&lock);
    return node != NULL;
}

cufftResult cufftCreate(cufftHandle *handle)
{
    if (!handle)
        return CUFFT_INVALID_VALUE;

    cufft_plan *plan = calloc(1, sizeof *plan);

    if (!plan || !enter(plan)) {
        free(plan);
        return CUFFT_ALLOC_FAILED;
    }
    *handle = plan->handle;
    return CUFFT_SUCCESS;
}

static void replace_work_area(cufft_plan *plan, void *work_area)
{
    if (plan->owns_work_area && context_is_alive(plan->variants->context))
        brim_free(plan->variants->context->device, plan->work_area);
    plan->owns_work_area = false;
    plan->work_area = work_area;
}

cufftResult cufftDestroy(cufftHandle handle)
{
    cufft_plan *plan = plan_of(handle);

    if (!plan)
        return handle == CUFFT_PLAN_NULL ? CUFFT_SUCCESS : CUFFT_INVALID_PLAN;
    pthread_mutex_lock(&lock);
    tdelete(plan, &plans, compare_handles);
    pthread_mutex_unlock(&lock);
    replace_work_area(plan, NULL);
    variants_release(plan->variants);
    free(plan);
    return CUFFT_SUCCESS;
}

cufftResult cufftSetStream(cufftHandle handle, void *stream)
{
    cufft_plan *plan = plan_of(handle);

    if (!plan)
        return CUFFT_INVALID_PLAN;
    plan->stream = stream;
    return CUFFT_SUCCESS;
}

/* ---- The work area ---- */

cufftResult cufftGetSize(cufftHandle handle, size_t *work_bytes)
{
    const cufft_plan *plan = made_plan_of(handle);

    if (!plan)
        return CUFFT_INVALID_PLAN;
    if (!work_bytes)
        return CUFFT_INVALID_VALUE;
    *work_bytes = plan->work_bytes;
    return CUFFT_SUCCESS;
}

cufftResult cufftSetAutoAllocation(cufftHandle handle, int allocates)
{
    cufft_plan *plan = plan_of(handle);

    if (!plan)
        return CUFFT_INVALID_PLAN;
    plan->caller_allocates = !allocates;
    return CUFFT_SUCCESS;
}

cufftResult cufftSetWorkArea(cufftHandle handle, void *work_area)
{
    cufft_plan *plan = plan_of(handle);

    if (!plan)
        return CUFFT_INVALID_PLAN;
    replace_work_area(plan, work_area);
    return CUFFT_SUCCESS;
}

/* One for each of the plan's GPUs. */
cufftResult cufftXtSetWorkArea(cufftHandle handle, void **work_areas)
{
    return work_areas ? cufftSetWorkArea(handle, work_areas[0]) : CUFFT_INVALID_VALUE;
}

cufftResult cufftXtSetWorkAreaPolicy(cufftHandle handle, int policy, size_t *work_bytes)
{
    cufft_plan *plan = made_plan_of(handle);

    (void)work_bytes;
    if (!plan)
        return CUFFT_INVALID_PLAN;
    if (policy != CUFFT_WORKAREA_MINIMAL)
        return refuse(CUFFT_NOT_SUPPORTED, "a work area policy other than the minimal one");
    replace_work_area(plan, NULL);
    plan->work_bytes = 0;
    return CUFFT_SUCCESS;
}

/* ---- Properties ---- */

static cufftResult check_property(const cufft_plan *plan, int property)
{
    if (!plan)
        return CUFFT_INVALID_PLAN;
    if (property == NVFFT_PLAN_PROPERTY_INT64_MAX_NUM_HOST_THREADS)
        return refuse(CUFFT_NOT_SUPPORTED, "a limit on the host's threads");
    return property == NVFFT_PLAN_PROPERTY_INT64_PATIENT_JIT ? CUFFT_SUCCESS : CUFFT_INVALID_VALUE;
}

cufftResult cufftSetPlanPropertyInt64(cufftHandle handle, int property, long long value)
{
    cufft_plan *plan = plan_of(handle);

    RETURN_IF_FAILED(check_property(plan, property));
    if (plan->variants)
        return refuse(CUFFT_NOT_SUPPORTED, "a change of property after planning");
    plan->is_patient = value;
    return CUFFT_SUCCESS;
}

cufftResult cufftGetPlanPropertyInt64(cufftHandle handle, int property, long long *value)
{
    const cufft_plan *plan = plan_of(handle);

    RETURN_IF_FAILED(check_property(plan, property));
    if (!value)
        return CUFFT_INVALID_VALUE;
    *value = plan->is_patient;
    return CUFFT_SUCCESS;
}

cufftResult cufftResetPlanProperty(cufftHandle handle, int property)
{
    return cufftSetPlanPropertyInt64(handle, property, 0);
}
