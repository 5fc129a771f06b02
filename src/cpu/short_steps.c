#include "cpu/short_steps.h"

#include "core/status.h"
#include "cpu/outer_steps.h"
#include "cpu/plan/steps.h"
#include "cpu/shifts.h"
#include "cpu/wrapper.h"

#include <stdalign.h>
#include <string.h>

/* Distances are in bytes. */
typedef struct rows_product {
    product_kernel *kernel;
    ptrdiff_t row_bytes;
    ptrdiff_t pitch; /* of the factor */
    ptrdiff_t group;
    ptrdiff_t group_pitch;
} rows_product;

typedef struct item_step {
    row_kernel *kernel;  /* or NULL, and `rows` has one */
    row_kernel *partial; /* for part of the batch, which may fill only narrower vectors */
    const void *operand; /* or NULL, and the call has it at `slot` */
    ptrdiff_t size;      /* for each item: the kernel's bytes, or the rows */
    int slot;
    rows_product rows;
} item_step;

typedef struct item_store {
    const tile_kernels *kernels;
    patch array; /* but for its addresses and its count */
    store_conversion conversion;
} item_store;

typedef struct short_steps {
    wrapper base;
    int64_t batch;
    bool stages_output;
    int count[SIDE_COUNT];
    item_step step[SIDE_COUNT][MAX_STEP_FACTORS + BRIM_MAX_RANK + 1]; /* with windows and a conversion */
    double zero;
    item_store store;
} short_steps;

static void store_numbers(const char *from, char *to, const void *store, ptrdiff_t numbers)
{
    const item_store *how = store;
    patch whole = how->array;

    whole.data = to;
    whole.staging = (char *)from;
    whole.count = numbers;
    how->kernels->store(&whole, how->conversion);
}

static void multiply_by_rows(const char *from, char *to, const char *factor, ptrdiff_t rows, const rows_product *by)
{
    product_rows r = {.from = from, .to = to, .bytes = by->row_bytes, .along = factor, .across = factor};

    r.from_pitch = r.to_pitch = by->row_bytes;
    r.along_pitch = r.across_pitch = by->pitch;
    r.rows = by->group ? by->group : rows;
    for (by->kernel(&r); (rows -= r.rows) > 0; by->kernel(&r)) {
        r.from += r.rows * r.bytes;
        r.to += r.rows * r.bytes;
        r.across = r.along += by->group_pitch;
    }
}

static inline __attribute__((always_inline)) void run_step(const item_step *s, const char *from, char *to,
                                                           const void *const *passed, int64_t items, bool is_partial)
{
    const void *operand = passed && !s->operand ? passed[s->slot] : s->operand;

    if (!passed || s->kernel)
        (is_partial ? s->partial : s->kernel)(from, to, operand, s->size * items);
    else
        multiply_by_rows(from, to, operand, s->size * items, &s->rows);
}

/* Constant counts spare the smallest items a tenth of their time. `part` is NULL for a call of the whole batch. */
static inline __attribute__((always_inline)) brim_status run_steps(const device_plan *base, const char *in, char *out,
                                                                   int loads, int stores, const void *const *before,
                                                                   const void *const *after, const device_call *part)
{
    const short_steps *plan = (const short_steps *)base;
    const int64_t items = part ? part->batch : plan->batch;
    alignas(CACHE_LINE_BYTES) char staging[SIDE_COUNT][LONGEST_BYTES];
    char *result = stores > 0 && plan->stages_output ? staging[TO] : out;

    for (const item_step *s = plan->step[FROM]; s < plan->step[FROM] + loads; s++, in = staging[FROM])
        run_step(s, in, staging[FROM], before, items, part);
    if (part)
        execute_wrapped(&plan->base, &(device_call){{in}, {result}, .batch = items});
    else
        plan->base.inner->direct(plan->base.inner, in, result);
    for (const item_step *s = plan->step[TO]; s < plan->step[TO] + stores; s++)
        run_step(s, result, s + 1 < plan->step[TO] + stores ? result : out, after, items, part);
    return BRIM_OK;
}

static brim_status one_before(const device_plan *plan, const void *in, void *out)
{
    return run_steps(plan, in, out, 1, 0, NULL, NULL, NULL);
}

