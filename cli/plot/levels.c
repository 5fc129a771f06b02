#include "plot/levels.h"

#include <math.h>
#include <stdbool.h>

#define LEAST_SPAN 10.0 /* dB: a flat spectrum should look flat */
#define DARK_SHARE 0.05 /* of the values that fall off the dark end: contrast against detail in the noise */
#define HEADROOM 0.05   /* of a line's range, left free above and below it */
#define FLOOR_LIFT 1.0  /* dB from black up to a flat floor, so that a dip in it shows */

enum {
    GREATEST_SPAN = 120, /* dB: what lies further under the peak is mostly rounding error */
    STEPS_PER_DECIBEL = 2,
    STEPS = GREATEST_SPAN * STEPS_PER_DECIBEL
};

float decibels(double power)
{
    return (float)(10 * log10(power));
}

/* The least and the greatest of the values that are finite, widened if they are close or there are none. */
static interval levels_extent(const float *values, int64_t count)
{
    interval extent = {INFINITY, -INFINITY};

    for (int64_t i = 0; i < count; i++) {
        if (isfinite(values[i])) {
            extent.low = values[i] < extent.low ? values[i] : extent.low;
            extent.high = values[i] > extent.high ? values[i] : extent.high;
        }
    }
    if (extent.high < extent.low)
        extent.low = extent.high = 0;
    extent.low = fmin(extent.low, extent.high - LEAST_SPAN);
    return extent;
}

interval levels_around_line(const float *values, int64_t count)
{
    const interval extent = levels_extent(values, count);
    const double headroom = HEADROOM * (extent.high - extent.low);

    return (interval){extent.low - headroom, extent.high + headroom};
}

static interval floor_and_peak(const float *values, int64_t count)
{
    const double peak = levels_extent(values, count).high;
    int64_t histogram[STEPS + 1] = {0}, finite = 0, darker = 0;
    int step = STEPS;

    for (int64_t i = 0; i < count; i++) {
        if (isfinite(values[i])) {
            const double under = (peak - values[i]) * STEPS_PER_DECIBEL;

            histogram[under < STEPS ? (int)under : STEPS]++;
            finite++;
        }
    }
    while (step > 0 && (double)(darker += histogram[step]) < DARK_SHARE * (double)finite)
        step--;
    return (interval){peak - (double)step / STEPS_PER_DECIBEL, peak};
}

interval levels_down_from_peak(const float *values, int64_t count)
{
    const interval found = floor_and_peak(values, count);

    return (interval){fmin(found.low, found.high - LEAST_SPAN), found.high};
}

/* Where most of the picture is silence, that is the floor, and the rest is signal. */
static bool is_mostly_silent(const float *values, int64_t count)
{
    int64_t silent = 0;

    for (int64_t i = 0; i < count; i++)
        silent += values[i] == -INFINITY;
    return silent > count / 2;
}

interval levels_up_from_floor(const float *values, int64_t count)
{
    const interval found = floor_and_peak(values, count);

    if (found.high - found.low >= LEAST_SPAN || is_mostly_silent(values, count))
        return levels_down_from_peak(values, count);
    return (interval){found.low - FLOOR_LIFT, fmax(found.high, found.low - FLOOR_LIFT + LEAST_SPAN)};
}
