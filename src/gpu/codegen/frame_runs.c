/* A block walks along a run of one item's frames, a tile at a time. It transforms the tile, adds its frames up into as
 * many rows of one hop, and carries the sums of the rows that are still open to the next tile. Every sample adds its
 * frames in their order, wherever tiles and runs start. A run starts with the frames that overlap its first row. */
#include "gpu/codegen/frame_runs.h"

#include "gpu/codegen/samples.h"
#include "gpu/codegen/stages.h"
#include "gpu/codegen/steps.h"
#include "gpu/codegen/tile.h"
#include "gpu/plan/frame_runs.h"

/* A work item sums one vector of some rows, and of the rows whole tiles after them. So it alone uses their carry. */
typedef struct summing {
    const pass_builder *pb;
    const overlap_add *o;
    sample_rows rows;
    int lanes;
    ir_value frames_left; /* of the tile's lanes, those that hold a frame */
    ir_value carried;     /* false in a run's first tile */
} summing;

/* Of the signal, in one value of the tile. */
static int value_scalars(const pass_builder *pb)
{
    return pb->pass->half_length ? 2 : pb->s->runs.sums.parts;
}

/* One vector of a frame: a complex sample, a real one, or two real ones. */
static ir_complex load_frame(const summing *m, ir_value lane, ir_value j, ir_value guard)
{
    ir_builder *b = m->pb->b;
    const int scalars = value_scalars(m->pb);
    const tile_index index = {.at = {[RUN_DIM_POINTS] = ir_div(b, j, scalars), [RUN_DIM_FRAMES] = lane}};
    const tile_point point = point_at(m->pb, &index, SIDE_OUT);
    ir_complex value = shared_load(m->pb, &point, false, ir_and(b, guard, ir_less(b, lane, m->frames_left)));

    if (m->rows.vector.count < scalars)
        value.re = ir_select(b, ir_is(b, ir_rem(b, j, 2), 0), value.re, value.im);
    return value;
}

/* For each scalar of the vector at `j`: the window times the output's factors. */
static void find_weights(const summing *m, ir_value j, ir_complex *weights)
{
    const pass_builder *pb = m->pb;
    ir_builder *b = pb->b;
    element e = {.at = SIDE_OUT, .guard = ir_below(b, j, m->o->n)};
    ir_value window[2];

    for (int i = 0; i < pb->s->problem.batch_rank; i++)
        e.batch_index[i] = pb->origin[RUN_DIM_ITEMS + i];
    load_weights(&m->rows, j, e.guard, window);
    for (int i = 0; i < m->rows.vector.count; i += m->o->parts) {
        e.axis_index[0] = ir_plus(b, ir_div(b, j, m->o->parts), i);
        weights[i] = apply_factors(pb, &e, (ir_complex){window[i], ir_real(b, pb->real, 0)});
    }
    if (m->o->parts == 2)
        weights[1] = weights[0];
}

/* The access, its address, and whether the row is one that frames of an earlier tile reach. */
static ir_access locate_carry(const summing *m, ir_value row, ir_value column, ir_value *address, ir_value *exists)
{
    ir_builder *b = m->pb->b;
    const ir_access vector = m->rows.vector;

    *address = ir_mad(b, ir_mad(b, row, m->o->hop, column), (int64_t)ir_type_bytes(vector.element),
                      ir_int(b, IR_I32, m->pb->s->runs.carry));
    *exists = ir_below(b, row, overlap_depth(m->o) - 1);
    return (ir_access){IR_SHARED, vector.element, vector.count, IR_CACHE_DEFAULT};
}

/* Adds the frame that starts `back` rows before `row` to sums[0]. If that is before the tile, the frame a whole number
 * of tiles later serves the row as many tiles later, whose sum is at that index. */
static void add_frame(const summing *m, ir_value row, ir_value j, int back, const ir_complex *weights,
                      ir_value (*sums)[2])
{
    ir_builder *b = m->pb->b;
    const ir_value wraps = ir_below(b, row, back % m->lanes);
    const ir_value lane = ir_plus(b, row, -(back % m->lanes));
    const ir_complex x =
        load_frame(m, ir_select(b, wraps, ir_plus(b, lane, m->lanes), lane), j, ir_below(b, j, m->o->n));
    const ir_value parts[2][2] = {{x.re, ir_neg(b, x.im)}, {x.im, x.re}};

    for (int later = 0; later < 2; later++)
        for (int i = 0; i < m->rows.vector.count && i < COUNT_OF(parts); i++) {
            ir_value *sum = &sums[back / m->lanes + later][i];
            const ir_value added = ir_fma(b, parts[i][0], weights[i].re, ir_fma(b, parts[i][1], weights[i].im, *sum));

            *sum = ir_select(b, later ? wraps : ir_not(b, wraps), added, *sum);
        }
}

/* `weights` starts as zeros, and keeps those of each frame for the work item's other rows. */
static void sum_row(const summing *m, ir_value row, ir_value column, ir_complex (*weights)[2])
{
    ir_builder *b = m->pb->b;
    const int depth = (int)overlap_depth(m->o);
    const int tiles = (depth - 1) / m->lanes + 2;
    ir_value sums[MAX_RUN_DEPTH + 1][2] = {0};
    ir_value address;
    ir_value exists;

    for (int t = 0; t < tiles; t++) {
        const ir_access carry = locate_carry(m, ir_plus(b, row, (int64_t)t * m->lanes), column, &address, &exists);

        ir_load(b, carry, address, ir_and(b, exists, m->carried), sums[t]);
    }
    for (int back = depth - 1; back >= 0; back--) {
        const ir_value j = ir_plus(b, column, back * m->o->hop);

        if (weights[back][0].re == IR_NONE)
            find_weights(m, j, weights[back]);
        add_frame(m, row, j, back, weights[back], sums);
    }
    for (int t = 1; t < tiles; t++) {
        const ir_access carry = locate_carry(m, ir_plus(b, row, (t - 1LL) * m->lanes), column, &address, &exists);

        ir_store(b, carry, address, exists, sums[t]);
    }

    const ir_complex scaled = apply_scale(m->pb, (ir_complex){sums[0][0], sums[0][m->rows.vector.count - 1]});

    store_samples(&m->rows, row, column, (ir_value[]){scaled.re, scaled.im});
}