static brim_status one_after(const device_plan *plan, const void *in, void *out)
{
    return run_steps(plan, in, out, 0, 1, NULL, NULL, NULL);
}

static brim_status passed_before(const device_plan *plan, const void *in, void *out, const void *const *before,
                                 const void *const *after)
{
    return run_steps(plan, in, out, 1, 0, before, after, NULL);
}

static brim_status passed_after(const device_plan *plan, const void *in, void *out, const void *const *before,
                                const void *const *after)
{
    return run_steps(plan, in, out, 0, 1, before, after, NULL);
}

static brim_status steps_with_factors(const device_plan *plan, const void *in, void *out, const void *const *before,
                                      const void *const *after)
{
    const int *count = ((const short_steps *)plan)->count;

    return run_steps(plan, in, out, count[FROM], count[TO], before, after, NULL);
}

static brim_status any_steps(const device_plan *plan, const void *in, void *out)
{
    return steps_with_factors(plan, in, out, NULL, NULL);
}

void short_steps_execute(const device_plan *plan, const device_call *call)
{
    const short_steps *own = (const short_steps *)plan;

    run_steps(plan, call->in[0], call->out[0], own->count[FROM], own->count[TO], call->before, call->after,
              call->batch < own->batch ? call : NULL);
}

/* The widest whose vectors that many bytes fill. */
static const tile_kernels *kernels_for(const problem *p, const isa *set, ptrdiff_t bytes)
{
    return kernels_filled_by(set, p->precision, bytes)->tile;
}

static void add_load(short_steps *plan, const problem *p, const isa *widest)
{
    const ptrdiff_t bytes = item_bytes(p, FROM);

    plan->zero = p->load.zero;
    plan->step[FROM][plan->count[FROM]++] =
        (item_step){kernels_for(p, widest, plan->batch * bytes)->row_conversions[p->in.scalar],
                    kernels_for(p, widest, bytes)->row_conversions[p->in.scalar], &plan->zero, .size = bytes};
}

static void add_store(short_steps *plan, const problem *p, const isa *widest)
{
    const ptrdiff_t scalar = (ptrdiff_t)scalar_bytes(p->out.scalar);
    const ptrdiff_t bytes = item_bytes(p, TO);
    item_step *step = &plan->step[TO][plan->count[TO]++];

    plan->store = (item_store){widest->kernels[p->precision]->tile,
                               {.stride = array_scalars(&p->out) * scalar, .imaginary = scalar, .rows = 1},
                               store_conversion_of(p)};
    if (number_parts(p, TO) == 1)
        plan->store.conversion.form = FORM_REAL;
    if (p->store.output == BRIM_OUTPUT_POWER && !problem_converts_output(p) && fills_a_vector(p, bytes / 2))
        *step = (item_step){kernels_for(p, widest, plan->batch * bytes / 2)->row_power,
                            kernels_for(p, widest, bytes / 2)->row_power, &plan->store, .size = bytes};
    else
        *step = (item_step){store_numbers, store_numbers, &plan->store, .size = item_numbers(p, TO)};
}

static ptrdiff_t factor_bytes(const problem *p, bool complex)
{
    return (ptrdiff_t)precision_bytes(p->precision) * (complex ? 2 : 1);
}

static factor_layout packed_layout(const problem *p, side s, bool complex)
{
    return layout_along(&(patch_factor){.stride = factor_bytes(p, complex), .complex = complex},
                        number_parts(p, s) == 1, factor_bytes(p, false));
}

/* Writes the factor for each number from `axis` on, and returns the end. */
static char *spread_table(const problem *p, side s, const step_factor *f, int axis, const char *from, char *to)
{
    const size_t bytes = (size_t)factor_bytes(p, f->complex);

    if (axis == p->rank)
        return (char *)memcpy(to, from, bytes) + bytes;
    for (int64_t i = 0; i < array_on(p, s)->length[axis]; i++)
        to = spread_table(p, s, f, axis + 1, from + i * f->stride[axis], to);
    return to;
}

