#include "plot/chart.h"

#include "base/report.h"
#include "files/image.h"
#include "plot/palette.h"

#include <cairo.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#define TRACE_WIDTH 1.4

/* In pixels. */
enum {
    FONT_SIZE = 16,
    LETTER_HEIGHT = 12, /* of digits and capitals */
    MARGIN = 20,
    TICK_LENGTH = 5,
    LABEL_GAP = 10, /* from the frame to a tick's label */
    TITLE_GAP = 16, /* from there to the title */
    BAR_GAP = 20,
    BAR_WIDTH = 20,
    MARK_RADIUS = 4,
    TOP = MARGIN + LETTER_HEIGHT + TITLE_GAP,
    BOTTOM = TOP + CHART_HEIGHT,
    FULL_HEIGHT = BOTTOM + LABEL_GAP + LETTER_HEIGHT + TITLE_GAP + LETTER_HEIGHT + MARGIN
};

enum { PAPER = 0xffffff, TEXT_INK = 0x18181c, GRID_INK = 0xe2e4e8, TRACE_INK = 0x1654a8, MARK_INK = 0xd02020 };

typedef struct chart {
    cairo_t *cairo;
    int left;
    tick_list x_ticks, y_ticks, z_ticks;
} chart;

/* ---- Cairo's side ---- */

/* Cairo keeps its first failure, and does nothing after it. */
static cairo_t *create_canvas(int width, int height)
{
    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, width, height);
    cairo_t *cairo = cairo_create(surface);
    cairo_font_options_t *options = cairo_font_options_create();

    cairo_surface_destroy(surface);
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY); /* whatever suits this machine's screen */
    cairo_set_font_options(cairo, options);
    cairo_font_options_destroy(options);
    cairo_select_font_face(cairo, "sans-serif", CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_NORMAL);
    cairo_set_font_size(cairo, FONT_SIZE);
    return cairo;
}

static void use_ink(cairo_t *cairo, uint32_t ink)
{
    cairo_set_source_rgb(cairo, (ink >> 16) / 255.0, (ink >> 8 & 255) / 255.0, (ink & 255) / 255.0);
}

static void fill(cairo_t *cairo, int x, int y, int width, int height)
{
    cairo_rectangle(cairo, x, y, width, height);
    cairo_fill(cairo);
}

static double text_width(cairo_t *cairo, const char *text)
{
    cairo_text_extents_t extents;

    cairo_text_extents(cairo, text, &extents);
    return extents.x_advance;
}

typedef enum text_placing { STARTING, CENTRED, ENDING, CENTRED_UPWARDS } text_placing;

/* The point is on the baseline. */
static void draw_text(cairo_t *cairo, const char *text, double x, double y, text_placing placing)
{
    const double before = placing == STARTING ? 0 : text_width(cairo, text) / (placing == ENDING ? 1 : 2);

    cairo_save(cairo);
    cairo_translate(cairo, round(x), round(y));
    if (placing == CENTRED_UPWARDS)
        cairo_rotate(cairo, -M_PI / 2);
    cairo_move_to(cairo, -round(before), 0);
    cairo_show_text(cairo, text);
    cairo_new_path(cairo);
    cairo_restore(cairo);
}

static uint32_t *row_of(cairo_surface_t *surface, int y)
{
    return (uint32_t *)(cairo_image_surface_get_data(surface) + (ptrdiff_t)y * cairo_image_surface_get_stride(surface));
}

static bool is_sound(cairo_t *cairo, const output *out)
{
    return cairo_status(cairo) == CAIRO_STATUS_SUCCESS ||
           FAIL("cannot draw %s: %s", out->name, cairo_status_to_string(cairo_status(cairo)));
}

/* Cairo's own PNG writer compresses harder, and takes several times as long. */
static bool write_canvas(cairo_t *cairo, output *out)
{
    cairo_surface_t *surface = cairo_get_target(cairo);
    image picture = image_plain(cairo_image_surface_get_width(surface), FULL_HEIGHT, 3, 8);

    if (!is_sound(cairo, out) || !image_allocate(&picture))
        return false;

    uint8_t *next = picture.samples;

    cairo_surface_flush(surface);
    for (int y = 0; y < FULL_HEIGHT; y++)
        for (const uint32_t *pixel = row_of(surface, y), *end = pixel + picture.width; pixel < end; pixel++)
            for (int shift = 16; shift >= 0; shift -= 8)
                *next++ = (uint8_t)(*pixel >> shift);

    const bool written = image_write_png(out, &picture);

    free(picture.samples);
    return written;
}

