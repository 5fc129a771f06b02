/* A chart's axis: its range in a fitting unit, its title, and ticks at round numbers. */
#ifndef CLI_AXIS_H
#define CLI_AXIS_H

#include "plot/levels.h"

#include <stdbool.h>

enum { MAX_TICKS = 32, TICK_LABEL_BYTES = 32 };

typedef struct chart_axis {
    interval range;
    const char *title;
} chart_axis;

typedef struct tick {
    double share; /* of the way from the low end to the high one */
    char label[TICK_LABEL_BYTES];
} tick;

typedef struct tick_list {
    int count;
    tick items[MAX_TICKS];
    double widest_label; /* in pixels */
} tick_list;

/* Without a sample rate, the ranges are in samples and in cycles per sample. */
chart_axis axis_of_time(interval seconds, bool has_rate);
chart_axis axis_of_frequency(interval hertz, bool has_rate);
chart_axis axis_of_density(interval levels, bool has_rate);

/* As many ticks as have room for their labels along `pixels`. */
tick_list axis_ticks(const chart_axis *a, int pixels, bool horizontal, double digit_width);

#endif
