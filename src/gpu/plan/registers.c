#include "gpu/plan/registers.h"

#include "core/factor.h"
#include "core/integers.h"
#include "gpu/plan/geometry.h"
#include "gpu/plan/r2r.h"
#include "gpu/plan/tuning.h"

enum { MAX_ADDRESS_OFFSET = 1 << 23 }; /* that an instruction holds */

bool waits_for_memory(const gpu_schedule *s, const gpu_pass *pass)
{
    const problem *p = &s->problem;

    return pass->primes.largest <= MAX_WAITING_PRIME &&
           pass->primes.rader_doublings + pass->primes.bluestein_doublings == 0 && !pass->filters &&
           !pass->keeps_results && s->filtering.role == FILTERING_NONE && problem_kind(p) != BRIM_R2R &&
           narrow_sides(s, pass) == 0 && !frames_overlap(p) && p->load.before.count + p->store.after.count == 0;
}

bool is_quick(const gpu_schedule *s, const gpu_pass *pass)
{
    return waits_for_memory(s, pass) && pass->primes.largest <= MAX_QUICK_PRIME;
}

/* In a tile of several axes, the first and the last bin each need their conjugate partner too. */
int64_t bytes_in_flight(const gpu_schedule *s, const gpu_pass *pass, const gpu_stage *first)
{
    const int bins = !loads_bins_twice(pass) ? 1 : has_other_transformed_dims(pass) ? 4 : 2;

    if (first->kind != STAGE_PREPROCESS)
        return stage_values(first) * bins * value_bytes(s, pass);

    const int pairs = first->factor_count ? first->points / 2 + 1 : 1;

    if (!has_other_transformed_dims(pass))
        return 2 * pairs * value_bytes(s, pass);
    return 2 * (pairs + 1) * value_bytes(s, pass) + PARTNER_INDEX_BYTES;
}

/* What a work item holds at once. */
static int64_t live_values(const gpu_schedule *s, const gpu_pass *pass, const gpu_tile *tile, const gpu_stage *stage)
{
    const gpu_factor *factor = &tile->factors[stage->factor[0]];

    if (stage->kind == STAGE_REAL_BUTTERFLY)
        return stage_values(stage) + min64(largest_prime_factor(stage->points) - 2, PILED_VALUES) / 2;
    if (stage->kind == STAGE_PREPROCESS)
        return bytes_in_flight(s, pass, stage) / value_bytes(s, pass);
    if (stage->kind != STAGE_BUTTERFLY && stage->kind != STAGE_UNFOLD)
        return stage->points;
    if (stage == tile->stages && loads_bins_twice(pass))
        return stage->points * (has_other_transformed_dims(pass) ? 5 : 3) / 2;
    if (pass->kind == BRIM_R2R && stage->factor_count > 0 && factor->method == FACTOR_DIRECT)
        return stage->points - factor->size + r2r_direct_scalars(&s->problem.axes[pass->dims[factor->dim].axis]);
    return stage->points + min64(largest_prime_factor(stage->points) - 2, PILED_VALUES);
}

/* Whether the values of a butterfly lie too far apart to share one address in a register. */
static bool has_far_values(const gpu_schedule *s, const gpu_pass *pass)
{
    for (int d = 0; d < pass->dim_count; d++)
        for (side at = SIDE_IN; at < SIDE_COUNT && pass->dims[d].transformed; at++)
            if (tile_stride_bytes(s, pass, at, d) * pass->dims[d].extent > MAX_ADDRESS_OFFSET)
                return true;
    return false;
}

int64_t hoisted_bytes(const gpu_stage *first)
{
    return first->remote ? REMOTE_HOISTED_BYTES : HOISTED_BYTES;
}

/* Later rounds' values wait beside the first butterfly. Short of registers, the assembler would load them late. */
static int64_t hoisting_registers(const gpu_schedule *s, const gpu_pass *pass, const gpu_tile *tile, int threads)
{
    const gpu_stage *first = &tile->stages[0];
    const int64_t round_bytes = bytes_in_flight(s, pass, first);
    const int64_t rounds = min64(divide_up(block_items(pass, first), threads), hoisted_bytes(first) / round_bytes);

    return rounds > 1 ? ((rounds - 1) * round_bytes + live_values(s, pass, tile, first) * value_bytes(s, pass)) / 4 : 0;
}

int registers_needed(const gpu_schedule *s, const gpu_pass *pass, const gpu_tile *tile, int threads)
{
    const gpu_stage *first = &tile->stages[0];
    const bool real_loads = is_odd_real(pass) && (pass->kind == BRIM_R2C || first->kind == STAGE_REAL_BUTTERFLY);
    const int least_spare = s->problem.precision == BRIM_FLOAT ? FLOAT_SPARE_REGISTERS
                            : is_quick(s, pass)                ? QUICK_DOUBLE_SPARE_REGISTERS
                                                               : DOUBLE_SPARE_REGISTERS;
    const int64_t round_bytes =
        first->kind != STAGE_REAL_BUTTERFLY ? bytes_in_flight(s, pass, first) : first->points * value_bytes(s, pass);
    const int64_t loaded = divide_up(block_items(pass, first), threads) * round_bytes;
    int64_t registers = min64(loaded, HOISTED_BYTES) / 4 / (real_loads ? 2 : 1) + least_spare / 2;

    if (first->kind == STAGE_BUTTERFLY && !real_loads)
        registers = max64(registers,
                          hoisting_registers(s, pass, tile, threads) + (int64_t)(HOISTING_SPARE_SHARE * least_spare));
    for (int i = 0; i < tile->stage_count; i++) {
        const gpu_stage *stage = &tile->stages[i];
        const int spare = stage->kind == STAGE_CONVOLUTION || pass->filters ? CONVOLUTION_REGISTERS
                          : pass->keeps_results                             ? RUN_REGISTERS
                                                                            : least_spare;

        registers = max64(registers, live_values(s, pass, tile, stage) * value_bytes(s, pass) / 4 + spare);
    }
    registers += has_far_values(s, pass) ? FAR_REGISTERS : 0;
    if (s->filtering.run.terms) { /* a thread also keeps its bins of the taps and of the sum */
        const gpu_stage *middle = &tile->stages[tile->stage_count / 2];
        const int64_t bins = divide_up(middle->items, threads) * middle->points;

        registers += 2 * bins * value_bytes(s, pass) / 4 - TERM_RUN_SAVING;
        if (bins > MAX_RUN_BINS || registers > GPU_THREAD_REGISTERS)
            return GPU_REGISTERS;
    }
    return (int)min64(GPU_THREAD_REGISTERS, registers);
}
