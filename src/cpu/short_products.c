#include "cpu/short_products.h"

#include "core/memory.h"
#include "core/status.h"
#include "cpu/compile.h"
#include "cpu/tiny.h"

#include <stdalign.h>
#include <string.h>

/* Longer lines hardly feel what it takes to start a pass. */
enum { LONGEST_BYTES = 4 << 10 };

typedef struct line_product {
    product_kernel *kernel; /* NULL for none */
    const char *factors;
    ptrdiff_t bytes;
} line_product;

/* The window's numbers follow it, and then the spectrum's. */
typedef struct short_products {
    device_plan base;
    device_plan *line;
    line_product window;
    line_product spectrum;
} short_products;

static ptrdiff_t line_bytes(const problem_array *array)
{
    return array->length[0] * array_scalars(array) * (ptrdiff_t)scalar_bytes(array->scalar);
}

/* The widest that the line fills, or NULL if it does not lie as they need it. */
static const kernel_set *kernels_for(const problem *p, const problem_array *array, const isa *set)
{
    if (array->scalar != precision_scalar(p->precision) || array->stride[0] != array_scalars(array) ||
        line_bytes(array) > LONGEST_BYTES)
        return NULL;
    while (set && vector_bytes(set->kernels[p->precision]) > line_bytes(array))
        set = isa_narrower(set);
    return set ? set->kernels[p->precision] : NULL;
}

/* NULL unless the only factor of the output is held by the plan, and lies like a spectrum. */
static const void *spectrum_of(const problem *p)
{
    const factor_array *f = p->store.after.factor;

    return p->store.after.count == 1 && f->complex && f->stride[0] == 2 ? f->table : NULL;
}

static problem without_products(const problem *p)
{
    problem bare = *p;

    bare.aliasing = p->load.window[0] ? ALIASING_NONE : p->aliasing;
    bare.load.window[0] = NULL;
    bare.store.after.count = 0;
    return bare;
}

static bool is_short_line_with_tables(const problem *p, const isa *widest)
{
    const bool windowed = p->load.window[0];
    const bool multiplied = p->store.after.count > 0;

    if (p->rank > 1 || problem_items(p) > 1 || p->load.before.count > 0 || !(windowed || multiplied))
        return false;
    if (array_is_split(&p->in) || array_is_split(&p->out) || (windowed && !kernels_for(p, &p->in, widest)))
        return false;
    return !multiplied || (spectrum_of(p) && p->out.form == ELEMENT_INTERLEAVED && kernels_for(p, &p->out, widest));
}

brim_status short_products_suit(const problem *p, const isa *widest, bool *suit)
{
    *suit = is_short_line_with_tables(p, widest);
    if (!*suit)
        return BRIM_OK;

    const problem bare = without_products(p);

    if (tiny_suits(&bare, widest))
        return BRIM_OK;

    cpu_plan draft = {0};
    const brim_status status = cpu_plan_draft(&draft, &bare, widest);

    *suit = draft.nest.is_on_stack;
    cpu_plan_release(&draft);
    return status;
}

static inline void multiply(const line_product *by, const void *from, void *to)
{
    by->kernel(&(product_rows){from, .to = to, .bytes = by->bytes, .rows = 1, .along = by->factors});
}

static void execute(const device_plan *base, const void *in, void *out)
{
    const short_products *plan = (const short_products *)base;
    alignas(CACHE_LINE_BYTES) char windowed[LONGEST_BYTES];

    if (plan->window.kernel)
        multiply(&plan->window, in, windowed);
    plan->line->direct(plan->line, plan->window.kernel ? windowed : in, out);
    if (plan->spectrum.kernel)
        multiply(&plan->spectrum, out, out);
}

/* A weight for each part. */
static line_product make_window(const problem *p, const isa *widest, char *table)
{
    const int parts = array_scalars(&p->in);

    for (int64_t j = 0; j < p->in.length[0] * parts; j++)
        put_real((int)precision_bytes(p->precision), table, j, p->load.window[0][j / parts]);
    return (line_product){kernels_for(p, &p->in, widest)->tile->products[FACTOR_PARTS][FACTOR_NONE], table,
                          line_bytes(&p->in)};
}

static line_product make_spectrum(const problem *p, const isa *widest, char *table)
{
    return (line_product){kernels_for(p, &p->out, widest)->tile->products[FACTOR_COMPLEX][FACTOR_NONE],
                          memcpy(table, spectrum_of(p), (size_t)line_bytes(&p->out)), line_bytes(&p->out)};
}

static brim_status wrap(const problem *p, const isa *widest, device_plan *line, device_plan **plan)
{
    const int64_t window_at = round_up(sizeof(short_products), HOST_ALIGNMENT);
    const int64_t spectrum_at = window_at + (p->load.window[0] ? round_up(line_bytes(&p->in), HOST_ALIGNMENT) : 0);
    short_products *made = host_aligned((size_t)(spectrum_at + (spectrum_of(p) ? line_bytes(&p->out) : 0)), 1);

    if (!made)
        return BRIM_ERROR_MEMORY;
    *made =
        (short_products){{.memory_bytes = allocated_bytes(made) + line->memory_bytes, .direct = execute}, .line = line};
    if (p->load.window[0])
        made->window = make_window(p, widest, (char *)made + window_at);
    if (spectrum_of(p))
        made->spectrum = make_spectrum(p, widest, (char *)made + spectrum_at);
    *plan = &made->base;
    return BRIM_OK;
}

brim_status short_products_create(brim_device *device, const problem *p, const isa *widest, device_plan **plan)
{
    const problem bare = without_products(p);
    device_plan *line = NULL;

    TRY(device->ops->plan_create(device, &bare, &line));

    const brim_status status = wrap(p, widest, line, plan);

    if (status != BRIM_OK)
        device->ops->plan_destroy(device, line);
    return status;
}

device_plan *wrapped_line(const device_plan *plan)
{
    return plan->direct == execute ? ((const short_products *)plan)->line : NULL;
}
