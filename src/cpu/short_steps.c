#include "cpu/short_steps.h"

#include "core/memory.h"
#include "core/status.h"
#include "cpu/outer_steps.h"
#include "cpu/plan/steps.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

typedef struct item_step {
    row_kernel *kernel;
    const void *operand; /* or NULL, and the call has it at `slot` */
    ptrdiff_t bytes;
    int slot;
} item_step;

typedef struct item_store {
    const tile_kernels *kernels;
    patch array; /* but for its addresses */
    store_conversion conversion;
} item_store;

typedef struct short_steps {
    device_plan base;
    device_plan *inner;
    bool stages_output;
    int count[SIDE_COUNT];
    item_step step[SIDE_COUNT][MAX_STEP_FACTORS + BRIM_MAX_RANK + 1]; /* with windows and a conversion */
    double zero;
    ptrdiff_t first_shifted[SIDE_COUNT];
    item_store store;
    table_store tables;
} short_steps;

static void store_item(const char *from, char *to, const void *store, ptrdiff_t bytes)
{
    const item_store *how = store;
    patch whole = how->array;

    (void)bytes;
    whole.data = to;
    whole.staging = (char *)from;
    how->kernels->store(&whole, how->conversion);
}

/* It starts with the bytes from `*first` on. */
static void rotate_item(const char *from, char *to, const void *first, ptrdiff_t bytes)
{
    const ptrdiff_t head = *(const ptrdiff_t *)first;

    memcpy(to, from + head, (size_t)(bytes - head));
    memcpy(to + bytes - head, from, (size_t)head);
}

/* Constant counts spare the smallest items a tenth of their time. */
static inline __attribute__((always_inline)) brim_status run_steps(const device_plan *base, const char *in, char *out,
                                                                   int loads, int stores, const void *const *before,
                                                                   const void *const *after)
{
    const short_steps *plan = (const short_steps *)base;
    alignas(CACHE_LINE_BYTES) char staging[SIDE_COUNT][LONGEST_BYTES];
    char *result = stores > 0 && plan->stages_output ? staging[TO] : out;

    for (const item_step *s = plan->step[FROM]; s < plan->step[FROM] + loads; s++, in = staging[FROM])
        s->kernel(in, staging[FROM], before && !s->operand ? before[s->slot] : s->operand, s->bytes);
    plan->inner->direct(plan->inner, in, result);
    for (const item_step *s = plan->step[TO]; s < plan->step[TO] + stores; s++)
        s->kernel(result, s + 1 < plan->step[TO] + stores ? result : out,
                  after && !s->operand ? after[s->slot] : s->operand, s->bytes);
    return BRIM_OK;
}

static brim_status one_before(const device_plan *plan, const void *in, void *out)
{
    return run_steps(plan, in, out, 1, 0, NULL, NULL);
}

static brim_status one_after(const device_plan *plan, const void *in, void *out)
{
    return run_steps(plan, in, out, 0, 1, NULL, NULL);
}

static brim_status passed_before(const device_plan *plan, const void *in, void *out, const void *const *before,
                                 const void *const *after)
{
    return run_steps(plan, in, out, 1, 0, before, after);
}

static brim_status passed_after(const device_plan *plan, const void *in, void *out, const void *const *before,
                                const void *const *after)
{
    return run_steps(plan, in, out, 0, 1, before, after);
}

static brim_status steps_with_factors(const device_plan *plan, const void *in, void *out, const void *const *before,
                                      const void *const *after)
{
    const int *count = ((const short_steps *)plan)->count;

    return run_steps(plan, in, out, count[FROM], count[TO], before, after);
}

static brim_status any_steps(const device_plan *plan, const void *in, void *out)
{
    return steps_with_factors(plan, in, out, NULL, NULL);
}

void short_steps_execute(const device_plan *plan, const device_call *call)
{
    steps_with_factors(plan, call->in[0], call->out[0], call->before, call->after);
}

/* The widest whose vectors that many bytes fill, or NULL. */
static const tile_kernels *kernels_for(const problem *p, const isa *set, ptrdiff_t bytes)
{
    const kernel_set *kernels = kernels_filled_by(set, p->precision, bytes);

    return vector_bytes(kernels) <= bytes ? kernels->tile : NULL;
}

static void add_load(short_steps *plan, const problem *p, const isa *widest)
{
    const ptrdiff_t bytes = item_bytes(p, FROM);

    plan->zero = p->load.zero;
    plan->step[FROM][plan->count[FROM]++] =
        (item_step){kernels_for(p, widest, bytes)->row_conversions[p->in.scalar], &plan->zero, .bytes = bytes};
}

static void add_store(short_steps *plan, const problem *p, const isa *widest)
{
    const ptrdiff_t scalar = (ptrdiff_t)scalar_bytes(p->out.scalar);
    const ptrdiff_t bytes = item_bytes(p, TO);
    const bool squares = p->store.output == BRIM_OUTPUT_POWER && !problem_converts_output(p);
    const tile_kernels *squaring = squares ? kernels_for(p, widest, bytes / 2) : NULL;

    plan->store =
        (item_store){widest->kernels[p->precision]->tile,
                     {.stride = array_scalars(&p->out) * scalar, .imaginary = scalar, item_numbers(p, TO), .rows = 1},
                     store_conversion_of(p)};
    if (number_parts(p, TO) == 1)
        plan->store.conversion.form = FORM_REAL;
    plan->step[TO][plan->count[TO]++] =
        (item_step){squaring ? squaring->row_power : store_item, &plan->store, .bytes = bytes};
}

