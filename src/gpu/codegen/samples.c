#include "gpu/codegen/samples.h"

#include "gpu/codegen/builder.h"

static int64_t scalar_bytes_of(const sample_rows *rows)
{
    return (int64_t)ir_type_bytes(rows->vector.element);
}

void load_weights(const sample_rows *rows, ir_value j, ir_value guard, ir_value *weights)
{
    ir_access access = rows->vector;

    access.cache = IR_CACHE_TABLE;
    ir_load(rows->b, access, ir_mad(rows->b, j, scalar_bytes_of(rows), rows->table), guard, weights);
}

/* As overlap_gain_row() finds it, with the wide arithmetic done once for all rows. */
static ir_value gain_row(const sample_rows *rows, ir_value row)
{
    ir_builder *b = rows->b;
    const int64_t full = overlap_depth(rows->o) - 1;
    const int64_t last = overlap_gain_rows(rows->o) - 1;
    const ir_value zero = ir_int(b, IR_I32, 0);
    const ir_value repeated = ir_max(b, ir_plus(b, rows->frames, -1 - full), zero);
    const ir_value rising = ir_add(b, clamped_index(b, rows->row, 0, full), row);
    const ir_value falling = ir_add(b, clamped_index(b, ir_sub(b, rows->row, repeated), -rows->count, last), row);

    return ir_min(b, ir_max(b, ir_min(b, rising, ir_plus(b, zero, full)), falling), ir_plus(b, zero, last));
}

/* Whether the scalar `at`, counted from the first row's start, is stored. */
static ir_value is_stored(const sample_rows *rows, ir_value at)
{
    ir_builder *b = rows->b;
    const ir_value before = ir_times(b, rows->row, -rows->o->hop);
    const int64_t scalars = rows->count * rows->o->hop;
    const ir_value first = clamped_index(b, ir_add(b, rows->first, before), 0, scalars);
    const ir_value end = clamped_index(b, ir_add(b, rows->end, before), 0, scalars);

    return ir_and(b, ir_not(b, ir_less(b, at, first)), ir_less(b, at, end));
}

/* As one vector where all of it is stored, side by side and aligned. */
void store_samples(const sample_rows *rows, ir_value row, ir_value column, const ir_value *sums)
{
    ir_builder *b = rows->b;
    const overlap_add *o = rows->o;
    const int count = rows->vector.count;
    const int64_t bytes = scalar_bytes_of(rows);
    const int64_t step = o->out_stride * bytes;
    const ir_value origin =
        ir_mad(b, ir_plus(b, ir_times(b, rows->row, o->hop / o->parts), -o->start / o->parts), step, rows->out);
    const ir_value at = ir_mad(b, row, o->hop, column);
    const ir_value address = ir_mad(b, ir_mad(b, row, o->hop / o->parts, ir_div(b, column, o->parts)), step, origin);
    ir_access access = rows->vector;
    ir_value whole = ir_bool(b, false);
    ir_value samples[IR_MAX_VECTOR];

    load_weights(rows, ir_plus(b, ir_mad(b, gain_row(rows, row), o->hop, column), o->n), IR_NONE, samples);
    for (int i = 0; i < count; i++)
        samples[i] = ir_mul(b, sums[i], samples[i]);
    access.cache = IR_CACHE_STREAMING;
    if (count > 1 && o->out_stride == o->parts) {
        const ir_value aligned =
            ir_is(b, ir_rem(b, ir_plus(b, rows->out, o->start * (count - 1) * bytes), count * bytes), 0);

        whole = ir_and(b, aligned, ir_and(b, is_stored(rows, at), is_stored(rows, ir_plus(b, at, count - 1))));
        ir_store(b, access, address, whole, samples);
    }
    access.count = 1;
    ir_if(b, ir_not(b, whole));
    for (int i = 0; i < count; i++)
        ir_store(b, access, ir_plus(b, address, i / o->parts * step + i % o->parts * bytes),
                 is_stored(rows, ir_plus(b, at, i)), &samples[i]);
    ir_end(b);
}
