#include "gpu/codegen/stages.h"

#include "core/integers.h"
#include "gpu/codegen/butterflies.h"
#include "gpu/codegen/hermitian.h"
#include "gpu/codegen/padding.h"
#include "gpu/codegen/primes.h"
#include "gpu/codegen/real.h"
#include "gpu/codegen/reorder.h"
#include "gpu/codegen/steps.h"
#include "gpu/codegen/teams.h"
#include "gpu/plan/registers.h"
#include "gpu/plan/tuning.h"

#include <string.h>

/* A pre- or post-processing item has one pair more than half its points. */
enum { MAX_ITEM_VALUES = MAX_ITEM_POINTS + 2, MAX_GROUP = 32 };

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
    [STAGE_REAL_COPY] = {load_real_copy, finish_real_copy},
    [STAGE_REAL_BUTTERFLY] = {load_real_butterfly, finish_real_butterfly},
    [STAGE_UNFOLD] = {load_unfolded, finish_unfolded},
};

/* `number` counts the items of the fixed loops, and `turn` those of the others. */
static tile_point decode(const pass_builder *pb, const gpu_stage *stage, ir_value number, ir_value turn)
{
    ir_builder *b = pb->b;
    tile_point point = {0};

    for (int i = 0; i < stage->loop_count; i++) {
        const gpu_item_loop loop = stage->loops[i];
        ir_value *rest = i < stage->fixed_loops ? &number : &turn;
        const ir_value value = ir_rem(b, *rest, loop.size);

        *rest = ir_div(b, *rest, loop.size);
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
work_item item_of_round(const pass_builder *pb, int stage_index, ir_value round)
{
    ir_builder *b = pb->b;
    const gpu_stage *stage = &pb->tile->stages[stage_index];
    const int share = block_items(pb->pass, stage);
    work_item item = {.stage = stage,
                      .from_global = stage_index == 0,
                      .to_global = stage_index == pb->tile->stage_count - 1 && !pb->pass->keeps_results};
    const ir_value thread = ir_min(b, pb->thread, ir_int(b, IR_I32, stage->round_items - 1));
    const int fixed = items_in_loops(stage, stage->fixed_loops);
    ir_value turn = ir_mad(b, round, stage->round_items / fixed, ir_div(b, thread, fixed));

    item.exists = ir_below(b, turn, share / fixed);
    if (stage->remote) {
        turn = ir_mad(b, pb->rank, share, turn);
        item.exists = ir_and(b, item.exists, ir_below(b, turn, stage->items));
    }
    item.point =
        decode(pb, stage, ir_rem(b, thread, fixed), ir_min(b, turn, ir_int(b, IR_I32, stage->items / fixed - 1)));
    return item;
}

static void finish_item(const pass_builder *pb, const work_item *item, bool loaded, ir_complex *v)
{
    const bool always = ir_at(pb->b, item->exists)->op == IR_CONSTANT && ir_at(pb->b, item->exists)->integer;

    if (!always)
        ir_if_of_kind(pb->b, IR_IF_NEEDED, item->exists);
    if (!loaded)
        stage_kinds[item->stage->kind].load(pb, item, v);

    const ir_value start = pb->b->count;

    stage_kinds[item->stage->kind].finish(pb, item, v);
    store_after_loading_factors(pb, start);
    if (!always)
        ir_end(pb->b);
}

/* The first stage's global loads of several rounds go first, so that they are in flight together. Those of a lone
 * round stay with its twiddles' loads, which the assembler's level 1 would start only when they had arrived. */
static void build_rounds(const pass_builder *pb, int stage_index, ir_value first, int count)
{
    const gpu_stage *stage = &pb->tile->stages[stage_index];
    const bool hoists = stage_index == 0 && (count > 1 || stage->remote || pairs_values(stage) || !pb->tile->quick);
    work_item items[MAX_GROUP];
    ir_complex values[MAX_GROUP][MAX_ITEM_VALUES];

    for (int i = 0; i < count && hoists; i++) {
        items[i] = item_of_round(pb, stage_index, ir_plus(pb->b, first, i));
        stage_kinds[stage->kind].load(pb, &items[i], values[i]);
    }
    if (hoists && pb->tile->quick && (count > 1 || pairs_values(stage)))
        ir_synchronize(pb->b, IR_ISSUE_LOADS);
    if (hoists && stage->remote && ir_at(pb->b, first)->most == 0) /* the peers' shared memory must exist by now */
        ir_synchronize(pb->b, IR_CLUSTER_WAIT);
    for (int i = 0; i < count; i++) {
        if (!hoists)
            items[i] = item_of_round(pb, stage_index, ir_plus(pb->b, first, i));
        finish_item(pb, &items[i], hoists, values[i]);
    }
}

/* How many rounds are built together. */
static int group_of(const pass_builder *pb, int stage_index)
{
    const gpu_stage *stage = &pb->tile->stages[stage_index];
    const int64_t bytes = bytes_in_flight(pb->s, pb->pass, stage) * (1 + factors_in_flight(pb));

    if (stage_index > 0 || pb->pads) /* padding is rare, so it should not raise the kernel's registers */
        return 1;
    return (int)max64(1,
                      min64(stage->kind == STAGE_REAL_COPY ? MAX_GROUP : MAX_GROUP / 2, hoisted_bytes(stage) / bytes));
}

/* A loop is quicker to compile and to fetch. But it works out the indices of each round, which in unrolled code are
 * mostly constant offsets, and only a large butterfly outweighs that. */
static bool is_looped(const pass_builder *pb, int stage_index)
{
    const gpu_stage *stage = &pb->tile->stages[stage_index];

    const bool large = !pairs_values(stage) && stage_values(stage) * value_bytes(pb->s, pb->pass) >= LOOPED_ITEM_BYTES;

    return (large || pb->pads) && !(stage_index == 0 && stage->remote);
}

static void build_teams(const pass_builder *pb, int stage_index)
{
    ir_builder *b = pb->b;
    const gpu_stage *stage = &pb->tile->stages[stage_index];
    pass_builder member = *pb;
    ir_complex loaded[MAX_ITEM_VALUES];

    member.thread = ir_rem(b, pb->thread, stage->round_items);

    work_item item = item_of_round(&member, stage_index, ir_int(b, IR_I32, 0));

    item.team = ir_div(b, pb->thread, stage->round_items);
    if (stage->teams_share_code)
        item.multiplier = team_multiplier(pb, &item, SIDE_IN);
    stage_kinds[stage->kind].load(pb, &item, loaded);
    if (item.from_global == item.to_global) /* the results may take the places of the values */
        ir_synchronize(b, IR_BARRIER);
    if (stage->teams_share_code) {
        item.multiplier = team_multiplier(pb, &item, SIDE_OUT);
        finish_item(pb, &item, true, loaded);
        return;
    }
    for (int team = 0; team < stage->teams; team++) {
        work_item own = item;
        ir_complex v[MAX_ITEM_VALUES];

        own.team = ir_int(b, IR_I32, team);
        own.exists = ir_and(b, item.exists, ir_is(b, item.team, team));
        memcpy(v, loaded, (size_t)stage->points * sizeof *v);
        finish_item(pb, &own, true, v);
    }
}

static void build_all_rounds(const pass_builder *pb, int stage_index)
{
    ir_builder *b = pb->b;
    const gpu_stage *stage = &pb->tile->stages[stage_index];
    const int rounds = (int)divide_up(block_items(pb->pass, stage), stage->round_items);
    const int group = group_of(pb, stage_index);
    const bool some_idle = stage->round_items < pb->tile->threads;

    if (some_idle)
        ir_if_of_kind(b, IR_IF_NEEDED, ir_below(b, pb->thread, stage->round_items));
    if (rounds > group && is_looped(pb, stage_index)) {
        const int iterations = (int)divide_up(rounds, group);
        const int even_group = (int)divide_up(rounds, iterations);

        build_rounds(pb, stage_index, ir_times(b, ir_repeat(b, iterations), even_group), even_group);
        ir_end(b);
    } else {
        for (int first = 0; first < rounds; first += group)
            build_rounds(pb, stage_index, ir_int(b, IR_I32, first), (int)min64(group, rounds - first));
    }
    if (some_idle)
        ir_end(b);
}

void build_stage(const pass_builder *pb, int stage_index)
{
    (pb->tile->stages[stage_index].teams ? build_teams : build_all_rounds)(pb, stage_index);
}

/* Few tiles have frames that overhang their signal, so the others get a version that loads without looking. */
static void build_first_stage(const pass_builder *pb)
{
    if (!pb->pass->first || pb->s->problem.load.framing.padding == 0) {
        build_stage(pb, 0);
        return;
    }

    const ir_value overhangs = tile_overhangs(pb);
    pass_builder version = *pb;

    for (int pads = 0; pads < 2; pads++) {
        version.pads = pads;
        ir_if(pb->b, pads ? overhangs : ir_not(pb->b, overhangs));
        build_stage(&version, 0);
        ir_end(pb->b);
    }
}

static void cluster_barrier(const pass_builder *pb)
{
    ir_synchronize(pb->b, IR_CLUSTER_ARRIVE);
    ir_synchronize(pb->b, IR_CLUSTER_WAIT);
}

static void begin_function(const pass_builder *pb, gpu_functions if_tile_has)
{
    if (pb->tile->functions == if_tile_has)
        ir_if_of_kind(pb->b, IR_IF_FUNCTION, ir_bool(pb->b, true));
}

static void end_function(const pass_builder *pb, gpu_functions if_tile_has)
{
    if (pb->tile->functions == if_tile_has)
        ir_end(pb->b);
}

void build_stages(const pass_builder *pb)
{
    const gpu_tile *tile = pb->tile;

    begin_function(pb, FUNCTION_FOR_ALL_STAGES);
    if (pb->pass->cluster > 1)
        ir_synchronize(pb->b, IR_CLUSTER_ARRIVE);
    build_first_stage(pb);
    for (int i = 1; i < tile->stage_count; i++) {
        if (tile->stages[i - 1].remote || tile->stages[i].remote)
            cluster_barrier(pb);
        else
            ir_synchronize(pb->b, IR_BARRIER);
        begin_function(pb, FUNCTIONS_FOR_LATER_STAGES);
        build_stage(pb, i);
        end_function(pb, FUNCTIONS_FOR_LATER_STAGES);
    }
    if (tile->stages[tile->stage_count - 1].remote) /* peers may still be reading this block's memory */
        cluster_barrier(pb);
    end_function(pb, FUNCTION_FOR_ALL_STAGES);
}
