#include "cpu/run/kernel_list.h"

#include "cpu/kernels/tiny.h"
#include "cpu/plan/multipliers.h"
#include "cpu/plan/register_steps.h"
#include "cpu/plan/tile_twiddles.h"
#include "cpu/run/hints.h"
#include "cpu/run/r2r_list.h"
#include "cpu/run/tile.h"

static tile_kernel *gathering_kernel(const list_writer *w)
{
    const symmetry of_rows = w->pass->endpoint[FROM].of_rows;

    if (of_rows == SYMMETRY_NONE)
        return w->kernels->gather;
    return of_rows == SYMMETRY_REAL ? w->kernels->gather_odd_reals : w->kernels->gather_hartley;
}

static void bring_to_scratch(list_writer *w)
{
    const bool from_rows = w->pass->endpoint[FROM].layout == LAYOUT_ROWS;

    if (!w->in_scratch)
        add_op(w, from_rows ? gathering_kernel(w) : w->kernels->copy, spare_tile(w), w->pass->loaded);
    w->in_scratch = true;
}

/* From a store of real processing. Mirrored rows are too short to prefetch themselves, and take a later row. */
static ptrdiff_t distance_to_prefetch(const pass *p)
{
    enum { AHEAD_BYTES = 384 };

    return p->kind == PASS_MIRROR ? divide_up(AHEAD_BYTES, p->period / 2 * p->unit) * p->elements.stride[TO]
                                  : AHEAD_BYTES;
}

static void add_real_processing(list_writer *w, tile_kernel *kernel, place to, int64_t half)
{
    tile_op *op = add_op(w, kernel, to, 1);

    op->half = half;
    op->next_out = w->pass->endpoint[TO].cold ? distance_to_prefetch(w->pass) : 0;
    op->from_real = w->pass->real_processing == REAL_POSTPROCESS;
    op->weight = op->from_real ? w->pass->scale / 2 : w->pass->scale;
}

static void weave(list_writer *w, side s, place to)
{
    tile_op *op = add_op(w, s == FROM ? load_woven : store_woven, to, w->pass->elements.count);

    op->pass = w->pass;
    w->in_scratch = s == FROM;
}

static void load(list_writer *w)
{
    const pass *p = w->pass;
    const endpoint *at = &p->endpoint[FROM];

    reach_source(w);
    w->in_scratch = at->staged && at->layout == LAYOUT_RUNS && w->list->lanes % p->vector_lanes == 0;
    if (at->woven)
        weave(w, FROM, spare_tile(w));
    if (p->endpoint[FROM].layout == LAYOUT_ROWS || p->real_processing == REAL_PREPROCESS || p->radices.count == 0 ||
        p->radices.copies_in)
        bring_to_scratch(w);
    if (p->real_processing == REAL_PREPROCESS)
        add_real_processing(w, w->kernels->process_real_tile, w->now, p->elements.count);
}

/* Whether the last stage can write the destination, or its staging. A lone one must not overwrite numbers that an
 * overlapping vector has yet to read. */
static bool stores_from_butterflies(const list_writer *w)
{
    const pass *p = w->pass;
    const bool overlaps = p->in_place && w->list->lanes % p->kernels->lanes != 0;

    if ((p->period && !twiddles_in_butterflies(p)) || p->real_processing == REAL_POSTPROCESS ||
        p->endpoint[TO].layout == LAYOUT_ROWS || p->radices.copies_out || p->endpoint[TO].woven)
        return false;
    return p->stored == p->elements.count && (p->radices.count > 1 || !overlaps);
}

static void do_register_steps(const pass *p, tile_op *first, tile_op *last)
{
    if (p->endpoint[FROM].step != STEP_NONE) {
        first->run = loading_kernel(p->radices.stage[0].codelet, p->endpoint[FROM].step, p->whole_line);
        first->window = p->window;
        first->window_step = p->window_step;
    }
    last->squares = p->endpoint[TO].step == STEP_POWER;
    if (last->squares && !p->whole_line)
        last->run = squaring_kernel(&p->radices);
}

static void transform(list_writer *w)
{
    const int count = w->pass->radices.count;
    const place from = w->now;
    tile_op *last = &w->list->ops[w->list->count + count - 1];
    const area between = count == 1 ? from.area : take_spare(w);

    w->in_scratch = !stores_from_butterflies(w) && !transposes_in_butterflies(w->pass);
    w->now = w->in_scratch ? spare_tile(w) : endpoint_place(w, TO);
    stage_ops(w->pass->stages, from, between, w->now, w->run_bytes, &w->list->ops[w->list->count]);

    if (transposes_in_butterflies(w->pass)) {
        tile_op *op = &w->list->ops[w->list->count];

        op->run = op->stage->variants[w->pass->whole_line         ? WHOLE_LINE
                                      : has_spread_table(w->pass) ? TRANSPOSING_SPREAD
                                                                  : TRANSPOSING];
        op->table = w->table;
        op->spares_shuffles = stores_in_halves(w->pass);
        op->twiddled = has_tile_twiddles(w->pass);
        op->in_overlap = round_up(w->list->lanes, w->pass->kernels->lanes) - w->list->lanes;
        op->ragged_bytes = op->in_overlap ? vector_bytes(w->pass->kernels) : 0;
    }
    if (twiddles_in_butterflies(w->pass))
        multiply_outputs(last, (span){.pitch = vector_bytes(w->pass->kernels)}, 0);
    if (w->pass->first_negative_lane) {
        split_runs(last, w->pass->first_negative_lane, w->pass->unit);
        rotate_outputs(last);
    }
    last->stores_cold = w->pass->endpoint[TO].cold && !w->in_scratch;
    if (w->pass->multiplier_bytes)
        read_multipliers(w->pass, last);
    do_register_steps(w->pass, &w->list->ops[w->list->count], last);
    w->list->count += count;
}

