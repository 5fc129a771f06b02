#include "plot/lettering.h"

#include <math.h>

#define PEN_WIDTH 1.4

enum { MAX_STROKES = 6, ARC_SEGMENTS = 16, LETTER_GAP = 3, CHARACTERS = 128 };

/* In pixels, with y upwards from the baseline. Whole numbers fall on the centres of pixels, which keeps stems sharp. */
typedef struct stroke {
    enum { STROKE_END, STROKE_LINE, STROKE_ARC } shape;
    double x, y;             /* a line's start, or an arc's centre */
    double other_x, other_y; /* a line's end, or an arc's radii */
    double from, to;         /* an arc's ends in degrees */
} stroke;

typedef struct glyph {
    int width;
    stroke strokes[MAX_STROKES];
} glyph;

/* clang-format off */
#define LINE(x0, y0, x1, y1) {STROKE_LINE, x0, y0, x1, y1, 0, 0}
#define ARC(x, y, radius_x, radius_y, from, to) {STROKE_ARC, x, y, radius_x, radius_y, from, to}
#define BOWL ARC(3, 4, 3, 4, 0, 360)

static const glyph glyphs[CHARACTERS] = {
    [' '] = {.width = 2},
    ['('] = {3, {ARC(6, 5, 6, 9, 123, 237)}},
    [')'] = {3, {ARC(-3, 5, 6, 9, -57, 57)}},
    ['-'] = {5, {LINE(0, 5, 5, 5)}},
    ['.'] = {1, {ARC(0.5, 0.4, 0.4, 0.4, 0, 360)}},
    ['/'] = {4, {LINE(0, -1, 4, 12)}},
    ['0'] = {6, {ARC(3, 7, 3, 4, 0, 180), ARC(3, 4, 3, 4, 180, 360), LINE(0, 4, 0, 7), LINE(6, 4, 6, 7)}},
    ['1'] = {6, {LINE(3, 0, 3, 11), LINE(3, 11, 0.3, 9.5), LINE(0.3, 0, 5.7, 0)}},
    ['2'] = {6, {ARC(2.9, 8.2, 2.9, 2.8, -40, 160), LINE(5.1, 6.4, 0, 0), LINE(0, 0, 6, 0)}},
    ['3'] = {6, {ARC(2.8, 8.5, 2.8, 2.5, -95, 150), ARC(2.8, 3, 3.2, 3, -150, 95)}},
    ['4'] = {6, {LINE(5, 0, 5, 11), LINE(5, 11, -0.3, 3), LINE(-0.3, 3, 6.6, 3)}},
    ['5'] = {6, {LINE(5.4, 11, 0.9, 11), LINE(0.9, 11, 0.5, 6.1), ARC(2.7, 3.5, 3.3, 3.5, -145, 131)}},
    ['6'] = {6, {ARC(3, 3.5, 3, 3.5, 0, 360), ARC(3.8, 5.5, 3.8, 5.5, 66, 180), LINE(0, 5.5, 0, 3.5)}},
    ['7'] = {6, {LINE(0, 11, 6, 11), LINE(6, 11, 2, 0)}},
    ['8'] = {6, {ARC(3, 8.5, 2.7, 2.5, 0, 360), ARC(3, 3, 3.1, 3, 0, 360)}},
    ['9'] = {6, {ARC(3, 7.5, 3, 3.5, 0, 360), ARC(2.2, 5.5, 3.8, 5.5, -114, 0), LINE(6, 5.5, 6, 7.5)}},
    ['B'] = {7, {LINE(0, 0, 0, 11), LINE(0, 11, 3.5, 11), LINE(0, 6, 3.5, 6), LINE(0, 0, 3.5, 0),
                 ARC(3.5, 8.5, 3, 2.5, -90, 90), ARC(3.5, 3, 3.5, 3, -90, 90)}},
    ['F'] = {5, {LINE(0, 0, 0, 11), LINE(0, 11, 6, 11), LINE(0, 6, 5, 6)}},
    ['G'] = {9, {ARC(5.2, 5.5, 5.2, 5.5, 48, 317), LINE(9, 1.7, 9, 5), LINE(9, 5, 5.5, 5)}},
    ['H'] = {8, {LINE(0, 0, 0, 11), LINE(8, 0, 8, 11), LINE(0, 6, 8, 6)}},
    ['M'] = {10, {LINE(0, 0, 0, 11), LINE(0.3, 11, 5, 2), LINE(5, 2, 9.7, 11), LINE(10, 11, 10, 0)}},
    ['P'] = {6, {LINE(0, 0, 0, 11), LINE(0, 11, 3.3, 11), LINE(0, 5, 3.3, 5), ARC(3.3, 8, 3.2, 3, -90, 90)}},
    ['T'] = {7, {LINE(0, 11, 8, 11), LINE(4, 11, 4, 0)}},
    ['a'] = {6, {BOWL, LINE(6, 0, 6, 8)}},
    ['c'] = {5, {ARC(3.4, 4, 3.4, 4, 55, 305)}},
    ['d'] = {6, {BOWL, LINE(6, 0, 6, 12)}},
    ['e'] = {6, {ARC(3.1, 4, 3.1, 4, 0, 315), LINE(0, 4, 6.2, 4)}},
    ['h'] = {6, {LINE(0, 0, 0, 12), ARC(3, 5, 3, 3, 0, 180), LINE(6, 5, 6, 0)}},
    ['i'] = {0, {LINE(0, 0, 0, 8), LINE(0, 11, 0, 11.6)}},
    ['k'] = {5, {LINE(0, 0, 0, 12), LINE(5, 8, 0.4, 4.2), LINE(0.8, 4.4, 5.4, 0)}},
    ['l'] = {0, {LINE(0, 0, 0, 12)}},
    ['m'] = {10, {LINE(0, 0, 0, 8), ARC(2.5, 5, 2.5, 3, 0, 180), LINE(5, 5, 5, 0), ARC(7.5, 5, 2.5, 3, 0, 180),
                  LINE(10, 5, 10, 0)}},
    ['n'] = {6, {LINE(0, 0, 0, 8), ARC(3, 5, 3, 3, 0, 180), LINE(6, 5, 6, 0)}},
    ['o'] = {6, {BOWL}},
    ['p'] = {6, {BOWL, LINE(0, -3, 0, 8)}},
    ['q'] = {6, {BOWL, LINE(6, -3, 6, 8)}},
    ['r'] = {3, {LINE(0, 0, 0, 8), ARC(3, 4.5, 3, 3.5, 72, 180)}},
    ['s'] = {5, {ARC(2.5, 6, 2.4, 2, 35, 270), ARC(2.5, 2, 2.6, 2, -150, 90)}},
    ['t'] = {4, {LINE(1, 10.5, 1, 2), ARC(3, 2, 2, 2, 180, 300), LINE(-0.5, 8, 4, 8)}},
    ['u'] = {6, {LINE(0, 8, 0, 3), ARC(3, 3, 3, 3, 180, 360), LINE(6, 0, 6, 8)}},
    ['w'] = {9, {LINE(-0.3, 8, 2, 0), LINE(2, 0, 4.5, 8), LINE(4.5, 8, 7, 0), LINE(7, 0, 9.3, 8)}},
    ['y'] = {6, {LINE(0, 8, 3.1, 0), LINE(6, 8, 2, -2.7), LINE(2, -2.7, 0.5, -3)}},
    ['z'] = {5, {LINE(0, 8, 5, 8), LINE(5, 8, 0, 0), LINE(0, 0, 5, 0)}},
};
/* clang-format on */

