/* Finding, opening and closing devices. */
#include "api/arguments.h"
#include "api/cache.h"
#include "core/integers.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

int brim_device_count(void)
{
    return 1 + gpu_device_count();
}

brim_status brim_device_list(int index, brim_device_info *info)
{
    brim_device_info found = {BRIM_DEVICE_INFO_INIT};

    TRY(descriptor_check("info", info));
    if (index != 0) /* asking about the CPU should not start the GPU's driver */
        TRY(check_between("index", index, 0, brim_device_count() - 1));
    TRY(index == 0 ? cpu_device_describe(&found) : gpu_device_describe(index - 1, &found));
    descriptor_write(info, &found, sizeof found);
    return BRIM_OK;
}

/* The N of "cuda:N", 0 for "cuda", and -1 for anything else. */
static int gpu_ordinal(const char *name)
{
    static const char prefix[] = "cuda:";
    const size_t length = sizeof prefix - 1;
    char *end;

    if (strcmp(name, "cuda") == 0)
        return 0;
    if (strncmp(name, prefix, length) != 0 || !isdigit((unsigned char)name[length]))
        return -1;

    const long long ordinal = strtoll(name + length, &end, 10);

    return *end == '\0' && ordinal <= INT_MAX ? (int)ordinal : -1;
}

static brim_status open_named(brim_device **device, const char *source, const char *name)
{
    const int ordinal = gpu_ordinal(name);

    if (ordinal >= 0)
        return gpu_device_open(ordinal, device);
    if (strcmp(name, "cpu") == 0)
        return cpu_device_open(device);
    return FAIL(BRIM_ERROR_ARGUMENT, "%s is \"%.64s\"; it must be cpu, cuda or cuda:N", source, name);
}

static brim_status open_default(brim_device **device)
{
    const char *name = getenv("BRIMSTONE_DEVICE");

    if (name && *name)
        return open_named(device, "BRIMSTONE_DEVICE", name);

    /* A GPU that is too old counts as none, but one that fails is worth hearing about. */
    const brim_status status = gpu_device_count() > 0 ? gpu_device_open(0, device) : BRIM_ERROR_NO_DEVICE;

    return status == BRIM_ERROR_NO_DEVICE ? cpu_device_open(device) : status;
}

brim_status brim_device_open(brim_device **device, const char *name)
{
    brim_device *opened = NULL;

    REQUIRE(device);
    *device = NULL;
    TRY(name && *name ? open_named(&opened, "the device name", name) : open_default(&opened));
    atomic_store(&opened->references, 1);
    atomic_store(&opened->threads, opened->info.threads);
    *device = opened;
    return BRIM_OK;
}

void brim_device_close(brim_device *device)
{
    cache_empty(device); /* its plans hold references */
    device_release(device);
}

brim_status brim_device_describe(const brim_device *device, brim_device_info *info)
{
    REQUIRE(device);
    TRY(descriptor_check("info", info));

    brim_device_info now = device->info;

    now.threads = atomic_load(&device->threads);
    descriptor_write(info, &now, sizeof now);
    return BRIM_OK;
}

brim_status brim_device_set_threads(brim_device *device, int threads)
{
    REQUIRE(device);
    TRY(check_between("threads", threads, 0, INT64_MAX));
    if (device->info.type == BRIM_DEVICE_CPU)
        atomic_store(&device->threads, threads ? (int)min64(threads, MAX_THREADS) : device->info.threads);
    return BRIM_OK;
}

brim_status brim_device_synchronize(brim_device *device)
{
    REQUIRE(device);
    return device->ops->synchronize ? device->ops->synchronize(device) : BRIM_OK;
}

void brim_device_trim(brim_device *device)
{
    cache_empty(device);
    if (device)
        device->ops->trim(device);
}
