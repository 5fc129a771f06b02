#include "cpu/plan/tiles.h"

#include "core/integers.h"

#define TILE_COST 70.0 /* finding one, for all of its vectors together */

int64_t choose_tile_vectors(const kernel_set *kernels, int64_t elements, bool far)
{
    const costs *k = costs_of(kernels);
    const int64_t far_run = max64(min64(FAR_RUN_BYTES, k->far_tile_bytes / elements),
                                  min64(FAR_RUN_BYTES / 2, SECOND_CACHE_BYTES / 2 / elements));
    const int64_t near_run = max64(k->near_tile_bytes / elements, CACHE_LINE_BYTES);
    const int64_t run = max64(near_run, far ? far_run : 0) / CACHE_LINE_BYTES * CACHE_LINE_BYTES;

    return run / vector_bytes(kernels);
}

/* No shorter factor can spare a long column runs of one cache line, so its tile fills the second level instead. */
int64_t choose_r2r_tile_vectors(const kernel_set *kernels, int64_t elements, int64_t reach)
{
    const bool far = reach > costs_of(kernels)->unhinted_bytes;
    const int64_t usual = choose_tile_vectors(kernels, elements, far);
    const int64_t run = min64(FAR_RUN_BYTES / 2, SHARED_CACHE_BYTES / 4 / elements);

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

    return TILE_COST / (double)(length * vectors) +
           (far ? k->far_run * doublings(vectors * vector_bytes(kernels), FAR_RUN_BYTES) : 0);
}

/* It goes between the two tiles of the scratch, or one of them and as many rows. */
double transpose_cost(const kernel_set *kernels, int64_t length, double in_first_cache)
{
    const double outgrown = lesser(doublings(FIRST_CACHE_BYTES, 2 * length * CACHE_LINE_BYTES), 2);

    return in_first_cache + costs_of(kernels)->second_cache * outgrown * 2;
}
