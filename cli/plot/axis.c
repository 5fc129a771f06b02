#include "plot/axis.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define TICK_GAP 44.0 /* least pixels between labels: easy reading against clutter */

typedef struct unit {
    double size;
    double from; /* used where the axis reaches this far */
    const char *title;
} unit;

/* `units` go downwards, and the last is used from 0. */
static chart_axis in_fitting_unit(interval range, const unit *units)
{
    while (fmax(fabs(range.low), fabs(range.high)) < units->from)
        units++;
    return (chart_axis){{range.low / units->size, range.high / units->size}, units->title};
}

chart_axis axis_of_time(interval seconds, bool has_rate)
{
    static const unit units[] = {{3600, 18000, "Time (h)"},
                                 {60, 600, "Time (min)"},
                                 {1, 1, "Time (s)"},
                                 {1e-3, 1e-3, "Time (ms)"},
                                 {1e-6, 0, "Time (us)"}};

    return has_rate ? in_fitting_unit(seconds, units) : (chart_axis){seconds, "Time (samples)"};
}

chart_axis axis_of_frequency(interval hertz, bool has_rate)
{
    static const unit units[] = {{1e9, 1e10, "Frequency (GHz)"},
                                 {1e6, 1e6, "Frequency (MHz)"},
                                 {1e3, 3e3, "Frequency (kHz)"},
                                 {1, 0, "Frequency (Hz)"}};

    return has_rate ? in_fitting_unit(hertz, units) : (chart_axis){hertz, "Frequency (cycles/sample)"};
}

chart_axis axis_of_density(interval levels, bool has_rate)
{
    return (chart_axis){levels, has_rate ? "Power density (dB/Hz)" : "Power density (dB)"};
}

/* The least of 1, 2 and 5 times a power of ten from `least` up. */
static double round_step(double least)
{
    const double power = pow(10, floor(log10(least)));

    if (least <= power)
        return power;
    if (least <= 2 * power)
        return 2 * power;
    return least <= 5 * power ? 5 * power : 10 * power;
}

static tick_list ticks_at_least(interval range, double least_step, double digit_width)
{
    const double step = round_step(least_step), first = ceil(range.low / step - 1e-9);
    const int decimals = (int)fmin(fmax(ceil(-log10(step) - 1e-9), 0), TICK_LABEL_BYTES);
    tick_list ticks = {0};

    for (; ticks.count < MAX_TICKS; ticks.count++) {
        const double value = (first + ticks.count) * step;
        tick *t = &ticks.items[ticks.count];

        t->share = (value - range.low) / (range.high - range.low);
        if (!(t->share > -1e-6 && t->share < 1 + 1e-6))
            break;
        snprintf(t->label, sizeof t->label, "%.*f", decimals, value);
        ticks.widest_label = fmax(ticks.widest_label, (double)strlen(t->label) * digit_width);
    }
    return ticks;
}

tick_list axis_ticks(const chart_axis *a, int pixels, bool horizontal, double digit_width)
{
    const double per_pixel = (a->range.high - a->range.low) / pixels;
    const tick_list dense = ticks_at_least(a->range, TICK_GAP * per_pixel, digit_width);

    return horizontal ? ticks_at_least(a->range, (TICK_GAP + dense.widest_label) * per_pixel, digit_width) : dense;
}
