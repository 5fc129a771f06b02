#include "cpu/convolution/copying.h"

#include "core/integers.h"

#include <string.h>

static void load_from(const block_buffer *b, const block_source *s, int axis, const char *item, char *to);

static void load_run(const block_buffer *b, const block_source *s, int axis, const char *from, char *to, int64_t count)
{
    const ptrdiff_t scalar = (ptrdiff_t)scalar_bytes(s->array->scalar);
    const ptrdiff_t stride = s->array->stride[axis] * scalar;
    const bool real = s->array->form == ELEMENT_REAL;

    if (axis < b->rank - 1) {
        for (int64_t i = 0; i < count; i++)
            load_from(b, s, axis + 1, from + i * stride, to + i * b->stride[axis]);
        return;
    }

    const patch run = {(char *)from, stride, .imaginary = scalar, .count = count, .rows = 1, .staging = to};
    patch_factors none;

    start_factors(&none, real);
    b->kernels->load(&run, (load_conversion){s->array->scalar, real ? 1 : 2, s->zero}, &none);
    if (s->conjugate && !real)
        b->kernels->conjugate(&run);
}

static void load_from(const block_buffer *b, const block_source *s, int axis, const char *item, char *to)
{
    const int64_t length = s->array->length[axis];
    const ptrdiff_t stride = s->array->stride[axis] * (ptrdiff_t)scalar_bytes(s->array->scalar);

    for (int64_t done = 0, count; done < b->axes[axis].period; done += count, to += count * b->stride[axis]) {
        const int64_t index = s->origin[axis] + done;
        const int64_t at = s->periodic ? (index % length + length) % length : index;

        count = min64(b->axes[axis].period - done, at < 0 ? -at : at < length ? length - at : INT64_MAX);
        if (at >= 0 && at < length)
            load_run(b, s, axis, item + at * stride, to, count);
        else
            memset(to, 0, (size_t)(count * b->stride[axis]));
    }
}

void load_block(const block_buffer *b, const block_source *source, const char *item, char *buffer)
{
    load_from(b, source, 0, item, buffer);
}

/* Closes the gaps that decimation leaves. Elements have at most 16 bytes. */
static void keep_every(char *row, int64_t step, int64_t count, ptrdiff_t bytes)
{
    for (int64_t i = 1; i < count; i++) {
        if (bytes == sizeof(float))
            memcpy(row + i * bytes, row + i * step * bytes, sizeof(float));
        else if (bytes == sizeof(double))
            memcpy(row + i * bytes, row + i * step * bytes, sizeof(double));
        else
            memcpy(row + i * bytes, row + i * step * bytes, 2 * sizeof(double));
    }
}

static void store_from(const block_buffer *b, const convolution_problem *c, const int64_t *block, int axis, char *from,
                       char *to)
{
    const problem_array *out = &c->signal.out;
    const blocking *along = &b->axes[axis];
    const ptrdiff_t scalar = (ptrdiff_t)scalar_bytes(out->scalar);
    const int64_t step = axis == b->rank - 1 ? c->step : 1;
    const int64_t start = block[axis] * along->advance;
    const int64_t first = step == 1 ? start : divide_up(start, step);
    const int64_t end = step == 1 ? start + along->advance : divide_up(start + along->advance, step);
    const int64_t count = min64(end, out->length[axis]) - first;

    if (count <= 0)
        return;
    from += (along->first + first * step - start) * b->stride[axis];
    to += first * out->stride[axis] * scalar;
    if (axis < b->rank - 1) {
        for (int64_t i = 0; i < count; i++)
            store_from(b, c, block, axis + 1, from + i * b->stride[axis], to + i * out->stride[axis] * scalar);
        return;
    }
    if (step > 1)
        keep_every(from, step, count, b->stride[axis]);
    b->kernels->store(
        &(patch){.data = to,
                 .stride = out->stride[axis] * scalar,
                 .imaginary = scalar,
                 .count = count,
                 .rows = 1,
                 .staging = from},
        (store_conversion){.form = out->form == ELEMENT_REAL ? FORM_REAL : FORM_COMPLEX, .type = out->scalar});
}

void store_block(const block_buffer *b, const convolution_problem *c, const int64_t *block, char *buffer, char *item)
{
    store_from(b, c, block, 0, buffer, item);
}