/* Writes the factor for each number from `axis` on, and returns the end. */
static char *spread_table(const problem *p, side s, const step_factor *f, int axis, const char *from, char *to)
{
    const size_t bytes = precision_bytes(p->precision) * (f->complex ? 2 : 1);

    if (axis == p->rank)
        return (char *)memcpy(to, from, bytes) + bytes;
    for (int64_t i = 0; i < array_on(p, s)->length[axis]; i++)
        to = spread_table(p, s, f, axis + 1, from + i * f->stride[axis], to);
    return to;
}

static brim_status add_product(short_steps *plan, const problem *outer, side s, const isa *widest, const step_factor *f)
{
    const ptrdiff_t real_bytes = (ptrdiff_t)precision_bytes(outer->precision);
    const patch_factor packed = {.stride = real_bytes * (f->complex ? 2 : 1), .complex = f->complex};
    const factor_layout form = layout_along(&packed, number_parts(outer, s) == 1, real_bytes);
    const ptrdiff_t bytes = item_bytes(outer, s);
    char *table = f->table ? table_new(&plan->tables, item_numbers(outer, s), packed.stride) : NULL;

    if (f->table && !table)
        return BRIM_ERROR_MEMORY;
    if (table)
        spread_table(outer, s, f, 0, f->table, table);
    plan->step[s][plan->count[s]++] =
        (item_step){kernels_for(outer, widest, bytes)->row_products[form], table, bytes, f->slot};
    return BRIM_OK;
}

static brim_status add_products(short_steps *plan, const problem *outer, side s, const isa *widest)
{
    table_store listed = {0};
    factor_set factors;
    brim_status status = list_step_factors(&listed, outer, s, 0, &factors);

    for (int i = 0; status == BRIM_OK && i < factors.count; i++)
        status = add_product(plan, outer, s, widest, &factors.factor[i]);
    tables_release(&listed);
    return status;
}

static brim_status add_shifts(brim_device *device, const problem *p, short_steps *made)
{
    const problem inner = between_shifts(p);

    for (side s = FROM; s < SIDE_COUNT; s++) {
        const int64_t n = item_numbers(p, s);

        made->first_shifted[s] = item_bytes(p, s) / n * (s == FROM ? n / 2 : n - n / 2);
        if (is_centered(p, s, 0))
            made->step[s][made->count[s]++] =
                (item_step){rotate_item, &made->first_shifted[s], .bytes = item_bytes(p, s)};
    }
    made->stages_output = true;
    return device->ops->plan_create(device, &inner, &made->inner);
}

static brim_status add_steps(brim_device *device, const problem *p, const isa *widest, short_steps *made)
{
    const problem outer = outer_steps(p);
    bool is_direct;
    kept_steps kept;

    if (!has_steps(&outer, FROM) && !has_steps(&outer, TO))
        return add_shifts(device, p, made);
    TRY(examine_inner(p, widest, &is_direct, &kept));

    const problem inner = inner_problem(p, kept);

    TRY(device->ops->plan_create(device, &inner, &made->inner));
    if (converts(p, FROM) && !kept.load)
        add_load(made, p, widest);
    if (!kept.load)
        TRY(add_products(made, &outer, FROM, widest));
    if (!kept.spectrum)
        TRY(add_products(made, &outer, TO, widest));
    made->stages_output = converts(p, TO) && !kept.power;
    if (made->stages_output)
        add_store(made, p, widest);
    return BRIM_OK;
}

static brim_status fill_plan(brim_device *device, const problem *p, const isa *widest, short_steps *made)
{
    TRY(add_steps(device, p, widest, made));

    const bool has_several = made->count[FROM] + made->count[TO] > 1;

    made->base.direct = has_several ? any_steps : made->count[FROM] ? one_before : one_after;
    made->base.direct_with_factors = has_several         ? steps_with_factors
                                     : made->count[FROM] ? passed_before
                                                         : passed_after;
    made->base.memory_bytes = allocated_bytes(made) + made->tables.bytes + made->inner->memory_bytes;
    return BRIM_OK;
}

brim_status short_steps_create(brim_device *device, const problem *p, const isa *widest, device_plan **plan)
{
    short_steps *made = host_zeroed(1, sizeof *made);

    if (!made)
        return BRIM_ERROR_MEMORY;

    const brim_status status = fill_plan(device, p, widest, made);

    if (status == BRIM_OK)
        *plan = &made->base;
    else
        short_steps_destroy(device, &made->base);
    return status;
}

const device_plan *wrapped_plan(const device_plan *plan)
{
    return ((const short_steps *)plan)->inner;
}

void short_steps_destroy(brim_device *device, device_plan *plan)
{
    short_steps *own = (short_steps *)plan;

    if (own->inner)
        device->ops->plan_destroy(device, own->inner);
    tables_release(&own->tables);
    free(own);
}
