#include "variants.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* Memory held for nobody, against a millisecond or more to plan again. */
enum { KEPT_SETS = 16, KEPT_BYTES_EACH = 4 << 20 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static variant_set *kept[KEPT_SETS + 1]; /* the oldest first */
static int kept_count;

static variant_set *remove_kept(int index)
{
    variant_set *set = kept[index];

    for (kept_count--; index < kept_count; index++)
        kept[index] = kept[index + 1];
    return set;
}

static variant_set *take_kept(const cufft_problem *p, const cuda_context *context)
{
    variant_set *set = NULL;

    pthread_mutex_lock(&lock);
    for (int i = kept_count - 1; i >= 0 && !set; i--)
        if (kept[i]->context == context && memcmp(&kept[i]->problem, p, sizeof *p) == 0)
            set = remove_kept(i);
    pthread_mutex_unlock(&lock);
    return set;
}

/* Returns the set that has to make room, if any. */
static variant_set *keep(variant_set *set)
{
    pthread_mutex_lock(&lock);
    kept[kept_count++] = set;
    set = kept_count > KEPT_SETS ? remove_kept(0) : NULL;
    pthread_mutex_unlock(&lock);
    return set;
}

cufftResult variants_acquire(const cufft_problem *p, variant_set **set)
{
    const cuda_context *context;
    size_t work_bytes;

    RETURN_IF_FAILED(context_current(&context));
    *set = take_kept(p, context);
    if (*set)
        return CUFFT_SUCCESS;
    RETURN_IF_FAILED(problem_measure(p, context->device, &work_bytes));
    *set = malloc(sizeof **set);
    if (!*set)
        return CUFFT_ALLOC_FAILED;
    **set = (variant_set){.context = context, .problem = *p, .work_bytes = work_bytes};
    return CUFFT_SUCCESS;
}

void variants_release(variant_set *set)
{
    size_t bytes = 0;

    for (int i = 0; set && i < VARIANT_COUNT; i++)
        bytes += brim_plan_memory_size(set->plans[i]);
    if (set && bytes <= KEPT_BYTES_EACH)
        set = keep(set);
    if (set && context_is_alive(set->context))
        for (int i = 0; i < VARIANT_COUNT; i++)
            brim_plan_destroy(set->plans[i]);
    free(set);
}

/* Where two threads race, one plan is kept. */
static cufftResult make_plan(variant_set *set, int variant)
{
    brim_plan *made, *none = NULL;

    RETURN_IF_FAILED(problem_plan(&set->problem, set->context->device, variant, &made));
    set->calls[variant] = report_served(REPORTED_NAME, brim_plan_describe(made));
    if (!atomic_compare_exchange_strong(&set->plans[variant], &none, made))
        brim_plan_destroy(made);
    return CUFFT_SUCCESS;
}

cufftResult variants_execute(variant_set *set, int variant, const void *in, void *out, const brim_run *run)
{
    if (!context_is_alive(set->context))
        return refuse(CUFFT_INVALID_PLAN, "the plan's GPU has been reset");
    if (!set->plans[variant])
        RETURN_IF_FAILED(make_plan(set, variant));
    RETURN_IF_FAILED(result_of(brim_execute(set->plans[variant], in, out, run), CUFFT_EXEC_FAILED));
    report_call(set->calls[variant]);
    return CUFFT_SUCCESS;
}
