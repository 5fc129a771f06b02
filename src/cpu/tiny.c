#include "cpu/tiny.h"

#include "core/factor.h"
#include "core/integers.h"
#include "core/memory.h"
#include "cpu/kernels/tiny.h"
#include "cpu/plan/radices.h"
#include "cpu/plan/steps.h"

#include <float.h>
#include <math.h>

/* Direct sums are taken up to this many vector multiplications. Passes are quick for even or complex lengths of small
 * primes, and otherwise spend most of their time on converting or on Bluestein's method. */
enum { MOST_PRODUCTS_IF_SMOOTH = 120, MOST_PRODUCTS = 1200 };

typedef struct tiny_choice {
    direct_kernel *kernel;  /* NULL if passes are faster */
    const kernel_set *sums; /* whose vectors the kernel sums in, or NULL for straight-line code */
} tiny_choice;

static bool is_plain_line(const problem *p)
{
    const double scale = fabs(p->store.scale);
    const bool packed = p->in.stride[0] == array_scalars(&p->in) && p->out.stride[0] == array_scalars(&p->out);

    return p->rank == 1 && problem_items(p) == 1 && problem_kind(p) < BRIM_R2R && p->axes[0].n <= LONGEST_TINY &&
           packed && !array_is_split(&p->in) && !array_is_split(&p->out) && !has_load_steps(p) && !has_store_steps(p) &&
           scale > FLT_EPSILON && scale < 1 / FLT_EPSILON; /* so that no term leaves the precision's range */
}

static tiny_choice choose(const problem *p, const isa *set)
{
    const brim_kind kind = problem_kind(p);
    const int64_t n = p->axes[0].n;

    if (!is_plain_line(p))
        return (tiny_choice){NULL, NULL};
    if (n <= LONGEST_TINY_CODELET && set->tiny[p->precision]->codelets[kind][n])
        return (tiny_choice){set->tiny[p->precision]->codelets[kind][n], NULL};
    while (set && set->kernels[p->precision]->lanes > n / 2)
        set = isa_narrower(set);
    if (!set)
        return (tiny_choice){NULL, NULL};

    const kernel_set *kernels = set->kernels[p->precision];
    const bool smooth = largest_prime_factor(n) <= LARGEST_CODELET_PRIME && (kind == BRIM_C2C || n % 2 == 0);
    const int64_t products = n / 2 * vectors_for(kernels, n / 2) * (kind == BRIM_C2C ? 2 : 1);
    const bool pays = products <= (smooth ? MOST_PRODUCTS_IF_SMOOTH : MOST_PRODUCTS);

    return (tiny_choice){pays ? set->tiny[p->precision]->sums[kind] : NULL, kernels};
}

bool tiny_suits(const problem *p, const isa *widest)
{
    return choose(p, widest).kernel != NULL;
}

/* kernels/tiny_sums.h gives their order. */
static void fill_terms(const problem *p, const kernel_set *kernels, char *terms)
{
    const int64_t n = p->axes[0].n;
    const int64_t vectors = vectors_for(kernels, n / 2);
    complex_double roots[LONGEST_TINY];
    int64_t at = 0;

    for (int64_t k = 0; k < n; k++)
        roots[k] = root_of_unity(p->sign * k, n);
    for (int64_t block = 0; block < vectors; block += TINY_BLOCK) {
        for (int64_t j = 1; 2 * j <= n; j++) {
            const double weight = p->store.scale * (problem_kind(p) == BRIM_C2R && 2 * j != n ? 2 : 1);

            for (int64_t v = block; v < min64(block + TINY_BLOCK, vectors); v++) {
                int64_t power = j * (1 + vector_start(v, n / 2, kernels->lanes)) % n;

                for (int lane = 0; lane < kernels->lanes; lane++, power += power + j < n ? j : j - n) {
                    put_real(kernels->real_bytes, terms, at++, weight * roots[power].re);
                    put_real(kernels->real_bytes, terms, at++, weight * roots[power].im);
                }
            }
        }
    }
}

brim_status tiny_create(const problem *p, const isa *widest, device_plan **plan)
{
    const tiny_choice c = choose(p, widest);
    const int64_t half = p->axes[0].n / 2;
    const int64_t head = round_up(sizeof(tiny_plan), HOST_ALIGNMENT);
    tiny_plan *made =
        host_aligned((size_t)(head + (c.sums ? half * vectors_for(c.sums, half) * vector_bytes(c.sums) : 0)), 1);

    if (!made)
        return BRIM_ERROR_MEMORY;
    *made = (tiny_plan){{.memory_bytes = allocated_bytes(made), .direct = c.kernel}, .n = (int)p->axes[0].n};
    put_real((int)precision_bytes(p->precision), (char *)&made->scale, 0, p->store.scale);
    put_real((int)precision_bytes(p->precision), (char *)&made->scale, 1, p->sign * p->store.scale);
    if (c.sums) {
        made->terms = (char *)made + head;
        fill_terms(p, c.sums, (char *)made + head);
    }
    *plan = &made->base;
    return BRIM_OK;
}

void tiny_describe(const device_plan *plan, text *description)
{
    const tiny_plan *tiny = (const tiny_plan *)plan;

    text_append(description, "%d points in one kernel, %s\n", tiny->n,
                tiny->terms ? "summed directly" : "of straight-line code");
}
