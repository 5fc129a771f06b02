/* Dealing a stage's work items out to threads, and the barriers between stages. */
#include "core/integers.h"
#include "gpu/fft/builder.h"
#include "gpu/fft/tile.h"
#include "gpu/fft/tuning.h"

/* A real stage's item has one pair more than half its points. */
enum { MAX_ITEM_VALUES = MAX_BUTTERFLY + 2, MAX_GROUP = 16 };

typedef void (*item_step)(const pass_builder *pb, const work_item *item, ir_complex *v);

static const struct {
    item_step load;
    item_step finish;
} item_steps[] = {
    [STAGE_BUTTERFLY] = {load_butterfly, finish_butterfly},
    [STAGE_CONVOLUTION] = {load_convolution, finish_convolution},
    [STAGE_PACK] = {load_real_pairs, finish_real_pairs},
    [STAGE_UNPACK] = {load_real_pairs, finish_real_pairs},
};

tile_index index_of(const pass_builder *pb, const work_item *item, const tile_point *point, side at)
{
    ir_builder *b = pb->b;
    tile_index index = {0};

    for (int d = 0; d < pb->pass->dim_count; d++)
        index.at[d] = ir_int(b, IR_I32, 0);
    for (int d = pb->tile->digit_count - 1; d >= 0; d--) {
        const gpu_digit *digit = &pb->tile->digits[d];
        const ir_value last = pb->last_lane[digit->dim];

        index.at[digit->dim] = ir_mad(b, point->digit[d], digit->weight[at], index.at[digit->dim]);
        /* With no barrier before the stores, the last lane may already be overwritten, so it cannot be copied. */
        if (last != IR_NONE && item->to_global)
            index.guard = ir_and(b, index.guard, ir_not(b, ir_less(b, last, point->digit[d])));
        else if (last != IR_NONE)
            index.at[digit->dim] = ir_min(b, point->digit[d], last);
    }
    return index;
}

ir_complex item_load(const pass_builder *pb, const work_item *item, const tile_point *point, ir_value guard)
{
    if (!item->from_global)
        return shared_load(pb, point, item->stage->remote, guard);

    tile_index index = index_of(pb, item, point, SIDE_IN);

    index.guard = ir_and(pb->b, ir_and(pb->b, index.guard, item->to_global ? item->exists : IR_NONE), guard);
    return load_as_complex(pb, &index);
}

void item_store(const pass_builder *pb, const work_item *item, const tile_point *point, ir_value guard,
                int64_t twiddle_offset, ir_complex value)
{
    if (!item->to_global) {
        shared_store(pb, point, item->stage->remote, guard, value);
        return;
    }

    tile_index index = index_of(pb, item, point, SIDE_OUT);

    index.guard = ir_and(pb->b, index.guard, guard);
    index.twiddle_offset = twiddle_offset;
    store_as_complex(pb, &index, value);
}

static tile_point decode(const pass_builder *pb, const gpu_stage *stage, ir_value number)
{
    ir_builder *b = pb->b;
    tile_point point = {0};

    for (int i = 0; i < stage->counter_count; i++) {
        const gpu_counter counter = stage->counters[i];
        const ir_value value = ir_rem(b, number, counter.size);

        number = ir_div(b, number, counter.size);
        if (counter.inner != NO_INDEX) {
            point.inner[counter.inner] = value;
        } else if (counter.digit == 0 && pb->pass->cluster > 1 && !stage->remote) {
            point.slot[0] = value;
            point.digit[0] = ir_mad(b, pb->rank, counter.size, value);
        } else {
            point.digit[counter.digit] = value;
        }
    }
    return point;
}

/* A thread without an item gets a copy of the last one, so that its loads need no branch. */
static work_item item_of_round(const pass_builder *pb, int stage_index, int round)
{
    ir_builder *b = pb->b;
    const gpu_stage *stage = &pb->tile->stages[stage_index];
    const int share = block_items(pb->pass, stage);
    work_item item = {
        .stage = stage, .from_global = stage_index == 0, .to_global = stage_index == pb->tile->stage_count - 1};
    ir_value number = ir_plus(b, pb->thread, (int64_t)round * pb->tile->threads);

    item.exists = ir_below(b, number, share);
    if (stage->remote) {
        number = ir_mad(b, pb->rank, share, number);
        item.exists = ir_and(b, item.exists, ir_below(b, number, stage->items));
    }
    item.point = decode(pb, stage, ir_min(b, number, ir_int(b, IR_I32, stage->items - 1)));
    return item;
}

static void finish_item(const pass_builder *pb, const work_item *item, bool loaded, ir_complex *v)
{
    const bool always = ir_at(pb->b, item->exists)->op == IR_CONSTANT && ir_at(pb->b, item->exists)->integer;

    if (!always)
        ir_if(pb->b, item->exists);
    if (!loaded)
        item_steps[item->stage->kind].load(pb, item, v);
    item_steps[item->stage->kind].finish(pb, item, v);
    if (!always)
        ir_end(pb->b);
}

/* Global loads of several rounds go first, so that they are in flight together. */
static void build_first_stage(const pass_builder *pb, int rounds)
{
    const gpu_stage *stage = &pb->tile->stages[0];
    const int loads = stage->points * (stage->kind == STAGE_PACK && pb->s->problem.rank > 1 ? 2 : 1);
    const int group = (int)max64(1, min64(MAX_GROUP, HOISTED_BYTES / element_bytes(pb->s) / loads));
    work_item items[MAX_GROUP];
    ir_complex values[MAX_GROUP][MAX_ITEM_VALUES];

    for (int first = 0; first < rounds; first += group) {
        const int count = (int)min64(group, rounds - first);

        for (int i = 0; i < count; i++) {
            items[i] = item_of_round(pb, 0, first + i);
            item_steps[stage->kind].load(pb, &items[i], values[i]);
        }
        if (first == 0 && stage->remote) /* the peers' shared memory must exist before it is written */
            ir_synchronize(pb->b, IR_CLUSTER_WAIT);
        for (int i = 0; i < count; i++)
            finish_item(pb, &items[i], true, values[i]);
    }
}

static void cluster_barrier(const pass_builder *pb)
{
    ir_synchronize(pb->b, IR_CLUSTER_ARRIVE);
    ir_synchronize(pb->b, IR_CLUSTER_WAIT);
}

void build_stages(const pass_builder *pb)
{
    const gpu_tile *tile = pb->tile;

    if (pb->pass->cluster > 1)
        ir_synchronize(pb->b, IR_CLUSTER_ARRIVE);
    build_first_stage(pb, (int)divide_up(block_items(pb->pass, &tile->stages[0]), tile->threads));
    for (int i = 1; i < tile->stage_count; i++) {
        if (tile->stages[i - 1].remote || tile->stages[i].remote)
            cluster_barrier(pb);
        else
            ir_synchronize(pb->b, IR_BARRIER);
        for (int round = 0; round * tile->threads < block_items(pb->pass, &tile->stages[i]); round++) {
            const work_item item = item_of_round(pb, i, round);
            ir_complex values[MAX_ITEM_VALUES];

            finish_item(pb, &item, false, values);
        }
    }
    if (tile->stages[tile->stage_count - 1].remote) /* peers may still be reading this block's memory */
        cluster_barrier(pb);
}
