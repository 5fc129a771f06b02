/* Succeeds if it runs on Brimstone, and the spectrum of a constant holds its sum. */
#include <fftw3.h>
#include <string.h>

int main(void)
{
    float samples[] = {1, 1, 1, 1};
    fftwf_complex bins[3];
    fftwf_plan plan = fftwf_plan_dft_r2c_1d(4, samples, bins, FFTW_MEASURE);

    fftwf_execute(plan);
    return bins[0][0] != 4 || !strstr(fftwf_sprint_plan(plan), "r2c 4");
}
