/* A schedule in words. */
#include "gpu/fft/schedule.h"

static void describe_convolution(const gpu_digit *digit, text *out)
{
    const gpu_convolution *c = &digit->convolution;

    text_append(out, " %d(%s", digit->size, digit->method == DIGIT_RADER ? "Rader" : "Bluestein");
    for (int i = 0; i < c->count; i++)
        text_append(out, " %d", c->radix[i]);
    text_append(out, ")");
}

static void describe_stage(const gpu_tile *tile, const gpu_stage *stage, text *out)
{
    if (stage->kind == STAGE_PACK || stage->kind == STAGE_UNPACK)
        text_append(out, stage->kind == STAGE_PACK ? " pack" : " unpack");
    else if (stage->kind == STAGE_CONVOLUTION && stage->step == 0)
        describe_convolution(&tile->digits[stage->digit[0]], out);
    else if (stage->digit_count == 0 || tile->digits[stage->digit[0]].method == DIGIT_LANES)
        text_append(out, " copy");
    else
        for (int i = 0; stage->kind == STAGE_BUTTERFLY && i < stage->digit_count; i++)
            text_append(out, "%s%d", i ? "x" : " ", tile->digits[stage->digit[i]].size);
}

static void describe_pass_line(const gpu_pass *pass, const gpu_tile *tile, text *out)
{
    static const char *const buffers[] = {[BUFFER_IN] = "in", [BUFFER_OUT] = "out", [BUFFER_WORK] = "work"};
    int lanes = 1;

    text_append(out, "%s -> %s,", buffers[pass->buffer[SIDE_IN]], buffers[pass->buffer[SIDE_OUT]]);
    for (int d = 0; d < pass->dim_count; d++) {
        if (pass->dims[d].transformed)
            text_append(out, " %lld %s of axis %d,", (long long)pass->dims[d].count,
                        d == pass->real_dim ? "real points" : "points", pass->dims[d].axis);
        else
            lanes *= pass->dims[d].extent;
    }
    text_append(out, " %d to a tile; stages", lanes);
    for (int i = 0; i < tile->stage_count; i++)
        describe_stage(tile, &tile->stages[i], out);
    text_append(out, "; %d threads, %lld shared bytes, %d resident", tile->threads, (long long)tile->shared_bytes,
                tile->resident_blocks);
    if (pass->cluster > 1)
        text_append(out, ", clusters of %d", pass->cluster);
    if (pass->factor[SIDE_IN].kind != FACTOR_NONE || pass->factor[SIDE_OUT].kind != FACTOR_NONE)
        text_append(out, "; Bluestein factor");
    if (pass->fused_with_next)
        text_append(out, "; feeds the next pass through L2");
}

void gpu_schedule_describe(const gpu_schedule *s, text *out)
{
    for (int i = 0; i < s->pass_count; i++) {
        text_append(out, "pass %d: ", i + 1);
        describe_pass_line(&s->passes[i], &s->tiles[i], out);
        text_append(out, "\n");
    }
    if (s->edge_step)
        text_append(out, "and for one bin in %lld, apart from the rest:\n", (long long)s->edge_step);
}