/* ---- Frames and axes ---- */

static double share_of(double value, const chart_axis *a)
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

/* What is drawn inside it comes later. */
static void draw_frame(cairo_t *cairo, int left, int width)
{
    fill(cairo, left - 1, TOP - 1, width + 2, CHART_HEIGHT + 2);
}

static void draw_horizontal_axis(const chart *c, const char *title)
{
    const int baseline = BOTTOM + LABEL_GAP + LETTER_HEIGHT;

    for (const tick *t = c->x_ticks.items; t < c->x_ticks.items + c->x_ticks.count; t++) {
        const int x = c->left + pixel_of(t, CHART_WIDTH);

        fill(c->cairo, x, BOTTOM + 1, 1, TICK_LENGTH);
        draw_text(c->cairo, t->label, x, baseline, CENTRED);
    }
    draw_text(c->cairo, title, c->left + CHART_WIDTH / 2.0, baseline + TITLE_GAP + LETTER_HEIGHT, CENTRED);
}

/* `edge` is the frame's outer edge. */
static void draw_vertical_axis(cairo_t *cairo, const tick_list *ticks, const char *title, int edge, bool on_right)
{
    const int title_distance = side_room(ticks) - MARGIN;

    for (const tick *t = ticks->items; t < ticks->items + ticks->count; t++) {
        const int y = BOTTOM - 1 - pixel_of(t, CHART_HEIGHT);

        fill(cairo, on_right ? edge : edge - TICK_LENGTH, y, TICK_LENGTH, 1);
        draw_text(cairo, t->label, on_right ? edge + LABEL_GAP : edge - LABEL_GAP, y + LETTER_HEIGHT / 2.0,
                  on_right ? STARTING : ENDING);
    }
    draw_text(cairo, title, on_right ? edge + title_distance : edge - title_distance + LETTER_HEIGHT,
              TOP + CHART_HEIGHT / 2.0, CENTRED_UPWARDS);
}

/* `z` is that of a colour bar, or NULL. */
static chart begin_chart(const chart_frame *frame, const chart_axis *z)
{
    cairo_t *scratch = create_canvas(1, 1);
    const double digit_width = text_width(scratch, "0");
    chart c = {.x_ticks = axis_ticks(&frame->x, CHART_WIDTH, true, digit_width),
               .y_ticks = axis_ticks(&frame->y, CHART_HEIGHT, false, digit_width)};
    int right_room = MARGIN + (int)c.x_ticks.widest_label / 2;

    if (z) {
        c.z_ticks = axis_ticks(z, CHART_HEIGHT, false, digit_width);
        right_room = MAX(right_room, BAR_GAP + BAR_WIDTH + side_room(&c.z_ticks));
    }
    c.left = side_room(&c.y_ticks);
    c.cairo = create_canvas(c.left + CHART_WIDTH + right_room, FULL_HEIGHT);
    cairo_destroy(scratch);
    use_ink(c.cairo, PAPER);
    cairo_paint(c.cairo);
    use_ink(c.cairo, TEXT_INK);
    draw_text(c.cairo, frame->title, c.left + CHART_WIDTH / 2.0, MARGIN + LETTER_HEIGHT, CENTRED);
    draw_frame(c.cairo, c.left, CHART_WIDTH);
    draw_horizontal_axis(&c, frame->x.title);
    draw_vertical_axis(c.cairo, &c.y_ticks, frame->y.title, c.left - 1, false);
    return c;
}

static bool end_chart(const chart *c, output *out)
{
    const bool written = write_canvas(c->cairo, out);

    cairo_destroy(c->cairo);
    return written;
}

/* ---- Heat maps ---- */

static void draw_heat(const chart *c, const float *values, const chart_axis *z, int bar)
{
    enum { SHADES = 1024 }; /* finer than 8 bits a channel can show */
    cairo_surface_t *surface = cairo_get_target(c->cairo);
    uint32_t palette[SHADES + 1];

    for (int shade = 0; shade <= SHADES; shade++)
        palette[shade] = heat_colour((double)shade / SHADES);
    cairo_surface_flush(surface);
    for (int row = 0; row < CHART_HEIGHT; row++) {
        uint32_t *pixels = row_of(surface, BOTTOM - 1 - row);

        for (int column = 0; column < CHART_WIDTH; column++) {
            const double share = share_of(values[column * CHART_HEIGHT + row], z);

            pixels[c->left + column] = share >= 0 && share <= 1 ? palette[(int)(share * SHADES)] : heat_colour(share);
        }
        for (int column = 0; column < BAR_WIDTH; column++)
            pixels[bar + column] = palette[(2 * row + 1) * SHADES / (2 * CHART_HEIGHT)];
    }
    cairo_surface_mark_dirty(surface);
}

