#include "rivals.h"

#include "support.h"

#include <cuda_runtime_api.h>
#include <cufft.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>

/* For both the runtime and cuFFT, 0 is success. */
static void check(int status)
{
    if (status != 0)
        errx(EXIT_FAILURE, "CUDA or cuFFT failed with status %d", status);
}

void rivals_use_gpu(int ordinal)
{
    check(cudaSetDevice(ordinal));
}

double obvious_loop(const char *in, char *out, int64_t frames, int64_t blocks)
{
    const size_t bytes = (size_t)frames * FRAME_BYTES;
    cufftHandle plan;
    void *staged;
    double start = 0;

    check(cudaMalloc(&staged, bytes));
    check(cufftPlan1d(&plan, FRAME, CUFFT_C2C, (int)frames));
    for (int64_t block = -1; block < blocks; block++) {
        const int64_t offset = (block < 0 ? 0 : block * frames) * FRAME_BYTES;

        if (block == 0) /* the one before was a warm-up */
            start = seconds_now();
        check(cudaMemcpy(staged, in + offset, bytes, cudaMemcpyHostToDevice));
        check(cufftExecC2C(plan, staged, staged, CUFFT_FORWARD));
        check(cudaMemcpy(out + offset, staged, bytes, cudaMemcpyDeviceToHost));
    }

    const double seconds = seconds_now() - start;

    check(cufftDestroy(plan));
    check(cudaFree(staged));
    return seconds;
}

/* Each block is `step` bytes after the last in host memory. */
static double copy_both_ways(const char *in, char *out, size_t bytes, size_t step, int64_t blocks)
{
    cudaStream_t streams[2];
    void *device[2];
    double start = 0;

    for (int way = 0; way < 2; way++) {
        check(cudaStreamCreate(&streams[way]));
        check(cudaMalloc(&device[way], bytes));
    }
    for (int64_t block = -1; block < blocks; block++) {
        const size_t offset = block < 0 ? 0 : (size_t)block * step;

        if (block == 0) {
            check(cudaDeviceSynchronize());
            start = seconds_now();
        }
        check(cudaMemcpyAsync(device[0], in + offset, bytes, cudaMemcpyHostToDevice, streams[0]));
        check(cudaMemcpyAsync(out + offset, device[1], bytes, cudaMemcpyDeviceToHost, streams[1]));
    }
    check(cudaDeviceSynchronize());

    const double seconds = seconds_now() - start;

    for (int way = 0; way < 2; way++) {
        check(cudaStreamDestroy(streams[way]));
        check(cudaFree(device[way]));
    }
    return seconds;
}

double two_way_copy(int64_t frames, int64_t blocks)
{
    const size_t bytes = (size_t)frames * FRAME_BYTES;
    void *host;

    check(cudaMallocHost(&host, 2 * bytes));
    memset(host, 0x5A, 2 * bytes);

    const double seconds = copy_both_ways(host, (char *)host + bytes, bytes, 0, blocks);

    check(cudaFreeHost(host));
    return seconds;
}

double two_way_copy_of(const char *in, char *out, int64_t frames, int64_t blocks)
{
    return copy_both_ways(in, out, (size_t)frames * FRAME_BYTES, (size_t)frames * FRAME_BYTES, blocks);
}
