#include "cpu/plan/tiles.h"

#include "core/integers.h"

/* A stride that is a multiple of a power of two reaches only some of a cache's sets. */
static int64_t cache_period(ptrdiff_t stride)
{
    return min64(stride & -stride, CACHE_WAY_BYTES);
}

/* Tiles of long transforms give up first half of a far run, and then their own limit. */
int64_t choose_tile_vectors(const kernel_set *kernels, int64_t elements, bool far)
{
    const costs *k = costs_of(kernels);
    const int64_t far_run = max64(min64(k->far_run_bytes, k->far_tile_bytes / elements),
                                  min64(k->far_run_bytes / 2, k->long_tile_bytes / elements));
    const int64_t near_run = max64(k->near_tile_bytes / elements, CACHE_LINE_BYTES);
    const int64_t run = max64(near_run, far ? far_run : 0) / CACHE_LINE_BYTES * CACHE_LINE_BYTES;

    return run / vector_bytes(kernels);
}

int64_t least_tile_vectors(const kernel_set *kernels, int64_t elements, ptrdiff_t stride)
{
    const costs *k = costs_of(kernels);
    const int64_t period = cache_period(abs64(stride) & -CACHE_LINE_BYTES); /* n/2 + 1 bins crowd as n/2 do */
    const int64_t most_bytes = stride % CACHE_WAY_BYTES == 0 ? k->one_set_tile_bytes : k->crowded_tile_bytes;
    const int64_t run = min64(k->crowded_run_bytes * period / CACHE_WAY_BYTES, most_bytes / elements);

    return elements * period > k->ways * CACHE_WAY_BYTES
               ? run / CACHE_LINE_BYTES * CACHE_LINE_BYTES / vector_bytes(kernels)
               : 0;
}

int64_t room_in_cache(int64_t count, ptrdiff_t stride)
{
    return count * max64(cache_period(stride), min64(abs64(stride), CACHE_LINE_BYTES));
}

/* No shorter factor can spare a long column runs of one cache line, so its tile fills the second level instead. */
int64_t choose_r2r_tile_vectors(const kernel_set *kernels, int64_t elements, int64_t reach)
{
    const costs *k = costs_of(kernels);
    const bool far = reach > k->unhinted_r2r_bytes;
    const int64_t usual = choose_tile_vectors(kernels, elements, far);
    const int64_t run = min64(k->far_run_bytes / 2, k->shared_cache_bytes / 4 / elements);

    return far && usual * vector_bytes(kernels) < LINE_PAIR_BYTES ? max64(usual, run / vector_bytes(kernels)) : usual;
}

double pass_cost(const kernel_set *kernels, int64_t length, const radix_sequence *r, bool far)
{
    const costs *k = costs_of(kernels);
    const int64_t tile_bytes = length * choose_tile_vectors(kernels, length, far) * vector_bytes(kernels);
    const double outgrown = lesser(doublings(FIRST_CACHE_BYTES, tile_bytes), 2);

    return r->cost + k->second_cache * outgrown * r->count +
           (far ? k->far_tile * doublings(k->far_tile_bytes, tile_bytes) : 0);
}

double tile_cost(const kernel_set *kernels, int64_t length, int64_t lanes, bool far)
{
    const costs *k = costs_of(kernels);
    const int64_t vectors = min64(choose_tile_vectors(kernels, length, far), vectors_for(kernels, lanes));

    return k->tile / (double)(length * vectors) +
           (far ? k->far_run * doublings(vectors * vector_bytes(kernels), k->far_run_bytes) : 0);
}

/* It goes between the two tiles of the scratch, or one of them and as many rows. */
double transpose_cost(const kernel_set *kernels, int64_t length, double in_first_cache)
{
    const costs *k = costs_of(kernels);
    const double outgrown = lesser(doublings(FIRST_CACHE_BYTES, 2 * length * CACHE_LINE_BYTES), 2);

    return in_first_cache + k->second_cache * outgrown * 2;
}
