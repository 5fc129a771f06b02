#include "plot/chart.h"

#include "plot/lettering.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

/* In pixels. */
enum {
    MARGIN = 20,
    TICK_LENGTH = 5,
    LABEL_GAP = 10, /* from the frame to a tick's label */
    TITLE_GAP = 16, /* from there to the title */
    BAR_GAP = 20,
    BAR_WIDTH = 20,
    TOP = MARGIN,
    BOTTOM = TOP + CHART_HEIGHT,
    FULL_HEIGHT = BOTTOM + LABEL_GAP + LETTER_HEIGHT + TITLE_GAP + LETTER_HEIGHT + MARGIN
};

static const colour text_ink = {{24, 24, 28}}, grid_ink = {{226, 228, 232}};
static const pen trace_pen = {{{22, 84, 168}}, 1.4};

typedef struct chart {
    image canvas;
    int left;
    tick_list x_ticks, y_ticks;
} chart;

static double share_of(double value, const axis *a)
{
    return (value - a->range.low) / (a->range.high - a->range.low);
}

static int pixel_of(const tick *t, int pixels)
{
    return MIN((int)(t->share * pixels), pixels - 1);
}

/* The room beside a vertical axis for its labels and title. */
static int side_room(const tick_list *ticks)
{
    return LABEL_GAP + (int)ticks->widest_label + TITLE_GAP + LETTER_HEIGHT + MARGIN;
}

static void draw_frame(image *canvas, int left, int width)
{
    canvas_fill(canvas, left - 1, TOP - 1, width + 2, 1, text_ink);
    canvas_fill(canvas, left - 1, BOTTOM, width + 2, 1, text_ink);
    canvas_fill(canvas, left - 1, TOP, 1, CHART_HEIGHT, text_ink);
    canvas_fill(canvas, left + width, TOP, 1, CHART_HEIGHT, text_ink);
}

static void draw_horizontal_axis(chart *c, const char *title)
{
    const int baseline = BOTTOM + LABEL_GAP + LETTER_HEIGHT;
    const point title_start = {c->left + (CHART_WIDTH - lettering_width(title)) / 2,
                               baseline + TITLE_GAP + LETTER_HEIGHT};

    for (const tick *t = c->x_ticks.items; t < c->x_ticks.items + c->x_ticks.count; t++) {
        const int x = c->left + pixel_of(t, CHART_WIDTH);

        canvas_fill(&c->canvas, x, BOTTOM + 1, 1, TICK_LENGTH, text_ink);
        lettering_draw(&c->canvas, t->label, (point){x + 1 - lettering_width(t->label) / 2, baseline}, false, text_ink);
    }
    lettering_draw(&c->canvas, title, title_start, false, text_ink);
}

/* `edge` is the frame's outer edge. */
static void draw_vertical_axis(image *canvas, const tick_list *ticks, const char *title, int edge, bool on_right)
{
    const int title_distance = side_room(ticks) - MARGIN;
    const point title_start = {on_right ? edge + title_distance : edge - title_distance + LETTER_HEIGHT,
                               BOTTOM - (CHART_HEIGHT - lettering_width(title)) / 2};

    for (const tick *t = ticks->items; t < ticks->items + ticks->count; t++) {
        const int y = BOTTOM - 1 - pixel_of(t, CHART_HEIGHT);
        const double x = on_right ? edge + LABEL_GAP : edge - LABEL_GAP - lettering_width(t->label);

        canvas_fill(canvas, on_right ? edge : edge - TICK_LENGTH, y, TICK_LENGTH, 1, text_ink);
        lettering_draw(canvas, t->label, (point){x, y + LETTER_HEIGHT / 2.0 - 1}, false, text_ink);
    }
    lettering_draw(canvas, title, title_start, true, text_ink);
}