bool chart_write_heat_map(output *out, const chart_frame *frame, const float *values, const chart_axis *z)
{
    const chart c = begin_chart(frame, z);
    const int bar = c.left + CHART_WIDTH + BAR_GAP;

    draw_frame(c.cairo, bar, BAR_WIDTH);
    draw_vertical_axis(c.cairo, &c.z_ticks, z->title, bar + BAR_WIDTH + 1, true);
    if (cairo_status(c.cairo) == CAIRO_STATUS_SUCCESS)
        draw_heat(&c, values, z, bar);
    return end_chart(&c, out);
}

/* ---- Lines ---- */

static void draw_grid(const chart *c)
{
    use_ink(c->cairo, PAPER);
    fill(c->cairo, c->left, TOP, CHART_WIDTH, CHART_HEIGHT);
    use_ink(c->cairo, GRID_INK);
    for (int i = 0; i < c->x_ticks.count; i++)
        fill(c->cairo, c->left + pixel_of(&c->x_ticks.items[i], CHART_WIDTH), TOP, 1, CHART_HEIGHT);
    for (int i = 0; i < c->y_ticks.count; i++)
        fill(c->cairo, c->left, BOTTOM - 1 - pixel_of(&c->y_ticks.items[i], CHART_HEIGHT), CHART_WIDTH, 1);
}

static double across_at(const chart *c, double along)
{
    return c->left + 0.5 + along * (CHART_WIDTH - 1);
}

static double height_of(double value, const chart_axis *y)
{
    return BOTTOM - 0.5 - fmin(fmax(share_of(value, y), 0), 1) * (CHART_HEIGHT - 1);
}

/* Values that share a pixel are drawn as their whole range, so that no narrow peak is lost. */
static void draw_line(const chart *c, const chart_trace *trace, const chart_axis *y)
{
    const int64_t group = MAX(trace->count / CHART_WIDTH, 1);

    for (int64_t first = 0; first < trace->count; first += group) {
        const int64_t end = MIN(first + group, trace->count);
        const double across = across_at(c, (double)(first + end - 1) / 2 / (double)MAX(trace->count - 1, 1));
        float least = trace->values[first], most = least;

        for (int64_t i = first; i < end; i++) {
            least = fminf(least, trace->values[i]);
            most = fmaxf(most, trace->values[i]);
        }

        const bool rises = trace->values[first] < trace->values[end - 1];

        cairo_line_to(c->cairo, across, height_of(rises ? least : most, y));
        cairo_line_to(c->cairo, across, height_of(rises ? most : least, y));
    }
    use_ink(c->cairo, TRACE_INK);
    cairo_set_line_width(c->cairo, TRACE_WIDTH);
    cairo_set_line_join(c->cairo, CAIRO_LINE_JOIN_BEVEL);
    cairo_set_line_cap(c->cairo, CAIRO_LINE_CAP_ROUND);
    cairo_set_antialias(c->cairo, CAIRO_ANTIALIAS_FAST);
    cairo_stroke(c->cairo);
}

static void draw_marks(const chart *c, const chart_trace *trace, const chart_axis *y)
{
    char number[sizeof "9223372036854775807"];

    use_ink(c->cairo, MARK_INK);
    for (int64_t i = 0; i < trace->mark_count; i++) {
        const double across = across_at(c, trace->marks[i].along), height = height_of(trace->marks[i].value, y);

        (void)snprintf(number, sizeof number, "%" PRId64, i + 1);
        cairo_arc(c->cairo, across, height, MARK_RADIUS, 0, 2 * M_PI);
        cairo_fill(c->cairo);
        draw_text(c->cairo, number, across + 2 * MARK_RADIUS, height + MARK_RADIUS, STARTING);
    }
}

bool chart_write_trace(output *out, const chart_frame *frame, const chart_trace *trace)
{
    const chart c = begin_chart(frame, NULL);

    draw_grid(&c);
    draw_line(&c, trace, &frame->y);
    draw_marks(&c, trace, &frame->y);
    return end_chart(&c, out);
}