static void store(list_writer *w)
{
    const pass *p = w->pass;
    const bool twiddled = has_tile_twiddles(p) && !twiddles_in_butterflies(p);

    if (p->real_processing == REAL_POSTPROCESS)
        add_real_processing(w, w->kernels->process_real_tile, w->now, p->elements.count);
    if (p->transposed && w->in_scratch) {
        add_op(w, w->kernels->transpose, endpoint_place(w, TO), p->stored)->twiddled = twiddled;
    } else if (p->endpoint[TO].woven) {
        if (twiddled)
            add_op(w, w->kernels->copy, w->now, p->stored)->twiddled = true;
        weave(w, TO, endpoint_place(w, TO));
    } else if (p->endpoint[TO].layout == LAYOUT_ROWS && !p->transposed) {
        if (twiddled)
            add_op(w, w->kernels->copy, w->now, p->stored)->twiddled = true;
        add_op(w, p->endpoint[TO].of_rows ? w->kernels->scatter_hartley : w->kernels->scatter, endpoint_place(w, TO),
               p->stored);
    } else if (w->in_scratch) {
        tile_op *op = add_op(w, w->kernels->copy, endpoint_place(w, TO), p->stored);

        op->twiddled = twiddled;
        if (p->first_negative_lane)
            split_runs(op, p->first_negative_lane, p->unit);
    }
    reach_destination(w);
}

static void list_short_rows(list_writer *w)
{
    const pass *p = w->pass;
    const ptrdiff_t ahead = costs_of(p->kernels)->rows_ahead_bytes;

    reach_source(w);

    tile_op *op = add_op(w, p->row_kernel, endpoint_place(w, TO), 1);

    op->in_stride = op->in.pitch;
    op->out_stride = op->out.pitch;
    op->scale = scale_of_lines((size_t)p->kernels->real_bytes, p->row_kind, p->sign, p->scale);
    op->hint.soon = ahead <= costs_of(p->kernels)->soon_line_bytes;
    op->next_in = p->endpoint[FROM].far ? ahead : 0;
    op->next_out = p->endpoint[TO].far ? ahead : 0;
    op->has_adjacent_rows =
        !op->next_in && !op->next_out && op->lanes >= p->vector_lanes &&
        are_adjacent_rows(p->row_kind, p->elements.count, p->kernels->real_bytes, op->in_stride, op->out_stride);
    reach_destination(w);
}

void list_kernels(const pass *p, tile_kind kind, int64_t lanes, kernel_list *result)
{
    const place end = {.area = AREA_TO};
    const bool staged = is_staged_anywhere(p);
    const bool squares = p->endpoint[TO].step == STEP_POWER;
    list_writer w = {.pass = p,
                     .kernels = p->kernels->tile,
                     .table = p->table[kind],
                     .kind = kind,
                     .list = result,
                     .unit = p->unit,
                     .run_bytes = divide_up(lanes, p->vector_lanes) * vector_bytes(p->kernels),
                     .spare = AREA_FIRST,
                     .now = {.area = AREA_FROM}};

    result->lanes = lanes;
    result->count = 0;
    if (p->kind == PASS_BUTTERFLIES) {
        if (has_tile_twiddles(p))
            add_op(&w, find_twiddles, w.now, tile_twiddle_count(p))->to = AREA_TWIDDLES;
        if (has_tile_multipliers(p))
            add_op(&w, find_multipliers, w.now, 1);
        load(&w);
        if (p->radices.count > 0)
            transform(&w);
        store(&w);
    } else if (p->kind == PASS_ROWS) {
        list_short_rows(&w);
    } else if (p->kind == PASS_R2R) {
        list_r2r_kernels(&w);
    } else if (p->kind == PASS_PACK || p->kind == PASS_UNPACK) {
        add_op(&w, convert_line_tile, end, 1);
    } else if (p->kind == PASS_REAL) {
        if (lanes < p->lanes.count)
            add_op(&w, compute_real_twiddle, w.now, 1)->to = AREA_TWIDDLES;
        add_real_processing(&w,
                            staged    ? multiply_real_line
                            : squares ? w.kernels->process_real_powers
                                      : w.kernels->process_real_line,
                            end, p->period / 2);
    } else if (p->kind == PASS_MIRROR) {
        add_real_processing(&w, w.kernels->process_real_items, end, p->period / 2);
    } else if (p->kind == PASS_CHANNELS) {
        add_op(&w, transpose_channels, end, 1)->pass = p;
    } else if (p->kind == PASS_COPY && p->row_kernel) {
        add_op(&w, p->row_kernel, end, 1)->half = p->endpoint[FROM].paired_period / 2;
    } else if (p->kind == PASS_COPY) {
        add_op(&w, p->endpoint[FROM].staged ? load_tile : store_tile, end, 1);
    } else {
        add_op(&w, multiply_line, end, 1);
    }
    if (kind != EDGE_TILE)
        add_hints(&w);

    const bool packs_directly = (p->kind == PASS_PACK || p->kind == PASS_UNPACK) && !staged;

    result->takes_lines = result->count == 1 && result->ops[0].hint.runs <= 1 &&
                          (result->ops[0].stage || p->kind == PASS_REAL || p->kind == PASS_COPY ||
                           p->kind == PASS_ROWS || p->kind == PASS_MIRROR || packs_directly);
}
