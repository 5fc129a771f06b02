/* A program in the style of the SiP interface, which libasdsip runs on a GPU or the CPU: it finds the ripple in each of
 * two pictures from their normalised spectra. In C, what that interface takes by reference is a pointer. */
#include <asdsip.h>
#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { PICTURES = 2, ROWS = 48, COLUMNS = 60, BINS = COLUMNS / 2 + 1, RANK = 3 };

static float pictures[PICTURES][ROWS][COLUMNS];
static float complex spectra[PICTURES][ROWS][BINS];

static void require(int status)
{
    if (status != ACL_SUCCESS) {
        fprintf(stderr, "error %d: %s\n", status, aclGetRecentErrMsg());
        exit(EXIT_FAILURE);
    }
}

static void draw_ripple(int picture, int cycles_down, int cycles_across, double amplitude)
{
    for (int y = 0; y < ROWS; y++)
        for (int x = 0; x < COLUMNS; x++)
            pictures[picture][y][x] =
                (float)(amplitude *
                        cos(2 * M_PI * ((double)cycles_down * y / ROWS + (double)cycles_across * x / COLUMNS)));
}

static void print_ripple(int picture)
{
    int down = 0, across = 0;

    for (int y = 0; y < ROWS; y++) {
        for (int x = 0; x < BINS; x++) {
            if (cabsf(spectra[picture][y][x]) > cabsf(spectra[picture][down][across])) {
                down = y;
                across = x;
            }
        }
    }
    printf("picture %d: %d cycles down, %d across, amplitude %.4f\n", picture, down, across,
           cabsf(spectra[picture][down][across]));
}

static void transform(aclrtStream stream, void *in, void *out)
{
    const int64_t in_shape[RANK] = {PICTURES, ROWS, COLUMNS}, out_shape[RANK] = {PICTURES, ROWS, BINS};
    aclTensor *input = aclCreateTensor(in_shape, RANK, ACL_FLOAT, NULL, 0, ACL_FORMAT_ND, in_shape, RANK, in);
    aclTensor *output = aclCreateTensor(out_shape, RANK, ACL_COMPLEX64, NULL, 0, ACL_FORMAT_ND, out_shape, RANK, out);
    asdFftHandle fft;
    size_t workspace_bytes;
    void *workspace;

    require(asdFftCreate(&fft));
    require(asdFftMakePlan2D(fft, ROWS, COLUMNS, ASCEND_FFT_R2C, ASCEND_FFT_FORWARD, PICTURES));
    require(asdFftGetWorkspaceSize(fft, &workspace_bytes));
    require(aclrtMalloc(&workspace, workspace_bytes, ACL_MEM_MALLOC_HUGE_FIRST));
    require(asdFftSetWorkspace(fft, workspace));
    require(asdFftSetStream(fft, stream));
    require(asdFftExecR2C(fft, input, output));
    require(asdFftSynchronize(fft));

    require(asdFftDestroy(fft));
    require(aclrtFree(workspace));
    require(aclDestroyTensor(output));
    require(aclDestroyTensor(input));
}

/* Turns each bin into the amplitude of its cosine. */
static void normalise(aclrtStream stream, void *bins)
{
    const int64_t count = sizeof spectra / sizeof(float complex);
    const float factor = 2.0F / (ROWS * COLUMNS);
    aclTensor *vector = aclCreateTensor(&count, 1, ACL_COMPLEX64, NULL, 0, ACL_FORMAT_ND, &count, 1, bins);
    asdBlasHandle blas;

    require(asdBlasCreate(&blas));
    require(asdBlasMakeCalPlan(blas));
    require(asdBlasSetStream(blas, stream));
    require(asdBlasCsscal(blas, count, &factor, vector, 1));
    require(asdBlasSynchronize(blas));

    require(asdBlasDestroy(blas));
    require(aclDestroyTensor(vector));
}

int main(void)
{
    aclrtStream stream;
    void *in, *out;

    draw_ripple(0, 3, 7, 1.5);
    draw_ripple(1, 11, 20, 0.25);

    require(aclInit(NULL));
    require(aclrtSetDevice(0));
    require(aclrtCreateStream(&stream));
    require(aclrtMalloc(&in, sizeof pictures, ACL_MEM_MALLOC_HUGE_FIRST));
    require(aclrtMalloc(&out, sizeof spectra, ACL_MEM_MALLOC_HUGE_FIRST));

    require(aclrtMemcpy(in, sizeof pictures, pictures, sizeof pictures, ACL_MEMCPY_HOST_TO_DEVICE));
    transform(stream, in, out);
    normalise(stream, out);
    require(aclrtMemcpy(spectra, sizeof spectra, out, sizeof spectra, ACL_MEMCPY_DEVICE_TO_HOST));
    for (int picture = 0; picture < PICTURES; picture++)
        print_ripple(picture);

    require(aclrtFree(out));
    require(aclrtFree(in));
    require(aclrtDestroyStream(stream));
    require(aclrtResetDevice(0));
    require(aclFinalize());
    return EXIT_SUCCESS;
}
