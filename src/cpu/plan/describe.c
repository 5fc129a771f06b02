/* A plan in words. */
#include "cpu/plan/plan.h"
#include "cpu/plan/r2r_kinds.h"

#include <inttypes.h>

static void describe_endpoint(const endpoint *at, const char *direction, text *out)
{
    static const char *const buffers[BUFFER_COUNT] = {
        "input", "output", "item buffer", "line buffer", "channel buffer", "second item buffer", "bin buffer"};
    static const char *const steps[] = {[STEP_NONE] = "",
                                        [STEP_WINDOW] = " (windowed in registers)",
                                        [STEP_INT16] = " (converted in registers)",
                                        [STEP_POWER] = " (squared in registers)"};

    text_append(out, " %s the %s%s", direction, buffers[at->buffer],
                at->halfcomplex ? " (half-complex)"
                : at->packs     ? " (packed)"
                : at->staged    ? " (converted)"
                                : steps[at->step]);
}

static void describe_radices(int64_t points, const radix_sequence *r, text *out)
{
    static const char *const methods[] = {
        [BY_CODELET] = "", [BY_SUM] = " summed", [BY_RADER] = " by Rader", [BY_BLUESTEIN] = " by Bluestein"};

    text_append(out, "%" PRId64 " points", points);
    for (int i = 0; i < r->count; i++)
        text_append(out, "%s%d%s", i ? " x " : " as radix ", r->stage[i].radix, methods[r->stage[i].method]);
}

static void describe_butterflies(const pass *p, text *out)
{
    if (p->whole_line) {
        text_append(out, "%" PRId64 " points as radix %" PRId64 " x %d, whole in registers,", p->period,
                    p->elements.count, p->vector_lanes);
        return;
    }
    for (const r2r_axis *a = p->r2r; a < p->r2r + p->r2r_count; a++) {
        text_append(out, "%s%" PRId64 " reals packed into ", a > p->r2r ? ", then " : "", a->axis.n);
        describe_radices(r2r_complex_length(&a->axis), &a->radices, out);
    }
    if (p->r2r_count == 0)
        describe_radices(p->elements.count, &p->radices, out);
    text_append(out, ", %" PRId64 " of %" PRId64 " at a time in %d lanes", min64(tile_lanes(p), p->lanes.count),
                p->lanes.count, p->vector_lanes);
    if (p->lanes.channels)
        text_append(out, ", %" PRId64 " channels side by side", p->lanes.channels);
    if (p->real_processing != REAL_NONE)
        text_append(out, ", real");
    if (p->stored < p->elements.count)
        text_append(out, ", half of the bins");
    if (p->period > 1)
        text_append(out, p->transposed ? ", twiddled and transposed" : ", twiddled");
    if (transposes_in_butterflies(p))
        text_append(out, has_spread_table(p) ? " in registers from a spread table" : " in registers");
    if (transposes_in_butterflies(p) && stores_in_halves(p))
        text_append(out, " and stored in halves");
    if (p->endpoint[FROM].woven || p->endpoint[TO].woven)
        text_append(out, ", woven");
    if (p->radices.copies_in || p->radices.copies_out)
        text_append(out, ", through scratch");
    text_append(out, ",");
}

static void describe_node(const cpu_plan *plan, const nest_node *parent, const nest_node *node, int threads, text *out)
{
    static const char *const products[] = {
        [BY_CHIRP] = "Bluestein's chirp", [BY_CHIRP_SPECTRUM] = "Bluestein's product"};
    static const char *const line_passes[] = {[PASS_MIRROR] = "real-to-complex step on mirrored rows",
                                              [PASS_COPY] = "copy",
                                              [PASS_CHANNELS] = "transposition of channels",
                                              [PASS_REAL] = "real-to-complex step",
                                              [PASS_PACK] = "packing of reals",
                                              [PASS_UNPACK] = "unpacking of reals"};
    const pass *p = node->pass;

    threads = (int)max64(threads, node->threads);
    for (const nest_node *child = node->child; child; child = child->next)
        describe_node(plan, node, child, threads, out);
    if (node->child)
        return;
    text_append(out, "pass %d: ", (int)(p - plan->schedule.passes) + 1);
    if (p->kind == PASS_BUTTERFLIES || p->kind == PASS_R2R)
        describe_butterflies(p, out);
    else if (p->kind == PASS_ROWS)
        text_append(out, "%" PRId64 " points as radix %" PRId64 ", %d rows at a time in registers,", p->elements.count,
                    p->elements.count, p->vector_lanes);
    else if (p->kind == PASS_MULTIPLY)
        text_append(out, "%s", products[p->multiplier]);
    else if (p->row_kernel)
        text_append(out, "copy of an odd real line");
    else if (p->kind == PASS_COPY && p->in_place)
        text_append(out, "product with the factors");
    else
        text_append(out, "%s", line_passes[p->kind]);
    if (p->multiplier_bytes)
        text_append(out, " times the spectrum,");
    if (p->centers[FROM] || p->centers[TO])
        text_append(out, " centring %s,", !p->centers[TO] ? "the input" : p->centers[FROM] ? "both" : "the output");
    describe_endpoint(&p->endpoint[FROM], "from", out);
    describe_endpoint(&p->endpoint[TO], "to", out);
    if (p->lookahead.is_part)
        text_append(out, ", prefetching the next %s", p->lookahead.rows ? "group" : "part");
    else if (p->lookahead.lane_bytes > 0)
        text_append(out, is_prefetched_soon(p) ? ", prefetching lines into the first level" : ", prefetching lines");
    else if (p->endpoint[FROM].far || p->endpoint[TO].far)
        text_append(out, ", prefetching tiles");
    if (p->peels)
        text_append(out, ", peeled if unaligned");
    if (p->takes_turns)
        text_append(out, ", lines in turn");
    if (parent->line_group > 1)
        text_append(out, ", %d lines at a time", parent->line_group);
    if (p->joined > 0)
        text_append(out, ", in the loop of the pass before");
    text_append(out, ", %d thread%s%s\n", threads, threads == 1 ? "" : "s",
                parent->divides_last_round && node->threads > 1 ? ", which divide the last round" : "");
}

void cpu_plan_describe(const device_plan *base, text *description)
{
    const cpu_plan *plan = (const cpu_plan *)base;

    describe_node(plan, plan->nest.nodes, plan->nest.nodes, 1, description);
}
