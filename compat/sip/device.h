#ifndef SIP_DEVICE_H
#define SIP_DEVICE_H

#include "registry.h"

/* Memory, streams and handles each hold a reference, so they outlive aclrtResetDevice() and aclFinalize(). */
typedef struct sip_device {
    sip_object object;
    brim_device *native;
    int32_t id;
} sip_device;

/* Gives a new reference. */
aclError sip_current_device(sip_device **device);

#endif
