/* Which results of a prime's butterfly each team of warps stores. Its code drops the others' arithmetic. */
#ifndef BRIM_GPU_CODEGEN_TEAMS_H
#define BRIM_GPU_CODEGEN_TEAMS_H

#include "gpu/codegen/builder.h"

/* The guard for storing result k of the item's butterfly. */
ir_value is_teams_result(const pass_builder *pb, const work_item *item, int k);

/* Where teams run the same code, value k of a butterfly has the index k times this on that side, modulo the prime. */
ir_value team_multiplier(const pass_builder *pb, const work_item *item, side at);

/* The index of the item's value k along its butterfly. */
ir_value index_of_value(const pass_builder *pb, const work_item *item, int k);

#endif
