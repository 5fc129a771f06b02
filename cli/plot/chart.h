/* Finished charts, drawn by Cairo, as PNG files. */
#ifndef CLI_CHART_H
#define CLI_CHART_H

#include "files/output.h"
#include "plot/axis.h"

/* The pixels inside the frame. Powers of two, so that the usual sizes give every bin as many. */
enum { CHART_WIDTH = 1024, CHART_HEIGHT = 512 };

typedef struct chart_frame {
    const char *title; /* printable UTF-8 */
    chart_axis x, y;
} chart_frame;

/* A place on a line, as a share of the way along it and a value. */
typedef struct chart_mark {
    double along, value;
} chart_mark;

/* Values that are spread evenly from end to end of the x axis. The marks are numbered from 1. */
typedef struct chart_trace {
    const float *values;
    int64_t count;
    const chart_mark *marks;
    int64_t mark_count;
} chart_trace;

/* Colours CHART_WIDTH columns of CHART_HEIGHT values, each from the bottom up, by the axis `z`. */
bool chart_write_heat_map(output *out, const chart_frame *frame, const float *values, const chart_axis *z);

bool chart_write_trace(output *out, const chart_frame *frame, const chart_trace *trace);

#endif
