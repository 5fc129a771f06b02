/* The types of a descriptor's input and output numbers. */
#ifndef BRIM_API_SCALARS_H
#define BRIM_API_SCALARS_H

#include "core/problem.h"

/* `name` is that of the descriptor with the fields `input`, `input_zero` and `storage`. */
brim_status check_scalars(const char *name, brim_precision precision, brim_input input, double input_zero,
                          brim_storage storage);

scalar_type input_scalar(brim_precision precision, brim_input input);
scalar_type output_scalar(brim_precision precision, brim_storage storage);

#endif
