/* Elementary functions, as arithmetic. */
#ifndef BRIM_IR_FUNCTIONS_H
#define BRIM_IR_FUNCTIONS_H

#include "ir/butterfly.h"

/* exp(sign * 2 pi i k / n) for an integer k from 0 to about n, to about one unit in the last place. On a GPU these two
 * dozen instructions cost less than looking up a root that each thread finds in a different cache line. */
ir_complex ir_root(ir_builder *b, ir_type type, ir_value k, int64_t n, int sign);

/* 10 log10(power), for a power that is not negative. */
ir_value ir_decibels(ir_builder *b, ir_value power);

#endif
