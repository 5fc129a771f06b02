/* Gaussian blur in two transforms, whose cost does not depend on the radius.
 *
 *     blur IN.png OUT.png SIGMA
 *
 * The forward transform reads the 8-bit pixels where they lie, pads them with zeros and multiplies by the filter. */
#include "check.h"

#include <complex.h>
#include <math.h>
#include <png.h>

enum { CHANNELS = 3 };

#define PADDING_SIGMAS 4 /* the filter has died away by then, so nothing wraps around to the other edge */

/* The spectrum of a Gaussian is a Gaussian. */
static float complex *make_filter(brim_device *device, int64_t rows, int64_t columns, double sigma)
{
    const int64_t bins = columns / 2 + 1;
    float complex *filter = shared_memory(device, (size_t)(rows * bins) * sizeof *filter);

    for (int64_t y = 0; y < rows; y++) {
        for (int64_t x = 0; x < bins; x++) {
            const double frequency = hypot((double)x / (double)columns, remainder((double)y / (double)rows, 1));

            filter[y * bins + x] = (float)exp(-2 * pow(M_PI * sigma * frequency, 2));
        }
    }
    return filter;
}

/* How much of the filter falls inside the picture. Dividing by it keeps the edges from darkening. */
static double share_inside(int64_t position, int64_t length, double sigma)
{
    const double middle = (double)position + 0.5;

    return (erf(middle / (M_SQRT2 * sigma)) + erf(((double)length - middle) / (M_SQRT2 * sigma))) / 2;
}

static void store_pixels(uint8_t *pixels, int64_t height, int64_t width, const float *planes, const int64_t padded[2],
                         double sigma)
{
    for (int64_t y = 0; y < height; y++) {
        for (int64_t x = 0; x < width; x++) {
            const double share = share_inside(y, height, sigma) * share_inside(x, width, sigma);

            for (int64_t c = 0; c < CHANNELS; c++)
                *pixels++ = (uint8_t)fmin(fmax(planes[(c * padded[0] + y) * padded[1] + x] / share + 0.5, 0), 255);
        }
    }
}

static void blur(brim_device *device, uint8_t *pixels, int64_t height, int64_t width, double sigma)
{
    const int64_t padding = (int64_t)ceil(PADDING_SIGMAS * sigma);
    const int64_t rows = brim_next_fast_length(height + padding, BRIM_C2C);
    const int64_t columns = brim_next_fast_length(width + padding, BRIM_R2C), bins = columns / 2 + 1;
    float complex *filter = make_filter(device, rows, columns, sigma);
    void *spectrum = device_memory(device, (size_t)(CHANNELS * rows * bins) * sizeof(float complex));
    float *planes = shared_memory(device, (size_t)(CHANNELS * rows * columns) * sizeof *planes);

    /* From interleaved colours to a plane for each. */
    const brim_layout layout = {
        BRIM_LAYOUT_INIT,
        .in_stride = {width * CHANNELS, CHANNELS},
        .out_stride = {bins, 1},
        .batch_rank = 1,
        .batch = {CHANNELS},
        .batch_in_stride = {1},
        .batch_out_stride = {rows * bins},
    };
    const brim_steps steps = {BRIM_STEPS_INIT, .input = BRIM_INPUT_UINT8, .input_length = {height, width},
                              .spectrum = filter};
    const brim_fft forward = {BRIM_FFT_INIT,        .kind = BRIM_R2C,  .rank = 2,
                              .n = {rows, columns}, .layout = &layout, .steps = &steps};
    const brim_fft inverse = {BRIM_FFT_INIT,        .kind = BRIM_C2R,  .rank = 2,
                              .n = {rows, columns}, .batch = CHANNELS, .scale = 1 / (double)(rows * columns)};

    transform_once(device, &forward, pixels, spectrum);
    transform_once(device, &inverse, spectrum, planes);
    store_pixels(pixels, height, width, planes, inverse.n, sigma);

    brim_free_host(device, planes);
    brim_free(device, spectrum);
    brim_free_host(device, filter);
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
