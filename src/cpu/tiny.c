#include "cpu/tiny.h"

#include "core/factor.h"
#include "core/integers.h"
#include "core/memory.h"
#include "cpu/plan/radices.h"
#include "cpu/plan/steps.h"

#include <float.h>
#include <math.h>

/* Direct sums are taken up to this many vector multiplications, by what passes would do instead. */
enum {
    MOST_BESIDE_WHOLE_LINE = 105, /* one kernel, and real processing */
    MOST_BESIDE_PASSES = 120,
    MOST_BESIDE_ODD_PASSES = 135,
    MOST_BESIDE_REAL_PASSES = 256,
    MOST_BESIDE_ODD_COPIES = 360,
    MOST_BESIDE_PRIMES = 400,     /* passes with a large butterfly fill few lanes */
    MOST_BESIDE_ODD_PRIMES = 640, /* the same between copies */
    MOST_BESIDE_CONVOLUTION = 1500,
    MOST_BESIDE_REAL_CONVOLUTION = 2050,
};

enum { LARGE_PRIME = 17 };

typedef struct tiny_choice {
    direct_kernel *kernel;  /* NULL if passes are faster */
    const kernel_set *sums; /* whose vectors the kernel sums in, or NULL for straight-line code */
} tiny_choice;

bool only_scales(const problem *p)
{
    const double scale = fabs(p->store.scale);

    return problem_kind(p) <= BRIM_R2R && !array_is_split(&p->in) && !array_is_split(&p->out) && !has_load_steps(p) &&
           !has_store_steps(p) && scale > FLT_EPSILON && scale < 1 / FLT_EPSILON;
}

static bool is_packed_line(const problem *p)
{
    return p->rank == 1 && problem_items(p) == 1 && p->in.stride[0] == array_scalars(&p->in) &&
           p->out.stride[0] == array_scalars(&p->out);
}

static int64_t most_products(const problem *p)
{
    const int64_t n = p->axes[0].n;
    const int64_t whole_line_lanes = p->precision == BRIM_DOUBLE ? 2 : 4;
    const int64_t prime = largest_prime_factor(n);
    const bool is_odd_real = problem_kind(p) != BRIM_C2C && n % 2 != 0;

    if (prime > LARGEST_CODELET_PRIME)
        return is_odd_real ? MOST_BESIDE_REAL_CONVOLUTION : MOST_BESIDE_CONVOLUTION;
    if (is_odd_real)
        return prime < LARGE_PRIME ? MOST_BESIDE_ODD_COPIES : MOST_BESIDE_ODD_PRIMES;
    if (prime >= LARGE_PRIME && n % 4 != 0)
        return MOST_BESIDE_PRIMES;
    if (problem_kind(p) == BRIM_C2C)
        return n % whole_line_lanes == 0 ? 0 : n % 2 ? MOST_BESIDE_ODD_PASSES : MOST_BESIDE_PASSES;
    return n / 2 % whole_line_lanes == 0 ? MOST_BESIDE_WHOLE_LINE : MOST_BESIDE_REAL_PASSES;
}

static tiny_choice choose_sums(const problem *p, const isa *set)
{
    const brim_kind kind = problem_kind(p);
    const int64_t n = p->axes[0].n;

    while (set && set->kernels[p->precision]->lanes > summed_outputs(n))
        set = isa_narrower(set);
    if (!set)
        return (tiny_choice){NULL, NULL};

    const kernel_set *kernels = set->kernels[p->precision];
    const int64_t products = n / 2 * vectors_for(kernels, summed_outputs(n)) * (kind == BRIM_C2C ? 2 : 1);
    const bool pays = products <= most_products(p);

    return (tiny_choice){pays ? set->tiny[p->precision]->sums[kind][n % 2] : NULL, kernels};
}

static tiny_choice choose(const problem *p, const isa *set)
{
    const brim_kind kind = problem_kind(p);
    const int64_t n = p->axes[0].n;

    if (kind == BRIM_R2R || n > LONGEST_TINY || !is_packed_line(p) || !only_scales(p))
        return (tiny_choice){NULL, NULL};
    for (const isa *s = set; s && n <= LONGEST_TINY_CODELET; s = isa_narrower(s))
        if (s->tiny[p->precision]->codelets[kind][n])
            return (tiny_choice){s->tiny[p->precision]->codelets[kind][n], NULL};
    return choose_sums(p, set);
}

bool tiny_suits(const problem *p, const isa *widest)
{
    return choose(p, widest).kernel != NULL;
}

static int64_t terms_bytes(const problem *p, const kernel_set *kernels)
{
    const int64_t n = p->axes[0].n;

    return n / 2 * vectors_for(kernels, summed_outputs(n)) * vector_bytes(kernels);
}

/* kernels/tiny_sums.h gives their order. */
static void fill_terms(const problem *p, const kernel_set *kernels, char *terms)
{
    const int64_t n = p->axes[0].n;
    const int64_t outputs = summed_outputs(n);
    const double weight = p->store.scale * (problem_kind(p) == BRIM_C2R ? 2 : 1);
    complex_double roots[LONGEST_TINY];
    int64_t at = 0;

    put_all_roots(roots, n, p->sign);
    for (int64_t j = 1; 2 * j <= n; j++) {
        for (int64_t v = 0; v < vectors_for(kernels, outputs); v++) {
            int64_t power = j * (1 + vector_start(v, outputs, kernels->lanes)) % n;

            for (int lane = 0; lane < kernels->lanes; lane++, power += power + j < n ? j : j - n)
                put_complex(kernels->real_bytes, terms, at++, complex_scaled(roots[power], weight));
        }
    }
}

brim_status tiny_create(const problem *p, const isa *widest, device_plan **plan)
{
    const tiny_choice c = choose(p, widest);
    const int64_t head = round_up(sizeof(tiny_plan), HOST_ALIGNMENT);
    tiny_plan *made = host_aligned((size_t)(head + (c.sums ? terms_bytes(p, c.sums) : 0)), 1);

    if (!made)
        return BRIM_ERROR_MEMORY;
    *made = (tiny_plan){{.memory_bytes = allocated_bytes(made), .direct = c.kernel}, .n = (int)p->axes[0].n};
    made->scale = tiny_scale_of(precision_bytes(p->precision), p->store.scale,
                                p->sign * printed_sign(problem_kind(p)) * p->store.scale);
    if (c.sums) {
        made->terms = (char *)made + head;
        fill_terms(p, c.sums, (char *)made + head);
    }
    *plan = &made->base;
    return BRIM_OK;
}

void tiny_execute(const device_plan *plan, const device_call *call)
{
    plan->direct(plan, call->in[0], call->out[0]);
}

void tiny_describe(const device_plan *plan, text *description)
{
    const tiny_plan *tiny = (const tiny_plan *)plan;

    text_append(description, "%d points in one kernel, %s\n", tiny->n,
                tiny->terms ? "summed directly" : "of straight-line code");
}
