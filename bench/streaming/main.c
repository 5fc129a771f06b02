/* Streams samples from host memory to host memory, in frames of 256 points or through a filter. */
#include "races.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static brim_device *open_device(const char *name)
{
    brim_device_info info = {BRIM_DEVICE_INFO_INIT};
    brim_device *device;

    require(brim_device_open(&device, name));
    require(brim_device_describe(device, &info));
    printf("# %s: %s, %s, %d %s\n", info.name, info.model, info.architecture, info.threads,
           info.type == BRIM_DEVICE_CPU ? "threads" : "multiprocessors");
    if (info.type == BRIM_DEVICE_CUDA)
        rivals_use_gpu(info.ordinal);
    return device;
}

static array_pair make_arrays(void)
{
    const array_pair arrays = {resize(NULL, ARRAY_BYTES, 1), resize(NULL, ARRAY_BYTES, 1)};

    /* Both, so that no run waits for fresh pages. */
    samples_fill(arrays.in, COMPLEX_FLOAT_BOTH_WAYS, (int64_t)ARRAY_FRAMES * FRAME);
    samples_fill(arrays.out, COMPLEX_FLOAT_BOTH_WAYS, (int64_t)ARRAY_FRAMES * FRAME);
    return arrays;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*race)(const rig *g);
    } tables[] = {{"arrays", race_arrays}, {"rings", race_rings}, {"filters", race_filters}};
    enum { TABLES = sizeof tables / sizeof *tables };
    int first = 0;

    while (argc == 3 && first < TABLES && strcmp(argv[2], tables[first].name) != 0)
        first++;
    if (argc < 2 || argc > 3 || first == TABLES || strncmp(argv[1], "cuda", strlen("cuda")) != 0)
        errx(EXIT_FAILURE, "usage: brimstone-bench-streaming cuda|cuda:N [arrays|rings|filters]");
    (void)setvbuf(stdout, NULL, _IOLBF, 0);

    rig g = {.cpu = open_device("cpu")};

    g.gpu = open_device(argv[1]);
    g.ordinary = make_arrays();
    g.registered = make_arrays();
    require(brim_register_host(g.gpu, g.registered.in, ARRAY_BYTES));
    require(brim_register_host(g.gpu, g.registered.out, ARRAY_BYTES));
    for (int i = first; i < (argc == 3 ? first + 1 : TABLES); i++)
        tables[i].race(&g);
    brim_unregister_host(g.gpu, g.registered.in);
    brim_unregister_host(g.gpu, g.registered.out);
    free(g.ordinary.in);
    free(g.ordinary.out);
    free(g.registered.in);
    free(g.registered.out);
    brim_device_close(g.gpu);
    brim_device_close(g.cpu);
    return EXIT_SUCCESS;
}
