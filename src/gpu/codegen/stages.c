#include "gpu/codegen/stages.h"

#include "core/integers.h"
#include "gpu/codegen/butterflies.h"
#include "gpu/codegen/primes.h"
#include "gpu/codegen/real.h"
#include "gpu/codegen/reorder.h"
#include "gpu/codegen/steps.h"
#include "gpu/plan/tuning.h"

/* A pre- or post-processing item has one pair more than half its points. */
enum { MAX_ITEM_VALUES = MAX_ITEM_POINTS + 2, MAX_GROUP = 16 };

/* Each kind of stage loads an item's values, and then computes and stores them. */
typedef void (*item_action)(const pass_builder *pb, const work_item *item, ir_complex *v);

static const struct {
    item_action load;
    item_action finish;
} stage_kinds[] = {
    [STAGE_BUTTERFLY] = {load_butterfly, finish_butterfly},
    [STAGE_CONVOLUTION] = {load_prime, finish_prime},
    [STAGE_PREPROCESS] = {load_real_pairs, finish_real_pairs},
    [STAGE_POSTPROCESS] = {load_real_pairs, finish_real_pairs},
    [STAGE_REORDER] = {load_reordered, finish_reordered},
};

static tile_point decode(const pass_builder *pb, const gpu_stage *stage, ir_value number)
{
    ir_builder *b = pb->b;
    tile_point point = {0};

    for (int i = 0; i < stage->loop_count; i++) {
        const gpu_item_loop loop = stage->loops[i];
        const ir_value value = ir_rem(b, number, loop.size);

        number = ir_div(b, number, loop.size);
        if (loop.inner != NO_INDEX) {
            point.inner[loop.inner] = value;
        } else if (loop.factor == 0 && pb->pass->cluster > 1 && !stage->remote) {
            point.slot[0] = value;
            point.index[0] = ir_mad(b, pb->rank, loop.size, value);
        } else {
            point.index[loop.factor] = value;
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
        stage_kinds[item->stage->kind].load(pb, item, v);

    const ir_value start = pb->b->count;

    stage_kinds[item->stage->kind].finish(pb, item, v);
    store_after_loading_factors(pb, start);
    if (!always)
        ir_end(pb->b);
}

/* Global loads of several rounds go first, so that they are in flight together. */
static void build_first_stage(const pass_builder *pb, int rounds)
{
    const gpu_stage *stage = &pb->tile->stages[0];
    const int loads =
        stage->points *
        (stage->kind == STAGE_PREPROCESS && pb->s->problem.rank > 1 && pb->pass->r2r_axis == NO_INDEX ? 2 : 1);
    const int group = (int)max64(1, min64(MAX_GROUP, HOISTED_BYTES / value_bytes(pb->s, pb->pass) / loads));
    work_item items[MAX_GROUP];
    ir_complex values[MAX_GROUP][MAX_ITEM_VALUES];

    for (int first = 0; first < rounds; first += group) {
        const int count = (int)min64(group, rounds - first);

        for (int i = 0; i < count; i++) {
            items[i] = item_of_round(pb, 0, first + i);
            stage_kinds[stage->kind].load(pb, &items[i], values[i]);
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
