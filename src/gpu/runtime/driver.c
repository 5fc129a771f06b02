#include "gpu/runtime/driver.h"

#include "core/integers.h"
#include "core/status.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static const char LIBRARY[] = "libcuda.so.1";

static const struct {
    const char *name;
    size_t offset;
} SYMBOLS[] = {
#define DRIVER_SYMBOL(member, name, version, parameters) {#name version, offsetof(gpu_driver, member)},
    DRIVER_FUNCTIONS(DRIVER_SYMBOL)
#undef DRIVER_SYMBOL
};

/* Loaded once and never unloaded: the driver keeps threads and exit handlers of its own. */
static struct {
    pthread_once_t once;
    gpu_driver driver;
    const char *missing_symbol;
    char load_error[STATUS_MESSAGE_BYTES / 2];
} real = {.once = PTHREAD_ONCE_INIT};

static _Atomic(const gpu_driver *) substitute;
static atomic_bool inherited;

static void note_fork(void)
{
    atomic_store(&inherited, true);
}

static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, note_fork);
}

bool gpu_driver_is_inherited(void)
{
    return atomic_load_explicit(&inherited, memory_order_relaxed);
}

static void load_real_driver(void)
{
    void *library = dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL);

    if (!library) {
        (void)snprintf(real.load_error, sizeof real.load_error, "%s", dlerror());
        return;
    }
    for (int i = 0; i < COUNT_OF(SYMBOLS); i++) {
        void *function = dlsym(library, SYMBOLS[i].name);

        if (!function)
            real.missing_symbol = SYMBOLS[i].name;
        memcpy((char *)&real.driver + SYMBOLS[i].offset, (void *)&function, sizeof function);
    }
}

static const gpu_driver *installed_driver(void)
{
    const gpu_driver *chosen = atomic_load(&substitute);

    if (chosen)
        return chosen;
    pthread_once(&real.once, load_real_driver);
    return real.load_error[0] ? NULL : &real.driver;
}

static const char *result_words(const gpu_driver *driver, driver_result result)
{
    const char *words = NULL;

    /* This is all that the driver answers after a fork, even where another library had started it. */
    if (result == DRIVER_ERROR_NOT_INITIALIZED)
        return "it is not initialised, and cannot be in a process that was forked after starting it";
    return driver->error_string(result, &words) == DRIVER_SUCCESS && words ? words : "unknown error";
}

static brim_status check_version(const gpu_driver *driver)
{
    int version = 0;

    if (!driver->version || driver->version(&version) != DRIVER_SUCCESS)
        return FAIL(BRIM_ERROR_NO_DEVICE, "the NVIDIA driver (%s) does not report its version", LIBRARY);
    if (version < DRIVER_OLDEST_VERSION)
        return FAIL(BRIM_ERROR_NO_DEVICE, "the NVIDIA driver is too old: it supports CUDA %d.%d, and %d.0 is needed",
                    version / 1000, version % 1000 / 10, DRIVER_OLDEST_VERSION / 1000);
    return BRIM_OK;
}

brim_status gpu_driver_get(const gpu_driver **driver)
{
    static pthread_once_t watching = PTHREAD_ONCE_INIT;
    const gpu_driver *chosen = installed_driver();

    if (!chosen)
        return FAIL(BRIM_ERROR_NO_DEVICE, "the NVIDIA driver is missing: %s", real.load_error);
    TRY(check_version(chosen));
    if (chosen == &real.driver && real.missing_symbol)
        return FAIL(BRIM_ERROR_NO_DEVICE, "the NVIDIA driver is too old: it lacks %s", real.missing_symbol);

    const driver_result result = gpu_driver_is_inherited() ? DRIVER_ERROR_NOT_INITIALIZED : chosen->init(0);

    if (result != DRIVER_SUCCESS)
        return FAIL(BRIM_ERROR_NO_DEVICE, "the NVIDIA driver cannot start: %s (error %d)", result_words(chosen, result),
                    result);
    pthread_once(&watching, watch_forks);
    *driver = chosen;
    return BRIM_OK;
}

bool gpu_driver_is_absent(void)
{
    const gpu_driver *driver = installed_driver();
    int count = 1;

    if (!driver || gpu_driver_is_inherited() || !driver->init || !driver->device_count)
        return !driver;
    return driver->init(0) == DRIVER_ERROR_NO_DEVICE || (driver->device_count(&count) == DRIVER_SUCCESS && count == 0);
}

static atomic_int compilations;
static atomic_bool exiting;
static _Thread_local bool is_exiting_thread;

/* Loading a module also waits for queued work, which at exit may never end. */
static void finish_compiling(void)
{
    enum { PATIENCE_MILLISECONDS = 10000 };

    if (atomic_exchange(&exiting, true))
        return;
    is_exiting_thread = true;
    for (int waited = 0; compilations > 0 && !inherited && waited < PATIENCE_MILLISECONDS; waited++)
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
}

bool gpu_driver_begin_compiling(void)
{
    compilations++;
    if (!exiting || is_exiting_thread)
        return true;
    compilations--;
    return false;
}

/* Exit handlers run last first, and any compilation may have registered some of the compiler's own. */
void gpu_driver_end_compiling(void)
{
    if (!exiting)
        (void)atexit(finish_compiling);
    compilations--;
}

void gpu_driver_substitute(const gpu_driver *driver)
{
    atomic_store(&substitute, driver);
    atomic_store(&inherited, false);
}

brim_status gpu_driver_failure(const gpu_driver *driver, driver_result result, const char *action)
{
    return FAIL(result == DRIVER_ERROR_OUT_OF_MEMORY ? BRIM_ERROR_MEMORY : BRIM_ERROR_DEVICE,
                "the GPU failed to %s: %s (driver error %d)", action, result_words(driver, result), result);
}
