/* Initialisation, and which device is current. */
#include "device.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_DEVICES = 64, NO_DEVICE = -1 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool initialised;
static struct {
    sip_device *device;
    int times_set;
} slots[MOST_DEVICES];
static int32_t last_set = NO_DEVICE;
static _Thread_local int32_t set_by_thread = NO_DEVICE;

static aclError check_initialised(void)
{
    return initialised ? ACL_SUCCESS : SIP_FAIL(ACL_ERROR_UNINITIALIZE, "aclInit has not been called");
}

static void empty_slot(int32_t id)
{
    sip_release(slots[id].device);
    slots[id].device = NULL;
    slots[id].times_set = 0;
}

aclError aclInit(const char *configPath)
{
    (void)configPath;
    pthread_mutex_lock(&lock);
    const bool repeated = initialised;
    initialised = true;
    pthread_mutex_unlock(&lock);
    return repeated ? SIP_FAIL(ACL_ERROR_REPEAT_INITIALIZE, "aclInit has been called already") : ACL_SUCCESS;
}

aclError aclFinalize(void)
{
    pthread_mutex_lock(&lock);
    const aclError error = check_initialised();
    for (int32_t id = 0; id < MOST_DEVICES; id++)
        empty_slot(id);
    initialised = false;
    pthread_mutex_unlock(&lock);
    return error;
}

static int gpu_count(void)
{
    const int count = brim_device_count() - 1;
    return count < MOST_DEVICES ? count : MOST_DEVICES;
}

static int32_t device_count(void)
{
    return gpu_count() > 0 ? gpu_count() : 1;
}

aclError aclrtGetDeviceCount(uint32_t *count)
{
    SIP_REQUIRE(count);
    *count = (uint32_t)device_count();
    return ACL_SUCCESS;
}

static aclError check_id(int32_t id)
{
    SIP_TRY(check_initialised());
    if (id < 0 || id >= device_count())
        return SIP_INVALID("deviceId is %d, but must be from 0 to %d", id, device_count() - 1);
    return ACL_SUCCESS;
}

static void close_device(sip_object *object)
{
    brim_device_close(((sip_device *)object)->native);
}

static aclError fill_slot(int32_t id)
{
    char gpu[32];
    (void)snprintf(gpu, sizeof gpu, "cuda:%d", id);
    const char *chosen = getenv("BRIMSTONE_DEVICE");
    /* The native default is the variable's device, else the first GPU, else the CPU. */
    const char *name = id == 0 || (chosen && *chosen) ? NULL : gpu;

    sip_device *device = sip_object_create(sizeof *device, close_device);
    if (!device)
        return SIP_OUT_OF_MEMORY();
    device->id = id;
    slots[id].device = device;
    const aclError error = sip_translate(brim_device_open(&device->native, name));
    if (error)
        empty_slot(id);
    return error;
}

static aclError set_device(int32_t id)
{
    SIP_TRY(check_id(id));
    if (!slots[id].device)
        SIP_TRY(fill_slot(id));
    slots[id].times_set++;
    last_set = set_by_thread = id;
    return ACL_SUCCESS;
}

static aclError reset_device(int32_t id)
{
    SIP_TRY(check_id(id));
    if (!slots[id].device)
        return SIP_INVALID("deviceId is %d, which has not been set", id);
    const aclError error = sip_translate(brim_device_synchronize(slots[id].device->native));
    if (--slots[id].times_set == 0)
        empty_slot(id);
    return error;
}

static aclError under_lock(aclError (*change)(int32_t id), int32_t id)
{
    pthread_mutex_lock(&lock);
    const aclError error = change(id);
    pthread_mutex_unlock(&lock);
    return error;
}

aclError aclrtSetDevice(int32_t deviceId)
{
    return under_lock(set_device, deviceId);
}

aclError aclrtResetDevice(int32_t deviceId)
{
    return under_lock(reset_device, deviceId);
}

aclError sip_current_device(sip_device **device)
{
    pthread_mutex_lock(&lock);
    const int32_t id = set_by_thread != NO_DEVICE ? set_by_thread : last_set;
    *device = id != NO_DEVICE && slots[id].device ? sip_retain(slots[id].device) : NULL;
    pthread_mutex_unlock(&lock);
    return *device ? ACL_SUCCESS
                   : SIP_FAIL(ACL_ERROR_UNINITIALIZE, "no device is set: call aclInit and aclrtSetDevice");
}

aclError aclrtSynchronizeDevice(void)
{
    sip_device *device;
    SIP_TRY(sip_current_device(&device));
    const aclError error = sip_translate(brim_device_synchronize(device->native));
    sip_release(device);
    return error;
}
