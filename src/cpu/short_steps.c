#include "cpu/short_steps.h"

#include "core/memory.h"
#include "core/status.h"
#include "cpu/compile.h"
#include "cpu/plan/centering.h"
#include "cpu/plan/multipliers.h"
#include "cpu/plan/register_steps.h"
#include "cpu/tiny.h"

#include <stdalign.h>
#include <stdlib.h>

/* Longer lines hardly feel what it takes to start a pass, and would need more of the stack. */
enum { LONGEST_BYTES = (8 << 10) + CACHE_LINE_BYTES };

typedef struct line_step {
    row_kernel *kernel;
    const void *operand; /* or NULL, and the call has it at `slot` */
    ptrdiff_t bytes;
    int slot;
} line_step;

typedef struct line_store {
    const tile_kernels *kernels;
    patch array; /* but for its addresses */
    store_conversion conversion;
} line_store;

typedef struct short_steps {
    device_plan base;
    device_plan *line;
    bool stages_output;
    int count[SIDE_COUNT];
    line_step step[SIDE_COUNT][MAX_STEP_FACTORS + 2]; /* with a window and a conversion */
    double zero;
    line_store store;
    table_store tables;
} short_steps;

static const problem_array *array_on(const problem *p, side s)
{
    return s == FROM ? &p->in : &p->out;
}

static bool converts(const problem *p, side s)
{
    return s == FROM ? problem_converts_input(p) : problem_converts_output(p) || p->store.output != BRIM_OUTPUT_VALUES;
}

static int number_parts(const problem *p, side s)
{
    return s == TO && p->store.output != BRIM_OUTPUT_VALUES ? 2 : array_scalars(array_on(p, s));
}

static ptrdiff_t line_bytes(const problem *p, side s)
{
    return array_on(p, s)->length[0] * number_parts(p, s) * (ptrdiff_t)precision_bytes(p->precision);
}

/* Centring stays with the line. */
static problem outer_steps(const problem *p)
{
    return without_centering(p, (uint32_t[]){1, 1});
}

static bool has_steps(const problem *outer, side s)
{
    return converts(outer, s) || count_factors(outer, s) > 0;
}

static factor_layout layout_of(const problem *p, side s, const step_factor *f)
{
    return layout_along(&(patch_factor){.stride = f->stride[0], .complex = f->complex}, number_parts(p, s) == 1,
                        (ptrdiff_t)precision_bytes(p->precision));
}

static bool suits_side(const problem *outer, side s)
{
    const problem_array *array = array_on(outer, s);
    const ptrdiff_t bytes = line_bytes(outer, s);
    bool adjacent = array->stride[0] == array_scalars(array);

    for (int slot = 0; slot < (s == FROM ? outer->load.before : outer->store.after).count; slot++) {
        const step_factor f = given_factor(outer, s, slot);

        adjacent &= layout_of(outer, s, &f) != FACTOR_SCATTERED;
    }
    return !has_steps(outer, s) ||
           (adjacent && bytes <= LONGEST_BYTES && bytes >= vector_bytes(isa_baseline()->kernels[outer->precision]));
}

/* The steps that the line's own kernels do, which is sooner. */
typedef struct kept_steps {
    bool load;
    bool spectrum;
    bool power;
} kept_steps;

static problem line_of(const problem *p, kept_steps kept)
{
    const problem outer = outer_steps(p);
    problem line = kept.spectrum ? *p : without_spectrum(p);

    if ((has_steps(&outer, FROM) && !kept.load) || (converts(p, TO) && !kept.power))
        line.aliasing = ALIASING_NONE;
    if (!kept.load) {
        line.in.scalar = precision_scalar(p->precision);
        line.load.zero = 0;
        line.load.window[0] = NULL;
        line.load.before.count = 0;
    }
    if (kept.power)
        return line;
    if (p->store.output != BRIM_OUTPUT_VALUES) {
        line.out.form = ELEMENT_INTERLEAVED;
        line.out.stride[0] = 2;
    }
    line.out.scalar = precision_scalar(p->precision);
    line.store.scale = p->store.output == BRIM_OUTPUT_DECIBELS ? 1 : p->store.scale;
    line.store.output = BRIM_OUTPUT_VALUES;
    return line;
}