/* Complex products are fused only in some sets, and must round alike in any part of the batch. */
static item_step packed_product(const problem *outer, side s, const isa *widest, bool complex)
{
    const ptrdiff_t bytes = item_bytes(outer, s);
    const factor_layout form = packed_layout(outer, s, complex);

    return (item_step){kernels_for(outer, widest, complex ? bytes : outer->batch[0] * bytes)->row_products[form],
                       kernels_for(outer, widest, bytes)->row_products[form], .size = bytes};
}

static item_step passed_product(const problem *outer, side s, const isa *widest, const factor_array *f)
{
    const factor_rows cut = cut_into_rows(outer, s, f);
    const ptrdiff_t real_bytes = factor_bytes(outer, false);
    const int64_t count = item_numbers(outer, s) / cut.numbers;

    if (cut.varies && count == 1 && (outer->batch[0] == 1 || cut.pitch == cut.numbers * (1 + f->complex)))
        return packed_product(outer, s, widest, f->complex);

    const ptrdiff_t bytes = cut.numbers * number_bytes(outer, s);
    const factor_layout along = cut.varies ? packed_layout(outer, s, f->complex) : FACTOR_NONE;
    const factor_layout across = layout_across(cut.varies ? NULL : &(patch_factor){.complex = f->complex});

    return (item_step){.size = count,
                       .rows = {kernels_for(outer, widest, bytes)->products[along][across], bytes,
                                cut.pitch * real_bytes, cut.group, cut.group_pitch * real_bytes}};
}

static brim_status add_product(short_steps *plan, const problem *outer, side s, const isa *widest, const step_factor *f)
{
    item_step *step = &plan->step[s][plan->count[s]++];

    if (!f->table) {
        *step = passed_product(outer, s, widest, &given_factors(outer, s)->factor[f->slot]);
        step->slot = f->slot;
        return BRIM_OK;
    }

    char *table = table_new(&plan->base.tables, plan->batch * item_numbers(outer, s), factor_bytes(outer, f->complex));

    if (!table)
        return BRIM_ERROR_MEMORY;
    *step = packed_product(outer, s, widest, f->complex);
    step->operand = table;
    for (int64_t i = 0; i < plan->batch; i++)
        table = spread_table(outer, s, f, 0, f->table + i * f->stride[outer->rank], table);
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

static brim_status add_shifts(brim_device *device, const problem *p, const isa *widest, short_steps *made)
{
    const problem inner = between_shifts(p);

    for (side s = FROM; s < SIDE_COUNT; s++) {
        shift moves;

        if (!centers_side(p, s))
            continue;
        TRY(plan_shift(&made->base.tables, p, s, widest, &moves));
        made->step[s][made->count[s]++] =
            (item_step){moves.kernel, moves.kernel, moves.pieces, .size = moves.bytes_per_item};
    }
    made->stages_output = true;
    return device->ops->plan_create(device, &inner, &made->base.inner);
}

static brim_status add_steps(brim_device *device, const problem *p, const isa *widest, short_steps *made)
{
    const problem outer = outer_steps(p);
    bool is_direct;
    kept_steps kept;

    if (!has_steps(&outer, FROM) && !has_steps(&outer, TO))
        return add_shifts(device, p, widest, made);
    TRY(examine_inner(p, widest, &is_direct, &kept));

    const problem inner = inner_problem(p, kept);

    TRY(device->ops->plan_create(device, &inner, &made->base.inner));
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

static brim_status fill_plan(brim_device *device, const problem *p, const isa *widest, wrapper *base)
{
    short_steps *made = (short_steps *)base;

    made->batch = p->batch[0];
    TRY(add_steps(device, p, widest, made));

    const bool has_several = made->count[FROM] + made->count[TO] > 1;

    base->base.direct = has_several ? any_steps : made->count[FROM] ? one_before : one_after;
    base->base.direct_with_factors = has_several         ? steps_with_factors
                                     : made->count[FROM] ? passed_before
                                                         : passed_after;
    return BRIM_OK;
}

brim_status short_steps_create(brim_device *device, const problem *p, const isa *widest, device_plan **plan)
{
    return wrapper_create(device, p, widest, sizeof(short_steps), fill_plan, plan);
}
