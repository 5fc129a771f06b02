/* Finished charts, as PNG files. */
#ifndef CLI_CHART_H
#define CLI_CHART_H

#include "files/output.h"
#include "plot/axis.h"

/* The pixels inside the frame. Powers of two, so that the usual sizes give every bin as many. */
enum { CHART_WIDTH = 1024, CHART_HEIGHT = 512 };

/* Colours CHART_WIDTH columns of CHART_HEIGHT values, each from the bottom up, by the axis `z`. */
bool chart_write_heat_map(output *out, const float *values, const axis *x, const axis *y, const axis *z);

/* Draws a line through `count` values that are spread evenly from end to end of `x`. */
bool chart_write_trace(output *out, const float *values, int64_t count, const axis *x, const axis *y);

#endif
