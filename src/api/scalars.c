#include "api/scalars.h"

#include "core/status.h"

brim_status check_scalars(const char *name, brim_precision precision, brim_input input, double input_zero,
                          brim_storage storage)
{
    static const char narrow[] = "half precision needs BRIM_FLOAT as the precision";

    if ((unsigned)input > BRIM_INPUT_BFLOAT16)
        return FAIL(BRIM_ERROR_ARGUMENT, "%s.input is %d, which is no brim_input", name, (int)input);
    if ((unsigned)storage > BRIM_STORE_BFLOAT16)
        return FAIL(BRIM_ERROR_ARGUMENT, "%s.storage is %d, which is no brim_storage", name, (int)storage);
    if (input_zero != 0 && (input == BRIM_INPUT_FLOATING || input >= BRIM_INPUT_HALF))
        return FAIL(BRIM_ERROR_ARGUMENT, "%s.input_zero is %g, but %s.input is not an integer type", name, input_zero,
                    name);
    if (precision != BRIM_FLOAT && input >= BRIM_INPUT_HALF)
        return FAIL(BRIM_ERROR_ARGUMENT, "%s.input is %d, but %s", name, input, narrow);
    if (precision != BRIM_FLOAT && storage != BRIM_STORE_FLOATING)
        return FAIL(BRIM_ERROR_ARGUMENT, "%s.storage is %d, but %s", name, storage, narrow);
    return BRIM_OK;
}

scalar_type input_scalar(brim_precision precision, brim_input input)
{
    static const scalar_type scalars[] = {
        [BRIM_INPUT_INT8] = SCALAR_INT8,        [BRIM_INPUT_UINT8] = SCALAR_UINT8, [BRIM_INPUT_INT16] = SCALAR_INT16,
        [BRIM_INPUT_UINT16] = SCALAR_UINT16,    [BRIM_INPUT_INT32] = SCALAR_INT32, [BRIM_INPUT_HALF] = SCALAR_HALF,
        [BRIM_INPUT_BFLOAT16] = SCALAR_BFLOAT16};

    return input == BRIM_INPUT_FLOATING ? precision_scalar(precision) : scalars[input];
}

scalar_type output_scalar(brim_precision precision, brim_storage storage)
{
    static const scalar_type scalars[] = {[BRIM_STORE_HALF] = SCALAR_HALF, [BRIM_STORE_BFLOAT16] = SCALAR_BFLOAT16};

    return storage == BRIM_STORE_FLOATING ? precision_scalar(precision) : scalars[storage];
}
