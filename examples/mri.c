/* Parallel MRI: a phantom, from a third of the lines of k-space as eight coils see it, by conjugate gradients (SENSE).
 *
 *     mri OUT.png
 *
 * The picture shows the phantom, the zero-filled reconstruction, and the solution. One plan multiplies by the coils'
 * sensitivities, transforms between centred arrays and applies the sampling mask; another is its adjoint. */
#include "check.h"

#include <complex.h>
#include <math.h>
#include <png.h>
#include <string.h>

enum { N = 192, PIXELS = N * N, COILS = 8, ACCELERATION = 3, CENTRAL_LINES = 16, ITERATIONS = 40, PANELS = 3 };

/* All that the plans read or write. */
typedef struct arrays {
    float complex sensitivities[COILS][PIXELS];
    float complex conjugates[COILS][PIXELS];
    float mask[N];
    float complex image[PIXELS];
    float complex k_space[COILS][PIXELS];
} arrays;

typedef struct scanner {
    brim_device *device;
    brim_plan *forward;
    brim_plan *adjoint;
    arrays *a;
} scanner;

/* From -1 - i to 1 + i. */
static double complex position_of(int pixel)
{
    const int row = pixel / N, column = pixel % N;

    return (2 * column - N + I * (2 * row - N)) / N;
}

static float phantom(int pixel)
{
    static const struct {
        double x, y, width, height, angle;
        float level;
    } ellipses[] = {{0, 0, 0.7, 0.9, 0, 0.9F},        {0, 0.02, 0.65, 0.84, 0, -0.6F},
                    {0.22, 0, 0.1, 0.3, 0.3, -0.2F},  {-0.22, 0, 0.14, 0.38, -0.3, -0.2F},
                    {0, -0.45, 0.2, 0.17, 0, 0.25F},  {-0.08, 0.6, 0.05, 0.03, 0, 0.4F},
                    {0.08, 0.6, 0.025, 0.05, 0, 0.4F}};
    float level = 0;

    for (size_t i = 0; i < sizeof ellipses / sizeof *ellipses; i++) {
        const double complex z =
            (position_of(pixel) - ellipses[i].x - I * ellipses[i].y) * cexp(-I * ellipses[i].angle);

        level += hypot(creal(z) / ellipses[i].width, cimag(z) / ellipses[i].height) < 1 ? ellipses[i].level : 0;
    }
    return level;
}

/* Each coil is a wire beside the head, and the squares of their sensitivities sum to 1. */
static void place_coils(arrays *a)
{
    for (int pixel = 0; pixel < PIXELS; pixel++) {
        double complex fields[COILS];
        double norm = 0;

        for (int coil = 0; coil < COILS; coil++) {
            fields[coil] = 1 / (position_of(pixel) - 1.5 * cexp(2 * M_PI * I * coil / COILS));
            norm = hypot(norm, cabs(fields[coil]));
        }
        for (int coil = 0; coil < COILS; coil++) {
            a->sensitivities[coil][pixel] = (float complex)(fields[coil] / norm);
            a->conjugates[coil][pixel] = conjf(a->sensitivities[coil][pixel]);
        }
    }
}

static scanner scanner_create(brim_device *device)
{
    const brim_factor coils = {BRIM_FACTOR_INIT, .flags = BRIM_COMPLEX, .rank = 3, .shape = {COILS, N, N}};
    const brim_factor lines = {BRIM_FACTOR_INIT, .rank = 2, .shape = {N, 1}};
    const brim_steps sampling = {BRIM_STEPS_INIT, .centered_input = 1, .centered = 1, .before = {&coils},
                                 .after = {&lines}};
    const brim_steps combining = {BRIM_STEPS_INIT, .centered_input = 1, .centered = 1, .after = {&coils}};
    const brim_layout one_image = {BRIM_LAYOUT_INIT, .in_stride = {N, 1}, .out_stride = {N, 1},
                                   .batch_rank = 1,  .batch = {COILS},    .batch_out_stride = {PIXELS}};
    scanner s = {device, .a = shared_memory(device, sizeof(arrays))};

    check(brim_plan_fft(&s.forward, device,
                        &(brim_fft){BRIM_FFT_INIT, .rank = 2, .n = {N, N}, .scale = 1.0 / N, .layout = &one_image,
                                    .steps = &sampling}));
    check(brim_plan_fft(&s.adjoint, device,
                        &(brim_fft){BRIM_FFT_INIT, .direction = BRIM_INVERSE, .rank = 2, .n = {N, N}, .batch = COILS,
                                    .scale = 1.0 / N, .flags = BRIM_IN_PLACE, .steps = &combining}));
    place_coils(s.a);
    for (int line = 0; line < N; line++)
        s.a->mask[line] = line % ACCELERATION == 0 || 2 * abs(line - N / 2) < CENTRAL_LINES ? 1 : 0;
    return s;
}