/* Offers the line's plan the steps in `kept`, and leaves there those that its kernels took. */
static brim_status offer_steps(const problem *p, const isa *widest, kept_steps *kept, bool *is_direct)
{
    const problem line = line_of(p, *kept);
    cpu_plan draft = {0};
    const brim_status status = cpu_plan_draft(&draft, &line, widest);

    *is_direct = draft.nest.is_on_stack;
    if (status == BRIM_OK)
        *kept = (kept_steps){has_register_step(&draft.schedule, FROM), multiplies_spectrum(&draft.schedule),
                             has_register_step(&draft.schedule, TO)};
    cpu_plan_release(&draft);
    return status;
}

/* Which steps the line keeps, and whether its plan is then direct. Refusing one step may change its answer to another.
 */
static brim_status examine_line(const problem *p, const isa *widest, bool *is_direct, kept_steps *kept)
{
    const problem bare = line_of(p, (kept_steps){0});
    const problem multiplied = line_of(p, (kept_steps){.spectrum = true});
    const problem outer = outer_steps(p);

    *kept = (kept_steps){0};
    *is_direct = tiny_suits(&bare, widest);
    if (*is_direct)
        return BRIM_OK;
    *kept = (kept_steps){register_step_of(&outer, FROM, 0) != STEP_NONE, has_lone_spectrum(&multiplied),
                         register_step_of(&outer, TO, 0) != STEP_NONE};
    for (;;) {
        const kept_steps offered = *kept;

        TRY(offer_steps(p, widest, kept, is_direct));
        if (kept->load == offered.load && kept->spectrum == offered.spectrum && kept->power == offered.power)
            return BRIM_OK;
    }
}

brim_status short_steps_suit(const problem *p, const isa *widest, bool *suit)
{
    *suit = false;
    if (p->rank > 1 || problem_items(p) > 1 || array_is_split(&p->in) || array_is_split(&p->out) ||
        !(has_load_steps(p) || has_store_steps(p)))
        return BRIM_OK;

    const problem outer = outer_steps(p);
    kept_steps kept;

    if (!(has_steps(&outer, FROM) || has_steps(&outer, TO)) || !suits_side(&outer, FROM) || !suits_side(&outer, TO))
        return BRIM_OK;
    TRY(examine_line(p, widest, suit, &kept));
    *suit &= (has_steps(&outer, FROM) && !kept.load) || (count_factors(&outer, TO) > 0 && !kept.spectrum) ||
             (converts(p, TO) && !kept.power);
    return BRIM_OK;
}

static void store_line(const char *from, char *to, const void *store, ptrdiff_t bytes)
{
    const line_store *how = store;
    patch whole = how->array;

    (void)bytes;
    whole.data = to;
    whole.staging = (char *)from;
    how->kernels->store(&whole, how->conversion);
}

/* Constant counts spare the shortest lines a tenth of their time. `call` is NULL if it passes no factors. */
static inline __attribute__((always_inline)) void run_steps(const device_plan *base, const char *in, char *out,
                                                            int before, int after, const device_call *call)
{
    const short_steps *plan = (const short_steps *)base;
    alignas(CACHE_LINE_BYTES) char staging[SIDE_COUNT][LONGEST_BYTES];
    char *result = after > 0 && plan->stages_output ? staging[TO] : out;

    for (const line_step *s = plan->step[FROM]; s < plan->step[FROM] + before; s++, in = staging[FROM])
        s->kernel(in, staging[FROM], call && !s->operand ? call->before[s->slot] : s->operand, s->bytes);
    plan->line->direct(plan->line, in, result);
    for (const line_step *s = plan->step[TO]; s < plan->step[TO] + after; s++)
        s->kernel(result, s + 1 < plan->step[TO] + after ? result : out,
                  call && !s->operand ? call->after[s->slot] : s->operand, s->bytes);
}

static void one_before(const device_plan *plan, const void *in, void *out)
{
    run_steps(plan, in, out, 1, 0, NULL);
}

