/* Poisson's equation, laplacian(u) = f, in a unit cube that is periodic in x and has walls in y and z: u is 0 on the
 * walls of y, and its slope is 0 on those of z. On a grid of cell centres, each of those conditions has a real
 * transform that makes the second difference diagonal. So a solve is one transform, a division, and the inverse. */
#include "check.h"

#include <math.h>

/* Gives the known solution in one cell, and its Laplacian. */
static double solution(int cell, int n, double *laplacian)
{
    const int i = cell / n / n, j = cell / n % n, k = cell % n;
    const double x = 2 * M_PI * (i + 0.5) / n, y = M_PI * (j + 0.5) / n, z = (k + 0.5) / n;
    const double across = exp(sin(x)) * sin(y), u = across * z * z * (3 - 2 * z);

    *laplacian = u * M_PI * M_PI * (4 * (cos(x) * cos(x) - sin(x)) - 1) + across * (6 - 12 * z);
    return u;
}

/* Of the second difference on n cells, for a wave with that many half periods. */
static double eigenvalue(int half_periods, int n)
{
    return -pow(2 * n * sin(M_PI * half_periods / (2 * n)), 2);
}

static double largest_error(brim_device *device, int n)
{
    const int cells = n * n * n;
    double *grid = shared_memory(device, (size_t)cells * sizeof *grid), error = 0, unused;
    brim_fft fft = {BRIM_FFT_INIT,
                    .kind = BRIM_R2R,
                    .precision = BRIM_DOUBLE,
                    .rank = 3,
                    .n = {n, n, n},
                    .flags = BRIM_IN_PLACE,
                    .r2r = {BRIM_R2HC, BRIM_DST2, BRIM_DCT2}};

    for (int cell = 0; cell < cells; cell++)
        solution(cell, n, &grid[cell]);
    transform_once(device, &fft, grid, grid);

    /* In half-complex order, entries i and n - i are the parts of one bin, and get the same eigenvalue. */
    for (int cell = 0; cell < cells; cell++)
        grid[cell] /= eigenvalue(2 * (cell / n / n), n) + eigenvalue(cell / n % n + 1, n) + eigenvalue(cell % n, n);

    /* There and back multiplies by n along a periodic axis, and by 2 n between walls. */
    fft.direction = BRIM_INVERSE;
    fft.scale = 1.0 / (4.0 * cells);
    transform_once(device, &fft, grid, grid);

    for (int cell = 0; cell < cells; cell++)
        error = fmax(error, fabs(grid[cell] - solution(cell, n, &unused)));
    brim_free_host(device, grid);
    return error;
}

int main(void)
{
    brim_device *device;

    check(brim_device_open(&device, NULL));
    for (int n = 24; n <= 96; n *= 2) /* half the spacing gives a quarter of the error */
        printf("%d x %d x %d cells: largest error %.2e\n", n, n, n, largest_error(device, n));
    brim_device_close(device);
    return EXIT_SUCCESS;
}