/* Rows of one item share their weights and indices, so it takes as many as leave no thread more to do. */
static int item_rows(const summing *m, int64_t columns)
{
    const int threads = m->pb->tile->threads;
    int best = 1;

    for (int rows = 2; rows <= m->lanes; rows++)
        if (m->lanes % rows == 0 && divide_up(m->lanes / rows * columns, threads) * (rows + 1) <=
                                        divide_up(m->lanes / best * columns, threads) * (best + 1))
            best = rows;
    return best;
}

static void sum_tile(const summing *m)
{
    ir_builder *b = m->pb->b;
    const int64_t columns = m->o->hop / m->rows.vector.count;
    const int rows = item_rows(m, columns);
    const int64_t items = m->lanes / rows * columns;

    for (int64_t first = 0; first < items; first += m->pb->tile->threads) {
        const ir_value number = ir_plus(b, m->pb->thread, first);
        const ir_value item = ir_min(b, number, ir_int(b, IR_I32, items - 1));
        const ir_value column = ir_times(b, ir_rem(b, item, columns), m->rows.vector.count);
        ir_complex weights[MAX_RUN_DEPTH][2] = {0};

        ir_if(b, ir_below(b, number, items));
        for (int row = 0; row < rows; row++)
            sum_row(m, ir_mad(b, ir_div(b, item, columns), rows, ir_int(b, IR_I32, row)), column, weights);
        ir_end(b);
    }
}

/* Sets the origin along the batch, and gives the block's run and the address of its signal. */
static ir_value decode_block(pass_builder *pb, ir_value *out)
{
    ir_builder *b = pb->b;
    const bool single = problem_items(&pb->s->problem) == 1;
    ir_value item = single ? ir_int(b, IR_I32, 0) : ir_div(b, ir_block(b), pb->s->runs.count);

    *out = ir_parameter(b, IR_I64, PARAMETER_OUT);
    for (int d = pb->pass->dim_count - 1; d >= RUN_DIM_ITEMS; d--) {
        const gpu_dim *dim = &pb->pass->dims[d];

        pb->origin[d] = d == RUN_DIM_ITEMS ? item : ir_rem(b, item, dim->count);
        item = ir_div(b, item, dim->count);
        *out = ir_mad(b, pb->origin[d], dim->stride[SIDE_OUT] * (int64_t)ir_type_bytes(pb->real), *out);
    }
    return single ? ir_block(b) : ir_rem(b, ir_block(b), pb->s->runs.count);
}

void build_frame_run(pass_builder pass)
{
    pass_builder *pb = &pass;
    ir_builder *b = pb->b;
    const overlap_add *o = &pb->s->runs.sums;
    const int lanes = pb->pass->dims[RUN_DIM_FRAMES].extent;
    const ir_value frames = ir_parameter(b, IR_I64, PARAMETER_FRAMES);
    const ir_value run_rows = ir_parameter(b, IR_I64, PARAMETER_RUN_ROWS);
    summing m = {pb, o, .lanes = lanes,
                 .rows = {b,
                          o,
                          {IR_GLOBAL, pb->real, (int)gcd64(value_scalars(pb), o->hop), IR_CACHE_DEFAULT},
                          .table = ir_plus(b, ir_parameter(b, IR_I64, PARAMETER_TABLES), pb->s->runs.table),
                          .frames = frames,
                          .count = lanes}};
    const ir_value first_row = ir_plus(b, ir_mul(b, decode_block(pb, &m.rows.out), run_rows), o->start / o->hop);
    const ir_value first_frame = ir_max(b, ir_plus(b, first_row, 1 - overlap_depth(o)), ir_int(b, IR_I64, 0));
    const ir_value next = ir_variable(b, first_frame);

    m.rows.first = ir_max(b, ir_times(b, first_row, o->hop), ir_int(b, IR_I64, o->start));
    m.rows.end =
        ir_min(b, ir_times(b, ir_add(b, first_row, run_rows), o->hop), ir_parameter(b, IR_I64, PARAMETER_SIGNAL_END));
    ir_synchronize(b, IR_AWAIT_PREVIOUS_KERNEL);
    ir_loop(b);
    m.rows.row = ir_read(b, next);
    ir_while(b, ir_less(b, ir_times(b, m.rows.row, o->hop), m.rows.end));
    m.frames_left = clamped_index(b, ir_sub(b, frames, m.rows.row), 0, lanes);
    m.carried = ir_less(b, first_frame, m.rows.row);
    pb->origin[RUN_DIM_FRAMES] = ir_min(b, m.rows.row, ir_plus(b, frames, -1));
    if (lanes > 1)
        pb->last_lane[RUN_DIM_FRAMES] = ir_max(b, ir_plus(b, m.frames_left, -1), ir_int(b, IR_I32, 0));
    build_stages(pb);
    ir_synchronize(b, IR_BARRIER);
    sum_tile(&m);
    ir_synchronize(b, IR_BARRIER);
    ir_assign(b, next, ir_plus(b, m.rows.row, lanes));
    ir_end(b);
}