static void one_after(const device_plan *plan, const void *in, void *out)
{
    run_steps(plan, in, out, 0, 1, NULL);
}

static void any_steps(const device_plan *plan, const void *in, void *out)
{
    const int *count = ((const short_steps *)plan)->count;

    run_steps(plan, in, out, count[FROM], count[TO], NULL);
}

void short_steps_execute(const device_plan *plan, const device_call *call)
{
    const int *count = ((const short_steps *)plan)->count;

    run_steps(plan, call->in[0], call->out[0], count[FROM], count[TO], call);
}

/* The widest whose vectors that many bytes fill, or NULL. */
static const tile_kernels *kernels_for(const problem *p, const isa *set, ptrdiff_t bytes)
{
    const kernel_set *kernels = kernels_filled_by(set, p->precision, bytes);

    return vector_bytes(kernels) <= bytes ? kernels->tile : NULL;
}

static void add_load(short_steps *plan, const problem *p, const isa *widest)
{
    const ptrdiff_t bytes = line_bytes(p, FROM);

    plan->zero = p->load.zero;
    plan->step[FROM][plan->count[FROM]++] =
        (line_step){kernels_for(p, widest, bytes)->row_conversions[p->in.scalar], &plan->zero, .bytes = bytes};
}

static void add_store(short_steps *plan, const problem *p, const isa *widest)
{
    const ptrdiff_t scalar = (ptrdiff_t)scalar_bytes(p->out.scalar);
    const ptrdiff_t bytes = line_bytes(p, TO);
    const bool squares = p->store.output == BRIM_OUTPUT_POWER && !problem_converts_output(p);
    const tile_kernels *squaring = squares ? kernels_for(p, widest, bytes / 2) : NULL;

    plan->store = (line_store){widest->kernels[p->precision]->tile,
                               {.stride = p->out.stride[0] * scalar, .imaginary = scalar, p->out.length[0], .rows = 1},
                               store_conversion_of(p)};
    if (number_parts(p, TO) == 1)
        plan->store.conversion.form = FORM_REAL;
    plan->step[TO][plan->count[TO]++] =
        (line_step){squaring ? squaring->row_power : store_line, &plan->store, .bytes = bytes};
}

static brim_status add_products(short_steps *plan, const problem *outer, side s, const isa *widest)
{
    const ptrdiff_t bytes = line_bytes(outer, s);
    factor_set factors;

    TRY(list_step_factors(&plan->tables, outer, s, 0, &factors));
    for (int i = 0; i < factors.count; i++) {
        const step_factor *f = &factors.factor[i];

        plan->step[s][plan->count[s]++] = (line_step){
            kernels_for(outer, widest, bytes)->row_products[layout_of(outer, s, f)], f->table, bytes, f->slot};
    }
    return BRIM_OK;
}

static brim_status fill_plan(brim_device *device, const problem *p, const isa *widest, short_steps *made)
{
    bool is_direct;
    kept_steps kept;

    TRY(examine_line(p, widest, &is_direct, &kept));

    const problem line = line_of(p, kept);
    const problem outer = outer_steps(p);

    TRY(device->ops->plan_create(device, &line, &made->line));
    if (converts(p, FROM) && !kept.load)
        add_load(made, p, widest);
    if (!kept.load)
        TRY(add_products(made, &outer, FROM, widest));
    if (!kept.spectrum)
        TRY(add_products(made, &outer, TO, widest));
    made->stages_output = converts(p, TO) && !kept.power;
    if (made->stages_output)
        add_store(made, p, widest);
    made->base.direct = made->count[FROM] + made->count[TO] > 1 ? any_steps
                        : made->count[FROM]                     ? one_before
                                                                : one_after;
    made->base.memory_bytes = allocated_bytes(made) + made->tables.bytes + made->line->memory_bytes;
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

const device_plan *wrapped_line(const device_plan *plan)
{
    return ((const short_steps *)plan)->line;
}

void short_steps_destroy(brim_device *device, device_plan *plan)
{
    short_steps *own = (short_steps *)plan;

    if (own->line)
        device->ops->plan_destroy(device, own->line);
    tables_release(&own->tables);
    free(own);
}
