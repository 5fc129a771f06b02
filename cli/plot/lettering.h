/* The few characters that a chart's labels need, drawn with a pen, so that no font has to be installed. */
#ifndef CLI_LETTERING_H
#define CLI_LETTERING_H

#include "plot/canvas.h"

enum { LETTER_HEIGHT = 12 }; /* of digits and capitals, in pixels */

double lettering_width(const char *text);

/* `start` is the first end of the baseline. `upwards` turns the text to run from bottom to top. */
void lettering_draw(image *canvas, const char *text, point start, bool upwards, colour ink);

#endif
