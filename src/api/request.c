#include "api/request.h"

#include "api/arguments.h"
#include "api/scalars.h"

#include <inttypes.h>

enum { KNOWN_FLAGS = BRIM_IN_PLACE | BRIM_SPLIT_INPUT | BRIM_SPLIT_OUTPUT | BRIM_ORTHOGONAL };

static brim_status check_lengths(const brim_fft *fft)
{
    if (fft->rank > BRIM_MAX_RANK)
        return FAIL(BRIM_ERROR_LIMIT, "fft.rank is %d, beyond BRIM_MAX_RANK", fft->rank);
    for (int i = 0; i < fft->rank; i++) {
        if (fft->n[i] < 1)
            return FAIL(BRIM_ERROR_ARGUMENT, "fft.n[%d] is %" PRId64 "; it must be at least 1", i, fft->n[i]);
        if (fft->n[i] > BRIM_MAX_LENGTH)
            return FAIL(BRIM_ERROR_LIMIT, "fft.n[%d] is %" PRId64 ", beyond BRIM_MAX_LENGTH", i, fft->n[i]);
    }
    return BRIM_OK;
}

static brim_status check_r2r(const brim_fft *fft)
{
    if (fft->kind != BRIM_R2R && (fft->flags & BRIM_ORTHOGONAL))
        return FAIL(BRIM_ERROR_ARGUMENT, "fft.flags is %#x, with BRIM_ORTHOGONAL, but fft.kind is not BRIM_R2R",
                    fft->flags);
    for (int i = 0; i < fft->rank; i++) {
        const int r2r = (int)fft->r2r[i];

        if (r2r < 0 || r2r > BRIM_DHT)
            return FAIL(BRIM_ERROR_ARGUMENT, "fft.r2r[%d] is %d, which is no brim_r2r", i, r2r);
        if (r2r != 0 && fft->kind != BRIM_R2R)
            return FAIL(BRIM_ERROR_ARGUMENT, "fft.r2r[%d] is %d, but fft.kind is not BRIM_R2R", i, r2r);
        if (r2r == BRIM_DCT1 && fft->n[i] < 2)
            return FAIL(BRIM_ERROR_ARGUMENT, "fft.n[%d] is 1, but a DCT of type I needs at least 2 points", i);
    }
    return BRIM_OK;
}

static brim_status read_fft(const brim_fft *given, brim_fft *fft)
{
    TRY(descriptor_read("fft", given, fft, sizeof *fft));
    TRY(check_between("fft.kind", (int)fft->kind, BRIM_C2C, BRIM_R2R));
    TRY(check_between("fft.direction", fft->direction, BRIM_FORWARD, BRIM_INVERSE));
    TRY(check_between("fft.precision", (int)fft->precision, BRIM_FLOAT, BRIM_DOUBLE));
    TRY(check_between("fft.rank", fft->rank, 0, INT64_MAX));
    TRY(check_between("fft.batch", fft->batch, 0, INT64_MAX));
    if (fft->flags & ~(unsigned)KNOWN_FLAGS)
        return FAIL(BRIM_ERROR_ARGUMENT, "fft.flags is %#x, which has unknown bits", fft->flags);
    if (fft->layout && fft->batch != 0)
        return FAIL(BRIM_ERROR_ARGUMENT, "fft.batch is %" PRId64 "; with a layout it must be 0", fft->batch);
    if (fft->rank == 0 && fft->n[1] != 0)
        return FAIL(BRIM_ERROR_ARGUMENT, "fft.n[1] is %" PRId64 ", but fft.rank is 0, which means one axis", fft->n[1]);

    if (fft->rank == 0)
        fft->rank = 1;
    if (fft->direction == BRIM_USUAL_DIRECTION)
        fft->direction = fft->kind == BRIM_C2R ? BRIM_INVERSE : BRIM_FORWARD;
    if (fft->scale == 0)
        fft->scale = 1;
    TRY(check_lengths(fft));
    return check_r2r(fft);
}

static brim_status refuse_step(const char *name, int64_t value, const char *reason)
{
    if (value == 0)
        return BRIM_OK;
    return FAIL(BRIM_ERROR_ARGUMENT, "steps.%s is %" PRId64 ", but %s", name, value, reason);
}

