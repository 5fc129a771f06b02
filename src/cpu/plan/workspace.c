#include "cpu/plan/workspace.h"

#include "cpu/plan/job.h"
#include "cpu/plan/tile_twiddles.h"

/* Places in a page, from the first tile's. The arrays' is half a page, and stores slow loads from 512 bytes away. */
enum {
    SPACING = 11 * CACHE_LINE_BYTES,
    SECOND_TILE_PLACE = SPACING,
    TWIDDLES_PLACE = 2 * SPACING,
    CHANNELS_PLACE = 2 * SPACING,
    PRIMES_PLACE = PAGE_BYTES - 2 * SPACING,
    ITEM_PLACE = PAGE_BYTES - 2 * SPACING,
    LINE_PLACE = PAGE_BYTES - SPACING,
};

/* Adds a part at `*end`, or as soon after it as it is at that place in a page. Returns its offset. */
static size_t add_part(size_t *end, size_t bytes, size_t in_page)
{
    const size_t offset = *end + (bytes ? (in_page - *end) % PAGE_BYTES : 0);

    *end = offset + bytes;
    return offset;
}

/* How many runs of a tile's lanes the pass keeps in one area of scratch. */
static int64_t scratch_runs(const pass *p)
{
    int64_t runs = max64(p->loaded, p->stored);

    if (p->kind == PASS_ROWS)
        return is_staged_anywhere(p) ? runs * p->vector_lanes / p->kernels->lanes : 0;
    if (p->kind == PASS_PACK || p->kind == PASS_UNPACK)
        return is_staged_anywhere(p) ? GROUP_REALS : 0;
    for (const r2r_axis *a = p->r2r; a < p->r2r + p->r2r_count; a++)
        runs = max64(runs, p->loaded / a->axis.n * 2 * r2r_complex_length(&a->axis));
    return (p->kind == PASS_BUTTERFLIES && !is_direct(p)) || p->kind == PASS_R2R ? runs : 0;
}

scratch_layout lay_out_scratch(const schedule *s)
{
    size_t tile = 0;
    size_t twiddles = 0;
    size_t primes = 0;

    for (const pass *p = s->passes; p < s->passes + s->pass_count; p++) {
        twiddles = max_size(twiddles, (size_t)tile_twiddles_scratch(p));
        tile = max_size(tile, (size_t)(p->peels * p->elements.count * vector_bytes(p->kernels)));
        tile = max_size(tile, (size_t)(scratch_runs(p) * tile_capacity(p) * vector_bytes(p->kernels)));
        primes = max_size(primes, (size_t)(prime_scratch(&p->radices) * vector_bytes(p->kernels)));
        for (const r2r_axis *a = p->r2r; a < p->r2r + p->r2r_count; a++)
            primes = max_size(primes, (size_t)(prime_scratch(&a->radices) * vector_bytes(p->kernels)));
    }

    scratch_layout parts = {.bytes = tile};

    parts.second_tile = add_part(&parts.bytes, tile, SECOND_TILE_PLACE);
    parts.twiddles = add_part(&parts.bytes, twiddles, TWIDDLES_PLACE);
    parts.primes = add_part(&parts.bytes, primes, PRIMES_PLACE);
    return parts;
}

size_t lay_out_buffers(const scratch_layout *scratch, int threads, const size_t bytes[BUFFER_COUNT],
                       size_t offset[BUFFER_COUNT])
{
    size_t end = (size_t)(threads - 1) * whole_pages(scratch->bytes) + scratch->bytes;

    offset[BUFFER_LINE] = add_part(&end, bytes[BUFFER_LINE], LINE_PLACE);
    offset[BUFFER_CHANNELS] = add_part(&end, bytes[BUFFER_CHANNELS], CHANNELS_PLACE);
    offset[BUFFER_SECOND_ITEM] = add_part(&end, bytes[BUFFER_SECOND_ITEM], CHANNELS_PLACE);
    offset[BUFFER_BINS] = add_part(&end, bytes[BUFFER_BINS], SECOND_TILE_PLACE);
    offset[BUFFER_ITEM] = add_part(&end, bytes[BUFFER_ITEM], ITEM_PLACE);
    return end;
}
