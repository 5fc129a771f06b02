/* Gaussian blur as one convolution, whose cost hardly depends on the radius.
 *
 *     blur IN.png OUT.png SIGMA
 *
 * The plan reads the 8-bit pixels where they lie, with their colours interleaved. */
#include "check.h"

#include <math.h>
#include <png.h>

enum { CHANNELS = 3 };

#define RADIUS_SIGMAS 4 /* the filter has died away by then */

/* Taps beyond the picture's own size would reach no pixel. */
static int64_t radius_of(double sigma, int64_t length)
{
    return (int64_t)fmin(ceil(RADIUS_SIGMAS * sigma), (double)length - 1);
}

static float *make_taps(brim_device *device, int64_t rows, int64_t columns, double sigma)
{
    float *taps = shared_memory(device, (size_t)(rows * columns) * sizeof *taps);

    for (int64_t y = 0; y < rows; y++) {
        for (int64_t x = 0; x < columns; x++) {
            const double distance = hypot((double)x - (double)(columns - 1) / 2, (double)y - (double)(rows - 1) / 2);

            taps[y * columns + x] = (float)(exp(-pow(distance / sigma, 2) / 2) / (2 * M_PI * sigma * sigma));
        }
    }
    return taps;
}

/* How much of the filter falls inside the picture. Dividing by it keeps the edges from darkening. */
static double share_inside(int64_t position, int64_t length, double sigma)
{
    const double middle = (double)position + 0.5;

    return (erf(middle / (M_SQRT2 * sigma)) + erf(((double)length - middle) / (M_SQRT2 * sigma))) / 2;
}

static void store_pixels(uint8_t *pixels, int64_t height, int64_t width, const float *blurred, double sigma)
{
    for (int64_t y = 0; y < height; y++) {
        for (int64_t x = 0; x < width; x++) {
            const double share = share_inside(y, height, sigma) * share_inside(x, width, sigma);

            for (int c = 0; c < CHANNELS; c++)
                *pixels++ = (uint8_t)fmin(fmax(*blurred++ / share + 0.5, 0), 255);
        }
    }
}

static void blur(brim_device *device, uint8_t *pixels, int64_t height, int64_t width, double sigma)
{
    const int64_t rows = 2 * radius_of(sigma, height) + 1, columns = 2 * radius_of(sigma, width) + 1;
    const brim_layout colours = {BRIM_LAYOUT_INIT,
                                 .in_stride = {width * CHANNELS, CHANNELS},
                                 .out_stride = {width * CHANNELS, CHANNELS},
                                 .batch_rank = 1,
                                 .batch = {CHANNELS},
                                 .batch_in_stride = {1},
                                 .batch_out_stride = {1}};
    const brim_convolution convolution = {BRIM_CONVOLUTION_INIT, .mode = BRIM_SAME,       .rank = 2,
                                          .n = {height, width},  .taps = {rows, columns}, .input = BRIM_INPUT_UINT8,
                                          .layout = &colours};
    float *taps = make_taps(device, rows, columns, sigma);
    float *blurred = shared_memory(device, (size_t)(height * width * CHANNELS) * sizeof *blurred);

    convolve_once(device, &convolution, taps, pixels, blurred);
    store_pixels(pixels, height, width, blurred, sigma);
    brim_free_host(device, blurred);
    brim_free_host(device, taps);
}

static void check_png(int succeeded, const png_image *image, const char *path)
{
    if (!succeeded) {
        fprintf(stderr, "%s: %s\n", path, image->message);
        exit(EXIT_FAILURE);
    }
}

int main(int argc, char **argv)
{
    const double sigma = argc == 4 ? strtod(argv[3], NULL) : 0;
    png_image image = {.version = PNG_IMAGE_VERSION};
    brim_device *device;

    if (!(sigma >= 1 && sigma <= 1000)) {
        fputs("usage: blur IN.png OUT.png SIGMA, with SIGMA from 1 to 1000 pixels\n", stderr);
        return EXIT_FAILURE;
    }
    check(brim_device_open(&device, NULL));
    check_png(png_image_begin_read_from_file(&image, argv[1]), &image, argv[1]);
    image.format = PNG_FORMAT_RGB;

    uint8_t *pixels = shared_memory(device, (size_t)image.height * image.width * CHANNELS);

    check_png(png_image_finish_read(&image, &(png_color){255, 255, 255}, pixels, 0, NULL), &image, argv[1]);
    blur(device, pixels, image.height, image.width, sigma);
    check_png(png_image_write_to_file(&image, argv[2], 0, pixels, 0, NULL), &image, argv[2]);

    brim_free_host(device, pixels);
    brim_device_close(device);
    return EXIT_SUCCESS;
}
