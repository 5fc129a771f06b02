#include "plot/palette.h"

#include "base/parse.h"

#include <math.h>
#include <sys/param.h>

enum { RGB = 3, GREY = 0x808080 };

uint32_t heat_colour(double share)
{
    static const uint8_t stops[][RGB] = {{2, 2, 12},    {30, 16, 72},   {80, 20, 116},  {132, 34, 118}, {184, 52, 100},
                                         {226, 84, 62}, {248, 138, 30}, {252, 198, 62}, {253, 252, 190}};
    const int last = (int)COUNT_OF(stops) - 1;
    const double position = fmin(fmax(share, 0), 1) * last;
    const int below = MIN((int)position, last - 1);
    uint32_t mixed = 0;

    for (int c = 0; c < RGB; c++)
        mixed = mixed << 8 |
                (uint32_t)lround(stops[below][c] + (position - below) * (stops[below + 1][c] - stops[below][c]));
    return isnan(share) ? GREY : mixed;
}
