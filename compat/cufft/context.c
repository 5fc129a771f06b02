#include "context.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

/* Each returns 0 for success. */
static struct {
    int (*init)(unsigned flags);
    int (*current)(void **context);
    int (*current_ordinal)(int *ordinal);
    int (*id)(void *context, unsigned long long *id);
    int (*retain_primary)(void **context, int ordinal);
    int (*release_primary)(int ordinal);
    bool is_started;
} driver;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static cuda_context *contexts;

static bool bind(void *library, const char *name, void *function)
{
    return (*(void **)function = dlsym(library, name)) != NULL;
}

static void start_driver(void)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);

    driver.is_started =
        library && bind(library, "cuInit", &driver.init) && bind(library, "cuCtxGetCurrent", &driver.current) &&
        bind(library, "cuCtxGetDevice", &driver.current_ordinal) && bind(library, "cuCtxGetId", &driver.id) &&
        bind(library, "cuDevicePrimaryCtxRetain", &driver.retain_primary) &&
        bind(library, "cuDevicePrimaryCtxRelease_v2", &driver.release_primary) && driver.init(0) == 0;
}

static cufftResult find_or_open(cuda_context wanted, int ordinal, const cuda_context **context)
{
    char name[sizeof "cuda:2147483647"];

    for (*context = contexts; *context; *context = (*context)->next)
        if ((*context)->id == wanted.id)
            return CUFFT_SUCCESS;

    cuda_context *made = malloc(sizeof *made);

    if (!made)
        return CUFFT_ALLOC_FAILED;
    (void)snprintf(name, sizeof name, "cuda:%d", ordinal);

    const brim_status status = brim_device_open(&wanted.device, name);

    if (status != BRIM_OK) {
        free(made);
        return result_of(status, CUFFT_SETUP_FAILED);
    }
    wanted.next = contexts;
    *made = wanted;
    *context = contexts = made;
    return CUFFT_SUCCESS;
}

static cufftResult use_primary(void *primary, int ordinal, const cuda_context **context)
{
    cuda_context wanted = {.handle = primary};
    void *current = NULL;

    if (driver.current(&current) != 0 || driver.id(primary, &wanted.id) != 0)
        return refuse(CUFFT_SETUP_FAILED, "the GPU's context has failed");
    /* Our work would not be ordered with that of its default stream. */
    if (current && current != primary)
        return refuse(CUFFT_NOT_SUPPORTED, "the current context is not its GPU's primary one");
    pthread_mutex_lock(&lock);

    const cufftResult result = find_or_open(wanted, ordinal, context);

    pthread_mutex_unlock(&lock);
    return result;
}

cufftResult context_current(const cuda_context **context)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    void *primary;
    int ordinal;

    pthread_once(&once, start_driver);
    if (!driver.is_started)
        return refuse(CUFFT_INTERNAL_ERROR, "there is no GPU with a working driver for CUDA 12 or later");
    if (driver.current_ordinal(&ordinal) != 0)
        ordinal = 0;
    if (driver.retain_primary(&primary, ordinal) != 0)
        return refuse(CUFFT_SETUP_FAILED, "the GPU's context cannot be created");

    const cufftResult result = use_primary(primary, ordinal, context);

    driver.release_primary(ordinal);
    return result;
}

bool context_is_alive(const cuda_context *context)
{
    unsigned long long id;

    return driver.id(context->handle, &id) == 0 && id == context->id;
}