static bool has_real_result(const brim_fft *fft)
{
    return fft->kind == BRIM_C2R || fft->kind == BRIM_R2R;
}

static brim_status check_steps_suit(const brim_fft *fft, const brim_steps *steps)
{
    static const char real_result[] = "the plan has no complex result";
    static const char in_place[] = "the plan is in place";

    if (has_real_result(fft)) {
        if (steps->spectrum)
            return FAIL(BRIM_ERROR_ARGUMENT, "steps.spectrum is %p, but %s", steps->spectrum, real_result);
        TRY(refuse_step("output", steps->output, real_result));
    }
    if (fft->flags & BRIM_IN_PLACE) {
        if (input_scalar(fft->precision, steps->input) != output_scalar(fft->precision, steps->storage))
            return FAIL(BRIM_ERROR_ARGUMENT, "steps.input is %d and steps.storage is %d, which differ in type, but %s",
                        steps->input, steps->storage, in_place);
        TRY(refuse_step("hop", steps->hop, in_place));
        TRY(refuse_step("output", steps->output, in_place));
    }
    return fft->layout ? refuse_step("hop", steps->hop, "a layout gives the batch strides") : BRIM_OK;
}

static brim_status read_steps(const brim_fft *fft, brim_steps *steps)
{
    *steps = (brim_steps){BRIM_STEPS_INIT};
    if (!fft->steps)
        return BRIM_OK;
    TRY(descriptor_read("steps", fft->steps, steps, sizeof *steps));
    TRY(check_scalars("steps", fft->precision, steps->input, steps->input_zero, steps->storage));
    TRY(check_between("steps.output", (int)steps->output, BRIM_OUTPUT_VALUES, BRIM_OUTPUT_DECIBELS));
    TRY(check_between("steps.hop", steps->hop, 0, INT64_MAX));
    return check_steps_suit(fft, steps);
}

static element_form form_of(bool complex, bool split)
{
    return !complex ? ELEMENT_REAL : split ? ELEMENT_SPLIT : ELEMENT_INTERLEAVED;
}

static problem_axis axis_of(const brim_fft *fft, int i)
{
    static const brim_r2r inverses[BRIM_DHT + 1] = {
        [BRIM_DCT2] = BRIM_DCT3, [BRIM_DCT3] = BRIM_DCT2, [BRIM_DST2] = BRIM_DST3,
        [BRIM_DST3] = BRIM_DST2, [BRIM_R2HC] = BRIM_HC2R, [BRIM_HC2R] = BRIM_R2HC};
    const brim_r2r r2r = fft->r2r[i] == BRIM_USUAL_R2R ? BRIM_DCT2 : fft->r2r[i];

    if (fft->kind != BRIM_R2R)
        return (problem_axis){.kind = i == fft->rank - 1 ? fft->kind : BRIM_C2C, .n = fft->n[i]};
    return (problem_axis){BRIM_R2R, fft->n[i], fft->direction == BRIM_INVERSE && inverses[r2r] ? inverses[r2r] : r2r,
                          fft->flags & BRIM_ORTHOGONAL};
}

/* All of the problem but the arrays' lengths, and where the elements lie. */
static problem unplaced_problem(const brim_fft *fft, const brim_steps *steps)
{
    const bool complex_input = fft->kind == BRIM_C2C || fft->kind == BRIM_C2R;
    const bool complex_output = !has_real_result(fft) && steps->output == BRIM_OUTPUT_VALUES;
    problem p = {
        .precision = fft->precision,
        .sign = fft->direction,
        .in = {.scalar = input_scalar(fft->precision, steps->input),
               .form = form_of(complex_input, fft->flags & BRIM_SPLIT_INPUT)},
        .load = {.zero = steps->input_zero},
        .rank = fft->rank,
        .store = {.scale = fft->scale, .output = steps->output},
        .out = {.scalar = output_scalar(fft->precision, steps->storage),
                .form = form_of(complex_output, fft->flags & BRIM_SPLIT_OUTPUT)},
        .max_workspace = fft->max_workspace ? fft->max_workspace : SIZE_MAX,
    };

    for (int i = 0; i < p.rank; i++) {
        p.axes[i] = axis_of(fft, i);
        p.load.window[i] = steps->window[i];
    }
    return p;
}

