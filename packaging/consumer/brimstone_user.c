/* Succeeds if the spectra of two constant images hold their sums. */
#include <brimstone.h>
#include <stdio.h>

enum { ROWS = 12, COLUMNS = 20 };

int main(void)
{
    static float images[2][ROWS * COLUMNS];
    static float spectra[2][ROWS * (COLUMNS / 2 + 1)][2];
    for (int i = 0; i < ROWS * COLUMNS; i++) {
        images[0][i] = 1;
        images[1][i] = 2;
    }

    const brim_fft fft = {BRIM_FFT_INIT, .kind = BRIM_R2C, .rank = 2, .n = {ROWS, COLUMNS}, .batch = 2};
    brim_device *device;
    if (brim_device_open(&device, NULL) || brim_transform_host(device, &fft, images, spectra)) {
        (void)fprintf(stderr, "%s\n", brim_last_error());
        return 1;
    }
    brim_device_close(device);
    return spectra[0][0][0] != ROWS * COLUMNS || spectra[1][0][0] != 2 * ROWS * COLUMNS;
}
