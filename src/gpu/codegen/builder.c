#include "gpu/codegen/builder.h"

#include "gpu/plan/tables.h"

static void load_entry(const pass_builder *pb, ir_type type, int count, table_offset table, ir_value index,
                       ir_value guard, ir_value *values)
{
    ir_builder *b = pb->b;
    const ir_value offset = ir_times(b, index, count * (int64_t)ir_type_bytes(type));
    const ir_value address = ir_plus(b, ir_add(b, ir_parameter(b, IR_I64, PARAMETER_TABLES), offset), table);

    ir_load(b, (ir_access){IR_GLOBAL, type, count, IR_CACHE_TABLE}, address, guard, values);
}

ir_value table_value(const pass_builder *pb, ir_type type, table_offset table, ir_value index, ir_value guard)
{
    ir_value value;

    load_entry(pb, type, 1, table, index, guard, &value);
    return value;
}

ir_complex table_complex(const pass_builder *pb, table_offset table, ir_value index, ir_value guard)
{
    ir_value parts[2];

    load_entry(pb, pb->real, 2, table, index, guard, parts);
    return (ir_complex){parts[0], parts[1]};
}

ir_complex table_twiddle(const pass_builder *pb, table_offset table, int step, int columns, ir_value j, int power)
{
    if (twiddle_is_stored(step, power))
        return table_complex(pb, table, ir_plus(pb->b, j, (int64_t)twiddle_row(step, power) * columns), IR_NONE);

    const ir_complex coarse = table_twiddle(pb, table, step, columns, j, power - power % step);

    return ir_cmul(pb->b, coarse, table_twiddle(pb, table, step, columns, j, power % step));
}
