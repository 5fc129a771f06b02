/* For each term of its run, a block transforms the taps and then the signal. The stage that would filter keeps the bins
 * of both in registers, and adds their products up there. Only the sum goes back. */
#include "gpu/codegen/term_runs.h"

#include "core/integers.h"
#include "gpu/codegen/butterflies.h"
#include "gpu/codegen/stages.h"
#include "gpu/codegen/steps.h"

static int middle_stage(const pass_builder *pb)
{
    return pb->tile->stage_count / 2;
}

static int middle_rounds(const pass_builder *pb)
{
    return (int)divide_up(pb->tile->stages[middle_stage(pb)].items, pb->tile->threads);
}

/* Gives the thread's bins of the array that `s` loads, `stride` scalars on for each term. */
static void transform_term(pass_builder pb, const gpu_schedule *s, gpu_buffer buffer, ir_value term, int64_t stride,
                           ir_complex *bins)
{
    const problem_array *array = &s->problem.in;
    const int middle = middle_stage(&pb);
    gpu_pass pass = *pb.pass;

    for (int d = 0; d < pass.dim_count; d++) {
        gpu_dim *dim = &pass.dims[d];

        dim->stride[SIDE_IN] = dim->axis == NO_INDEX ? array->batch_stride[d - pass.batch_dim]
                                                     : array->stride[dim->axis] * dim->weight[SIDE_IN];
    }
    pb.origin[pass.dim_count] = term;
    pass.dims[pass.dim_count++] = (gpu_dim){s->filtering.run.terms, .stride = {stride}, NO_INDEX, .extent = 1};
    pass.buffer[SIDE_IN] = buffer;
    pb.pass = &pass;
    pb.s = s;
    for (int i = 0; i < middle; i++) {
        build_stage(&pb, i);
        ir_synchronize(pb.b, IR_BARRIER);
    }
    for (int round = 0; round < middle_rounds(&pb); round++, bins += pb.tile->stages[middle].points) {
        const work_item item = item_of_round(&pb, middle, ir_int(pb.b, IR_I32, round));

        load_butterfly(&pb, &item, bins);
        if (round == middle_rounds(&pb) - 1) /* the next transform may overwrite the tile */
            ir_synchronize(pb.b, IR_BARRIER);
        transform_item(&pb, &item, false, bins);
    }
}

/* What loads the taps as preparing them would. */
static gpu_schedule schedule_of_taps(gpu_schedule s)
{
    s.problem.in = s.filtering.taps;
    s.problem.load = (load_steps){0};
    s.filtering.circular = false;
    s.filtering.conjugate = s.filtering.conjugate_taps;
    for (int axis = 0; axis < s.problem.rank; axis++)
        s.filtering.blocks[axis] = (gpu_blocks){.count = 1, .slices = 1};
    return s;
}

static void transform_back(const pass_builder *pb, const ir_complex *sums)
{
    ir_builder *b = pb->b;
    const int middle = middle_stage(pb);
    gpu_stage inverse = pb->tile->stages[middle];

    inverse.filters = false;
    for (int round = 0; round < middle_rounds(pb); round++, sums += inverse.points) {
        work_item item = item_of_round(pb, middle, ir_int(b, IR_I32, round));
        ir_complex v[MAX_RUN_BINS];

        item.stage = &inverse;
        ir_if(b, item.exists);
        for (int i = 0; i < inverse.points; i++)
            v[i] = apply_scale(pb, (ir_complex){ir_read(b, sums[i].re), ir_read(b, sums[i].im)});
        finish_butterfly(pb, &item, v);
        ir_end(b);
    }
    for (int i = middle + 1; i < pb->tile->stage_count; i++) {
        ir_synchronize(b, IR_BARRIER);
        build_stage(pb, i);
    }
}

void build_term_run(const pass_builder *pb)
{
    ir_builder *b = pb->b;
    const term_run *run = &pb->s->filtering.run;
    const gpu_schedule of_taps = schedule_of_taps(*pb->s);
    const int count = middle_rounds(pb) * pb->tile->stages[middle_stage(pb)].points;
    const ir_value zero = ir_real(b, pb->real, 0);
    ir_complex sums[MAX_RUN_BINS] = {0};
    ir_complex filter[MAX_RUN_BINS] = {0};
    ir_complex bins[MAX_RUN_BINS] = {0};

    for (int i = 0; i < count; i++)
        sums[i] = (ir_complex){ir_variable(b, zero), ir_variable(b, zero)};

    const ir_value term = ir_repeat(b, (int)run->terms);

    transform_term(*pb, &of_taps, BUFFER_TAPS, term, run->taps_stride, filter);
    transform_term(*pb, pb->s, BUFFER_IN, term, run->in_stride, bins);
    for (int i = 0; i < count; i++) {
        const ir_value re = ir_fma(b, bins[i].re, filter[i].re, ir_read(b, sums[i].re));
        const ir_value im = ir_fma(b, bins[i].re, filter[i].im, ir_read(b, sums[i].im));

        ir_assign(b, sums[i].re, ir_fma(b, ir_neg(b, bins[i].im), filter[i].im, re));
        ir_assign(b, sums[i].im, ir_fma(b, bins[i].im, filter[i].re, im));
    }
    ir_end(b);
    transform_back(pb, sums);
}
