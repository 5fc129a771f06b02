/* A pulse-Doppler radar's range-Doppler map, which finds three targets that are each far weaker than the noise.
 *
 * Integer conversion, zero padding, the matched filter, the window, centring and power all ride on three transforms. */
#include "check.h"
#include "noise.h"

#include <stdbool.h>

enum { PULSES = 128, GATES = 1000, CHIRP_SAMPLES = 100, LAGS = GATES + CHIRP_SAMPLES - 1 };

#define METRES_PER_GATE 15.0 /* sampling at 10 MHz */
#define PULSES_PER_SECOND 8000.0
#define WAVELENGTH 0.03
#define NOISE 1000.0
#define THRESHOLD 30.0 /* times the mean power: noise alone passes it in one cell of 10^13 */

static const struct {
    double metres, metres_per_second, amplitude;
} targets[] = {{2400, 30, 250}, {7500, -45, 150}, {7560, 15, 200}};

static double complex chirp(int sample)
{
    const double from_middle = sample - CHIRP_SAMPLES / 2.0;

    return sample >= 0 && sample < CHIRP_SAMPLES ? cexp(I * M_PI * from_middle * from_middle / CHIRP_SAMPLES) : 0;
}

static double hann(int i, int length)
{
    return pow(sin(M_PI * i / length), 2);
}

static void receive_echoes(int16_t (*echoes)[GATES][2])
{
    for (int pulse = 0; pulse < PULSES; pulse++) {
        for (int gate = 0; gate < GATES; gate++) {
            double complex sum = 0;

            for (size_t t = 0; t < sizeof targets / sizeof *targets; t++) {
                const double doppler = 2 * targets[t].metres_per_second / WAVELENGTH;

                sum += targets[t].amplitude * chirp(gate - (int)(targets[t].metres / METRES_PER_GATE)) *
                       cexp(2 * M_PI * I * doppler * pulse / PULSES_PER_SECOND);
            }
            digitise(echoes[pulse][gate], sum, NOISE);
        }
    }
}

/* Correlates each pulse with the chirp. A row of `compressed` has an echo from gate g at CHIRP_SAMPLES - 1 + g. */
static void compress_pulses(brim_device *device, const void *echoes, void *compressed)
{
    const brim_convolution matching = {BRIM_CONVOLUTION_INIT, .flags = BRIM_COMPLEX | BRIM_CORRELATE,
                                       .n = {GATES},          .taps = {CHIRP_SAMPLES},
                                       .batch = PULSES,       .input = BRIM_INPUT_INT16};
    float complex *replica = shared_memory(device, CHIRP_SAMPLES * sizeof *replica);

    for (int i = 0; i < CHIRP_SAMPLES; i++)
        replica[i] = (float complex)(hann(i, CHIRP_SAMPLES) * chirp(i));
    convolve_once(device, &matching, replica, echoes, compressed);
    brim_free_host(device, replica);
}

/* Transforms down each gate's column of pulses, into that gate's row of the map. */
static void resolve_speeds(brim_device *device, const void *compressed, float (*map)[PULSES])
{
    double window[PULSES];
    const brim_layout columns = {BRIM_LAYOUT_INIT, .in_stride = {LAGS},    .out_stride = {1},           .batch_rank = 1,
                                 .batch = {GATES}, .batch_in_stride = {1}, .batch_out_stride = {PULSES}};
    const brim_steps steps = {BRIM_STEPS_INIT, .window = {window}, .output = BRIM_OUTPUT_POWER, .centered = 1};

    for (int pulse = 0; pulse < PULSES; pulse++)
        window[pulse] = hann(pulse, PULSES);
    transform_once(device, &(brim_fft){BRIM_FFT_INIT, .n = {PULSES}, .layout = &columns, .steps = &steps}, compressed,
                   map);
}

static bool is_peak(float (*map)[PULSES], int gate, int bin)
{
    for (int g = gate - 1; g <= gate + 1; g++)
        for (int b = bin - 1; b <= bin + 1; b++)
            if (map[g][(b + PULSES) % PULSES] > map[gate][bin])
                return false;
    return true;
}

static void print_detections(float (*map)[PULSES])
{
    const double speed_per_bin = PULSES_PER_SECOND / PULSES * WAVELENGTH / 2;
    double mean = 0;

    for (int gate = 0; gate < GATES; gate++)
        for (int bin = 0; bin < PULSES; bin++)
            mean += map[gate][bin] / (double)(GATES * PULSES);
    for (int gate = 1; gate + 1 < GATES; gate++)
        for (int bin = 0; bin < PULSES; bin++)
            if (map[gate][bin] > THRESHOLD * mean && is_peak(map, gate, bin))
                printf("target at %5.0f m, closing at %5.1f m/s, %4.1f dB over the noise\n", gate * METRES_PER_GATE,
                       (bin - PULSES / 2.0) * speed_per_bin, 10 * log10(map[gate][bin] / mean));
}

int main(void)
{
    brim_device *device;

    check(brim_device_open(&device, NULL));

    void *echoes = shared_memory(device, sizeof(int16_t[PULSES][GATES][2]));
    float complex *compressed = device_memory(device, sizeof(float complex[PULSES][LAGS]));
    void *map = shared_memory(device, sizeof(float[GATES][PULSES]));

    receive_echoes(echoes);
    compress_pulses(device, echoes, compressed);
    resolve_speeds(device, compressed + CHIRP_SAMPLES - 1, map);
    print_detections(map);

    brim_free_host(device, map);
    brim_free(device, compressed);
    brim_free_host(device, echoes);
    brim_device_close(device);
    return EXIT_SUCCESS;
}