/* Samples an image, and combines what the coils saw into `result`. */
static void scan_and_combine(const scanner *s, const float complex *image, float complex *result)
{
    arrays *a = s->a;

    memcpy(a->image, image, sizeof a->image);
    check(brim_execute(
        s->forward, a->image, a->k_space,
        &(brim_run){BRIM_RUN_INIT, .before = (const void *[]){a->sensitivities}, .after = (const void *[]){a->mask}}));
    check(brim_execute(s->adjoint, a->k_space, a->k_space,
                       &(brim_run){BRIM_RUN_INIT, .after = (const void *[]){a->conjugates}}));
    check(brim_device_synchronize(s->device));
    memset(result, 0, sizeof a->image);
    for (int coil = 0; coil < COILS; coil++)
        for (int pixel = 0; pixel < PIXELS; pixel++)
            result[pixel] += a->k_space[coil][pixel];
}

static double dot(const float complex *a, const float complex *b)
{
    double sum = 0;

    for (int pixel = 0; pixel < PIXELS; pixel++)
        sum += crealf(conjf(a[pixel]) * b[pixel]);
    return sum;
}

/* Finds the image that scan_and_combine() turns into `combined`, starting from zeros. */
static void solve(const scanner *s, const float complex *combined, float complex *image)
{
    static float complex residual[PIXELS], direction[PIXELS], response[PIXELS];

    memcpy(residual, combined, sizeof residual);
    memcpy(direction, combined, sizeof direction);
    for (int iteration = 0; iteration < ITERATIONS; iteration++) {
        scan_and_combine(s, direction, response);

        const double miss = dot(residual, residual);
        const float length = (float)(miss / dot(direction, response));

        for (int pixel = 0; pixel < PIXELS; pixel++) {
            image[pixel] += length * direction[pixel];
            residual[pixel] -= length * response[pixel];
        }

        const float kept = (float)(dot(residual, residual) / miss);

        for (int pixel = 0; pixel < PIXELS; pixel++)
            direction[pixel] = residual[pixel] + kept * direction[pixel];
    }
}

static double relative_error(const float complex *image, const float complex *truth)
{
    double miss = 0;

    for (int pixel = 0; pixel < PIXELS; pixel++)
        miss += pow(cabsf(image[pixel] - truth[pixel]), 2);
    return sqrt(miss / dot(truth, truth));
}

int main(int argc, char **argv)
{
    static float complex images[PANELS][PIXELS];
    static uint8_t picture[N][PANELS][N];
    png_image png = {.version = PNG_IMAGE_VERSION, .width = PANELS * N, .height = N, .format = PNG_FORMAT_GRAY};
    brim_device *device;

    if (argc != 2) {
        fputs("usage: mri OUT.png\n", stderr);
        return EXIT_FAILURE;
    }
    check(brim_device_open(&device, NULL));

    const scanner s = scanner_create(device);

    for (int pixel = 0; pixel < PIXELS; pixel++)
        images[0][pixel] = phantom(pixel);
    scan_and_combine(&s, images[0], images[1]);
    solve(&s, images[1], images[2]);
    printf("zero-filled: error %.4f\nsolved: error %.4f\n", relative_error(images[1], images[0]),
           relative_error(images[2], images[0]));
    brim_plan_destroy(s.forward);
    brim_plan_destroy(s.adjoint);
    brim_free_host(device, s.a);
    brim_device_close(device);

    for (int panel = 0; panel < PANELS; panel++)
        for (int pixel = 0; pixel < PIXELS; pixel++)
            picture[pixel / N][panel][pixel % N] = (uint8_t)fminf(255 * cabsf(images[panel][pixel]) + 0.5F, 255);
    if (png_image_write_to_file(&png, argv[1], 0, picture, 0, NULL))
        return EXIT_SUCCESS;
    fprintf(stderr, "%s: %s\n", argv[1], png.message);
    return EXIT_FAILURE;
}
