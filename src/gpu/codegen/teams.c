/* Results k and -k share their sums, so a team takes both. Teams that run the same code rest on the identity that bin
 * k r of a line is bin k of the line whose element j is element j / r. With a primitive root g and q pairs to a team,
 * the code gives the bins g^e and -g^e for e < q, and team t takes r = g^(q t). */
#include "gpu/codegen/teams.h"

#include "core/factor.h"
#include "core/integers.h"

static int pairs_of_team(const gpu_stage *stage)
{
    return (int)divide_up(stage->points / 2, stage->teams);
}

static int power_of_root(int prime, int exponent)
{
    return (int)power_mod(primitive_root(prime), exponent, prime);
}

ir_value is_teams_result(const pass_builder *pb, const work_item *item, int k)
{
    const gpu_stage *stage = item->stage;
    const int prime = stage->points;
    const int pair = (int)min64(k, prime - k);

    if (stage->teams == 0)
        return IR_NONE;
    if (k == 0 || !stage->teams_share_code)
        return ir_is(pb->b, item->team, pair * stage->teams / (prime / 2 + 1));
    for (int e = 0; e < pairs_of_team(stage); e++)
        if (power_of_root(prime, e) == pair || power_of_root(prime, e) == prime - pair)
            return ir_below(pb->b, item->team, divide_up(prime / 2 - e, pairs_of_team(stage)));
    return ir_bool(pb->b, false);
}

ir_value team_multiplier(const pass_builder *pb, const work_item *item, side at)
{
    ir_builder *b = pb->b;
    const int prime = item->stage->points;
    ir_value multiplier = ir_int(b, IR_I32, 1);

    for (int team = 1; team < item->stage->teams; team++) {
        const int exponent = team * pairs_of_team(item->stage);
        const int power = power_of_root(prime, at == SIDE_OUT ? exponent : prime - 1 - exponent);

        multiplier = ir_select(b, ir_is(b, item->team, team), ir_int(b, IR_I32, power), multiplier);
    }
    return multiplier;
}

ir_value index_of_value(const pass_builder *pb, const work_item *item, int k)
{
    ir_builder *b = pb->b;
    const int prime = item->stage->points;

    if (item->multiplier == IR_NONE)
        return ir_int(b, IR_I32, k);
    if (2 * k > prime) /* k and -k share their product */
        return subtracted_from(b, prime, index_of_value(pb, item, prime - k));
    return ir_rem(b, ir_times(b, item->multiplier, k), prime);
}
