#ifndef CLI_PALETTE_H
#define CLI_PALETTE_H

#include <stdint.h>

/* As 0xRRGGBB: from black at 0 through purple and orange to pale yellow at 1, ever lighter. NaN is grey. */
uint32_t heat_colour(double share);

#endif
