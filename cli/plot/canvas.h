/* Drawing on an 8-bit RGB image. Pixel (x, y) covers x to x + 1, and y grows downwards. */
#ifndef CLI_CANVAS_H
#define CLI_CANVAS_H

#include "files/image.h"

typedef struct colour {
    uint8_t channel[3];
} colour;

typedef struct point {
    double x, y;
} point;

typedef struct pen {
    colour ink;
    double width;
} pen;

/* Makes a white image. */
bool canvas_create(image *canvas, int width, int height);

void canvas_fill(image *canvas, int x, int y, int width, int height, colour ink);

/* A smooth line with round ends. It only darkens, so the joints between lines do not show. */
void canvas_line(image *canvas, point from, point to, pen with);

/* From black at 0 through purple and orange to pale yellow at 1, ever lighter. NaN is grey. */
colour heat_colour(double share);

#endif