typedef struct cursor {
    image *canvas;
    point start;
    bool upwards;
    pen with;
    double advance;
} cursor;

static const glyph *glyph_of(char character)
{
    return &glyphs[(unsigned char)character % CHARACTERS];
}

double lettering_width(const char *text)
{
    double width = 1 - LETTER_GAP;

    for (; *text; text++)
        width += glyph_of(*text)->width + LETTER_GAP;
    return width;
}

static point place(const cursor *w, double x, double y)
{
    x += w->advance;
    return w->upwards ? (point){w->start.x - y, w->start.y - x} : (point){w->start.x + x, w->start.y - y};
}

static point place_on_arc(const cursor *w, const stroke *s, int segment)
{
    const double angle = (s->from + (s->to - s->from) * segment / ARC_SEGMENTS) * M_PI / 180;

    return place(w, s->x + s->other_x * cos(angle), s->y + s->other_y * sin(angle));
}

static void draw_stroke(const cursor *w, const stroke *s)
{
    if (s->shape == STROKE_LINE)
        canvas_line(w->canvas, place(w, s->x, s->y), place(w, s->other_x, s->other_y), w->with);
    for (int i = 0; s->shape == STROKE_ARC && i < ARC_SEGMENTS; i++)
        canvas_line(w->canvas, place_on_arc(w, s, i), place_on_arc(w, s, i + 1), w->with);
}

void lettering_draw(image *canvas, const char *text, point start, bool upwards, colour ink)
{
    cursor w = {canvas, {floor(start.x) + 0.5, floor(start.y) + 0.5}, upwards, {ink, PEN_WIDTH}, 0};

    for (; *text; text++) {
        const glyph *g = glyph_of(*text);

        for (int i = 0; i < MAX_STROKES; i++)
            draw_stroke(&w, &g->strokes[i]);
        w.advance += g->width + LETTER_GAP;
    }
}
