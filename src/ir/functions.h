/* Elementary functions, as arithmetic. */
#ifndef BRIM_IR_FUNCTIONS_H
#define BRIM_IR_FUNCTIONS_H

#include "ir/butterfly.h"

ir_value ir_negate_if(ir_builder *b, ir_value condition, ir_value x);

/* exp(sign * 2 pi i k / n) for an integer k from 0 to about n, to about one unit in the last place. On a GPU these two
 * dozen instructions cost less than looking up a root that each thread finds in a different cache line. */
ir_complex ir_root(ir_builder *b, ir_type type, ir_value k, int64_t n, int sign);

/* re^2 + im^2. */
ir_value ir_power(ir_builder *b, ir_complex z);

/* Divides z by a power of two that brings its square within range, and adds that power to `*exponent`, a floating
 * value. */
ir_complex ir_normalize(ir_builder *b, ir_complex z, ir_value *exponent);

/* The level of a value whose power is `power`, times 2^exponent. The power is not negative or subnormal. */
ir_value ir_decibels(ir_builder *b, ir_value power, ir_value exponent);

#endif
