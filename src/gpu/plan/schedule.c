#include "gpu/plan/schedule.h"

#include <stdlib.h>

static void describe_convolution(const gpu_factor *factor, text *out)
{
    const gpu_convolution *c = &factor->convolution;

    text_append(out, " %d(%s", factor->size, factor->method == FACTOR_RADER ? "Rader" : "Bluestein");
    for (int i = 0; i < c->count; i++)
        text_append(out, " %d", c->radix[i]);
    text_append(out, ")");
}

static void describe_stage(const gpu_tile *tile, const gpu_stage *stage, text *out)
{
    if (stage->inverse && !stage->filters)
        return;
    if (stage->kind == STAGE_PREPROCESS || stage->kind == STAGE_POSTPROCESS)
        text_append(out, stage->kind == STAGE_PREPROCESS ? " pre-process" : " post-process");
    else if (stage->kind == STAGE_REORDER)
        text_append(out, " reorder");
    else if (stage->kind == STAGE_CONVOLUTION && stage->phase == 0)
        describe_convolution(&tile->factors[stage->factor[0]], out);
    else if (stage->factor_count == 0 || tile->factors[stage->factor[0]].method == FACTOR_LANES)
        text_append(out, " copy");
    else
        for (int i = 0; stage->kind != STAGE_CONVOLUTION && i < stage->factor_count; i++)
            text_append(out, "%s%d%s", i ? "x" : " ", tile->factors[stage->factor[i]].size,
                        stage->kind == STAGE_REAL_BUTTERFLY ? "(real)" : "");
    if (stage->teams && (stage->kind != STAGE_CONVOLUTION || stage->phase == 0))
        text_append(out, "(in %d teams)", stage->teams);
}

static bool has_narrow_units(const gpu_pass *pass)
{
    for (int d = 0; d < pass->dim_count; d++)
        if (pass->dims[d].unit_extent > 1)
            return true;
    return false;
}

static void describe_pass(const gpu_pass *pass, const gpu_tile *tile, text *out)
{
    static const char *const buffers[] = {[BUFFER_IN] = "in", [BUFFER_OUT] = "out", [BUFFER_WORK] = "work"};
    int lanes = 1;

    text_append(out, "%s -> %s,", buffers[pass->buffer[SIDE_IN]], buffers[pass->buffer[SIDE_OUT]]);
    for (int d = 0; d < pass->dim_count; d++) {
        if (pass->dims[d].transformed)
            text_append(out, " %lld %s of axis %d,", (long long)pass->dims[d].count,
                        d == pass->real_dim || pass->kind == BRIM_R2R ? "real points" : "points", pass->dims[d].axis);
        else
            lanes *= pass->dims[d].extent;
    }
    text_append(out, " %d to a tile; stages", lanes);
    if (pass->twiddles_late)
        text_append(out, " twiddle");
    for (int i = 0; i < tile->stage_count; i++)
        describe_stage(tile, &tile->stages[i], out);
    if (pass->filters)
        text_append(out, ", filter and back");
    if (pass->keeps_results)
        text_append(out, " overlap-add");
    text_append(out, "; %d threads, %lld shared bytes, %d resident", tile->threads, (long long)tile->shared_bytes,
                tile->resident_blocks);
    if (pass->cluster > 1)
        text_append(out, ", clusters of %d", pass->cluster);
    if (pass->multiplier[SIDE_IN].kind != MULTIPLIER_NONE || pass->multiplier[SIDE_OUT].kind != MULTIPLIER_NONE)
        text_append(out, "; whole-axis Bluestein");
    if (pass->fused_with_next)
        text_append(out, "; feeds the next pass through L2%s", has_narrow_units(pass) ? ", in strips" : "");
}

void gpu_schedule_describe(const gpu_schedule *s, text *out)
{
    const gpu_blocks *blocks = s->filtering.blocks;

    for (int axis = 0; axis < s->problem.rank; axis++)
        if (blocks[axis].count * blocks[axis].slices > 1)
            text_append(out, "axis %d: overlap-save, %lld blocks of %lld outputs\n", axis,
                        (long long)blocks[axis].count * blocks[axis].slices, (long long)blocks[axis].hop);
    if (s->filtering.loop_count)
        text_append(out, "in slices of %lld bytes:\n", (long long)s->work_bytes);
    if (s->filtering.run.terms)
        text_append(out, "summing runs of %lld terms:\n", (long long)s->filtering.run.terms);
    if (s->runs.count)
        text_append(out, "in runs of %lld hops:\n", (long long)s->runs.rows);
    for (int i = 0; i < s->pass_count; i++) {
        text_append(out, "pass %d: ", i + 1);
        describe_pass(&s->passes[i], &s->tiles[i], out);
        text_append(out, "\n");
    }
    if (s->dc_nyquist_step)
        text_append(out, "and for one bin in %lld, apart from the rest:\n", (long long)s->dc_nyquist_step);
    if (sets_nyquist_bins_aside(s))
        text_append(out, "and to add the two Nyquist bins:\n");
}

void gpu_schedule_release(gpu_schedule *s)
{
    free(s->passes);
    free(s->tiles);
    *s = (gpu_schedule){0};
}
