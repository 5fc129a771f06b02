#include "api/placement.h"

#include "api/arguments.h"
#include "api/factors.h"
#include "core/footprint.h"
#include "core/integers.h"
#include "core/normalize.h"

#include <inttypes.h>
#include <stdio.h>

/* Multiplies the count of points by one more dimension's. */
static brim_status count_points(int64_t *points, const char *name, int index, int64_t count)
{
    char subscript[16] = "";

    if (count <= BRIM_MAX_ELEMENTS / *points) {
        *points *= max64(count, 1);
        return BRIM_OK;
    }
    if (index >= 0)
        (void)snprintf(subscript, sizeof subscript, "[%d]", index);
    return FAIL(BRIM_ERROR_LIMIT, "%s%s is %" PRId64 ", which takes the call beyond BRIM_MAX_ELEMENTS", name, subscript,
                count);
}

static brim_status check_size(const problem *p, int64_t packed_batch, const brim_layout *layout)
{
    int64_t points = 1;

    for (int i = 0; i < p->rank; i++)
        TRY(count_points(&points, "fft.n", i, p->axes[i].n));
    for (int i = 0; i < layout->batch_rank; i++)
        TRY(count_points(&points, "layout.batch", i, layout->batch[i]));
    return count_points(&points, "fft.batch", -1, packed_batch);
}

brim_status layout_read(const char *name, const brim_layout *given, brim_layout *layout)
{
    TRY(descriptor_read(name, given, layout, sizeof *layout));
    if (layout->batch_rank < 0)
        return FAIL(BRIM_ERROR_ARGUMENT, "%s.batch_rank is %d; it must be at least 0", name, layout->batch_rank);
    if (layout->batch_rank > BRIM_MAX_RANK)
        return FAIL(BRIM_ERROR_LIMIT, "%s.batch_rank is %d, beyond BRIM_MAX_RANK", name, layout->batch_rank);
    for (int i = 0; i < layout->batch_rank; i++)
        if (layout->batch[i] < 0)
            return FAIL(BRIM_ERROR_ARGUMENT, "%s.batch[%d] is %" PRId64 "; it must be at least 0", name, i,
                        layout->batch[i]);
    return BRIM_OK;
}

static brim_status pack_layout(const problem *p, const brim_fft *fft, int64_t hop, brim_layout *layout)
{
    int64_t in = 1;
    int64_t out = 1;

    for (int i = p->rank - 1; i >= 0; i--) {
        const bool padded = (fft->flags & BRIM_IN_PLACE) && i == p->rank - 1;

        layout->in_stride[i] = in;
        layout->out_stride[i] = out;
        in *= padded && fft->kind == BRIM_R2C ? 2 * problem_bins(p, i) : p->in.length[i];
        out *= padded && fft->kind == BRIM_C2R ? 2 * problem_bins(p, i) : p->out.length[i];
    }
    layout->batch_rank = 1;
    layout->batch[0] = max64(fft->batch, 1);
    layout->batch_in_stride[0] = hop ? hop : in;
    layout->batch_out_stride[0] = out;
    if (hop && layout->batch[0] - 1 > (BRIM_MAX_ELEMENTS - in) / hop)
        return FAIL(BRIM_ERROR_LIMIT, "steps.hop is %" PRId64 ", which takes the input beyond BRIM_MAX_ELEMENTS", hop);
    return BRIM_OK;
}

brim_status array_place(const problem *p, problem_array *array, const char *name, bool input, const brim_layout *layout)
{
    int64_t distance = 0; /* elements between the array's two ends */

    for (int d = 0; d < p->rank + p->batch_rank; d++) {
        const bool batch = d >= p->rank;
        const int i = batch ? d - p->rank : d;
        const int64_t count = batch ? p->batch[i] : array->length[i];
        const int64_t *strides = batch ? (input ? layout->batch_in_stride : layout->batch_out_stride)
                                       : (input ? layout->in_stride : layout->out_stride);
        const int64_t stride = count > 1 ? strides[i] : 0;
        const int64_t most = (BRIM_MAX_ELEMENTS - distance) / max64(count - 1, 1);

        if (stride > most || stride < -most)
            return FAIL(BRIM_ERROR_LIMIT,
                        "%s.%s%s_stride[%d] is %" PRId64 ", which takes the array beyond BRIM_MAX_ELEMENTS", name,
                        batch ? "batch_" : "", input ? "in" : "out", i, stride);
        distance += (count - 1) * abs64(stride);
        (batch ? array->batch_stride : array->stride)[i] = stride * array_scalars(array);
    }
    return BRIM_OK;
}

static void append_strides(const char *name, const int64_t *strides, int count)
{
    for (int i = 0; i < count; i++)
        status_set_message("%s%s%" PRId64, brim_last_error(), i == 0 ? name : ", ", strides[i]);
}

static brim_status check_output_is_distinct(const problem *p, const brim_layout *layout)
{
    const footprint out = footprint_of(p, &p->out);
    const overlap answer = footprint_overlaps_itself(&out);

    if (answer == OVERLAP_NONE)
        return BRIM_OK;
    status_set_message("output elements %s",
                       answer == OVERLAP_FOUND ? "overlap" : "are too irregular to rule out overlap");
    append_strides(": layout.out_stride is ", layout->out_stride, p->rank);
    append_strides(" and layout.batch_out_stride is ", layout->batch_out_stride, layout->batch_rank);
    return BRIM_ERROR_ARGUMENT;
}

static aliasing aliasing_in_place(const problem *p)
{
    const footprint in = footprint_of(p, &p->in);
    const footprint out = footprint_of(p, &p->out);
    const bool lines_stay_put = !problem_has_modes(p) && array_is_split(&p->in) == array_is_split(&p->out) &&
                                footprints_separable_rank(&in, &out) >= in.rank - 1 &&
                                footprint_overlaps_itself(&in) == OVERLAP_NONE;

    return lines_stay_put ? ALIASING_LINES : ALIASING_ANY;
}

brim_status layout_apply(problem *p, const brim_layout *layout, batch_size *size)
{
    TRY(check_size(p, 0, layout));
    *size = (batch_size){.first_count = layout->batch_rank > 0 ? layout->batch[0] : 1};
    for (int i = 0; i < layout->batch_rank; i++)
        size->empty |= layout->batch[i] == 0;
    if (size->empty)
        return BRIM_OK;
    p->batch_rank = layout->batch_rank;
    memcpy(p->batch, layout->batch, sizeof p->batch);
    TRY(array_place(p, &p->in, "layout", true, layout));
    TRY(array_place(p, &p->out, "layout", false, layout));
    return check_output_is_distinct(p, layout);
}

brim_status problem_place(problem *p, const brim_fft *fft, const brim_steps *steps, batch_size *size)
{
    brim_layout layout = {BRIM_LAYOUT_INIT};

    if (fft->layout) {
        TRY(layout_read("layout", fft->layout, &layout));
    } else {
        TRY(check_size(p, fft->batch, &layout));
        TRY(pack_layout(p, fft, steps->hop, &layout));
    }
    TRY(layout_apply(p, &layout, size));
    TRY(factors_place(p, steps, &layout));
    if (size->empty)
        return BRIM_OK;
    problem_normalize(p);
    p->aliasing = fft->flags & BRIM_IN_PLACE ? aliasing_in_place(p) : ALIASING_NONE;
    return BRIM_OK;
}