static brim_status check_modes(const char *name, const int64_t *modes, const brim_fft *fft, bool real)
{
    for (int i = 0; i < fft->rank; i++) {
        if (modes[i] < 0 || modes[i] > fft->n[i]) {
            status_set_message("steps.%s is", name);
            append_shape(modes, fft->rank);
            status_set_message("%s, which does not fit in fft.n", brim_last_error());
            append_shape(fft->n, fft->rank);
            return BRIM_ERROR_ARGUMENT;
        }
        if (modes[i] != 0 && (real || fft->r2r[i] >= BRIM_R2HC))
            return FAIL(BRIM_ERROR_ARGUMENT, "steps.%s[%d] is %" PRId64 ", but %s", name, i, modes[i],
                        real ? "that array holds real samples" : "R2HC, HC2R and DHT keep all their modes");
    }
    return BRIM_OK;
}

static int64_t fewer_modes(int64_t given, const problem_axis *axis)
{
    return given < axis->n ? given : 0;
}

/* Of an array that holds `modes` modes, or else `all` elements. */
static int64_t length_with(int64_t modes, const problem_axis *axis, int64_t all)
{
    return modes == 0 ? all : axis_is_halved(axis) ? modes / 2 + 1 : modes;
}

static brim_status read_input_length(request *r, int i)
{
    const int64_t modes = r->problem.load.modes[i];
    const int64_t all = length_with(modes, &r->problem.axes[i], problem_in_extent(&r->problem, i));
    int64_t *length = &r->steps.input_length[i];

    if (*length < 0 || *length > all)
        return FAIL(BRIM_ERROR_ARGUMENT, "steps.input_length[%d] is %" PRId64 "; it must be from 0 to %" PRId64, i,
                    *length, all);
    if (*length == 0)
        *length = all;
    if (*length < all && (modes || (r->fft.flags & BRIM_IN_PLACE)))
        return FAIL(BRIM_ERROR_ARGUMENT, "steps.input_length[%d] is %" PRId64 ", but %s", i, *length,
                    modes ? "that axis has input_modes" : "an in-place plan cannot pad");
    r->problem.in.length[i] = *length;
    return BRIM_OK;
}

/* With the steps that depend on them. */
static brim_status read_lengths(request *r)
{
    const brim_steps *steps = &r->steps;
    problem *p = &r->problem;

    TRY(check_modes("input_modes", steps->input_modes, &r->fft, r->fft.kind == BRIM_R2C));
    TRY(check_modes("output_modes", steps->output_modes, &r->fft, r->fft.kind == BRIM_C2R));
    for (int i = 0; i < p->rank; i++) {
        const problem_axis *axis = &p->axes[i];

        p->load.modes[i] = fewer_modes(steps->input_modes[i], axis);
        p->store.modes[i] = fewer_modes(steps->output_modes[i], axis);
        TRY(read_input_length(r, i));
        p->out.length[i] = length_with(p->store.modes[i], axis, problem_out_extent(p, i));
        p->load.centered[i] = steps->centered_input && axis->kind != BRIM_C2R && p->in.length[i] > 1;
        p->store.centered[i] = steps->centered && axis->kind != BRIM_R2C && p->out.length[i] > 1;
    }
    return BRIM_OK;
}

brim_status request_read(const brim_fft *fft, request *r)
{
    TRY(read_fft(fft, &r->fft));
    TRY(read_steps(&r->fft, &r->steps));
    r->problem = unplaced_problem(&r->fft, &r->steps);
    if ((r->fft.flags & BRIM_SPLIT_INPUT) && !array_is_split(&r->problem.in))
        return FAIL(BRIM_ERROR_ARGUMENT, "fft.flags is %#x, with BRIM_SPLIT_INPUT, but the input is real",
                    r->fft.flags);
    if ((r->fft.flags & BRIM_SPLIT_OUTPUT) && !array_is_split(&r->problem.out))
        return FAIL(BRIM_ERROR_ARGUMENT, "fft.flags is %#x, with BRIM_SPLIT_OUTPUT, but the output is real",
                    r->fft.flags);
    TRY(read_lengths(r));
    return problem_place(&r->problem, &r->fft, &r->steps, &r->batch);
}
