#include "plot/canvas.h"

#include "base/parse.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

enum { RGB = 3 };

static double clamp_to_unit(double value)
{
    return fmin(fmax(value, 0), 1);
}

static uint8_t *pixel_at(image *canvas, int x, int y)
{
    return canvas->samples + (y * canvas->width + x) * RGB;
}

bool canvas_create(image *canvas, int width, int height)
{
    *canvas = (image){width, height, RGB, 1, NULL};
    if (!image_allocate(canvas))
        return false;
    canvas_fill(canvas, 0, 0, width, height, (colour){{255, 255, 255}});
    return true;
}

void canvas_fill(image *canvas, int x, int y, int width, int height, colour ink)
{
    for (int row = MAX(y, 0); row < MIN(y + height, canvas->height); row++)
        for (int column = MAX(x, 0); column < MIN(x + width, canvas->width); column++)
            memcpy(pixel_at(canvas, column, row), ink.channel, RGB);
}

static double distance_to_line(point p, point from, point to)
{
    const double dx = to.x - from.x, dy = to.y - from.y, px = p.x - from.x, py = p.y - from.y;
    const double along = dx == 0 && dy == 0 ? 0 : clamp_to_unit((px * dx + py * dy) / (dx * dx + dy * dy));

    return hypot(px - along * dx, py - along * dy);
}

void canvas_line(image *canvas, point from, point to, pen with)
{
    const double reach = with.width / 2 + 0.5;
    const int left = (int)fmax(fmin(from.x, to.x) - reach, 0), top = (int)fmax(fmin(from.y, to.y) - reach, 0);
    const int right = (int)fmin(fmax(from.x, to.x) + reach, (double)canvas->width - 1);
    const int bottom = (int)fmin(fmax(from.y, to.y) + reach, (double)canvas->height - 1);

    for (int y = top; y <= bottom; y++) {
        for (int x = left; x <= right; x++) {
            const double cover = clamp_to_unit(reach - distance_to_line((point){x + 0.5, y + 0.5}, from, to));
            uint8_t *pixel = pixel_at(canvas, x, y);

            for (int c = 0; c < RGB; c++)
                pixel[c] = (uint8_t)fmin(pixel[c], 255.5 + cover * (with.ink.channel[c] - 255));
        }
    }
}

colour heat_colour(double share)
{
    static const colour stops[] = {{{2, 2, 12}},     {{30, 16, 72}},   {{80, 20, 116}},
                                   {{132, 34, 118}}, {{184, 52, 100}}, {{226, 84, 62}},
                                   {{248, 138, 30}}, {{252, 198, 62}}, {{253, 252, 190}}};
    const int last = (int)COUNT_OF(stops) - 1;
    const double position = clamp_to_unit(share) * last;
    const int below = MIN((int)position, last - 1);
    colour mixed = {{128, 128, 128}};

    for (int c = 0; c < RGB && !isnan(share); c++) {
        const double from = stops[below].channel[c], to = stops[below + 1].channel[c];

        mixed.channel[c] = (uint8_t)lround(from + (position - below) * (to - from));
    }
    return mixed;
}