static bool begin_chart(chart *c, const axis *x, const axis *y, int right_room)
{
    c->x_ticks = axis_ticks(x, CHART_WIDTH, true);
    c->y_ticks = axis_ticks(y, CHART_HEIGHT, false);
    c->left = side_room(&c->y_ticks);
    right_room = MAX(right_room, MARGIN + (int)c->x_ticks.widest_label / 2);
    if (!canvas_create(&c->canvas, c->left + CHART_WIDTH + right_room, FULL_HEIGHT))
        return false;
    draw_frame(&c->canvas, c->left, CHART_WIDTH);
    draw_horizontal_axis(c, x->title);
    draw_vertical_axis(&c->canvas, &c->y_ticks, y->title, c->left - 1, false);
    return true;
}

static bool end_chart(chart *c, output *out)
{
    const bool written = image_write(out, &c->canvas);

    free(c->canvas.samples);
    return written;
}

static void draw_heat(chart *c, const float *values, const axis *z)
{
    enum { SHADES = 1024 }; /* finer than 8 bits a channel can show */
    colour palette[SHADES + 1];

    for (int shade = 0; shade <= SHADES; shade++)
        palette[shade] = heat_colour((double)shade / SHADES);
    for (int column = 0; column < CHART_WIDTH; column++) {
        for (int row = 0; row < CHART_HEIGHT; row++) {
            const double share = share_of(*values++, z);

            canvas_fill(&c->canvas, c->left + column, BOTTOM - 1 - row, 1, 1,
                        share >= 0 && share <= 1 ? palette[(int)(share * SHADES)] : heat_colour(share));
        }
    }
}

bool chart_write_heat_map(output *out, const float *values, const axis *x, const axis *y, const axis *z)
{
    const tick_list z_ticks = axis_ticks(z, CHART_HEIGHT, false);
    chart c;

    if (!begin_chart(&c, x, y, BAR_GAP + BAR_WIDTH + side_room(&z_ticks)))
        return false;

    const int bar = c.left + CHART_WIDTH + BAR_GAP;

    draw_heat(&c, values, z);
    for (int row = 0; row < CHART_HEIGHT; row++)
        canvas_fill(&c.canvas, bar, BOTTOM - 1 - row, BAR_WIDTH, 1, heat_colour((row + 0.5) / CHART_HEIGHT));
    draw_frame(&c.canvas, bar, BAR_WIDTH);
    draw_vertical_axis(&c.canvas, &z_ticks, z->title, bar + BAR_WIDTH + 1, true);
    return end_chart(&c, out);
}

static void draw_grid(chart *c)
{
    for (int i = 0; i < c->x_ticks.count; i++)
        canvas_fill(&c->canvas, c->left + pixel_of(&c->x_ticks.items[i], CHART_WIDTH), TOP, 1, CHART_HEIGHT, grid_ink);
    for (int i = 0; i < c->y_ticks.count; i++)
        canvas_fill(&c->canvas, c->left, BOTTOM - 1 - pixel_of(&c->y_ticks.items[i], CHART_HEIGHT), CHART_WIDTH, 1,
                    grid_ink);
}

static double height_of(double value, const axis *y)
{
    return BOTTOM - 0.5 - fmin(fmax(share_of(value, y), 0), 1) * (CHART_HEIGHT - 1);
}

bool chart_write_trace(output *out, const float *values, int64_t count, const axis *x, const axis *y)
{
    /* Values that share a pixel are drawn as their whole range, so that no narrow peak is lost. */
    const int64_t group = MAX(count / (2 * (int64_t)CHART_WIDTH), 1);
    point previous = {0, 0};
    chart c;

    if (!begin_chart(&c, x, y, 0))
        return false;
    draw_grid(&c);
    for (int64_t first = 0; first < count; first += group) {
        const int64_t end = MIN(first + group, count);
        const double across = c.left + 0.5 + (double)first / (double)MAX(count - 1, 1) * (CHART_WIDTH - 1);
        float least = values[first], most = values[first];

        for (int64_t i = first; i < end; i++) {
            least = fminf(least, values[i]);
            most = fmaxf(most, values[i]);
        }
        canvas_line(&c.canvas, (point){across, height_of(least, y)}, (point){across, height_of(most, y)}, trace_pen);
        if (first > 0)
            canvas_line(&c.canvas, previous, (point){across, height_of(values[first], y)}, trace_pen);
        previous = (point){across, height_of(values[end - 1], y)};
    }
    return end_chart(&c, out);
}
