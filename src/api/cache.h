/* Objects that a call leaves with its device for the next call like it, such as a plan and its buffers. A call takes
 * one out while it uses it, so no two share one. Each device keeps only its latest few, and a bounded size. */
#ifndef BRIM_API_CACHE_H
#define BRIM_API_CACHE_H

#include "core/device.h"

/* Each such object starts with this. */
typedef struct cache_entry {
    brim_device *device;
    void *key; /* all that decides what the object does */
    size_t key_bytes;
    size_t bytes; /* that it holds, on the host and the device */
    void (*destroy)(struct cache_entry *entry);
    struct cache_entry *next;
} cache_entry;

/* An entry with those bytes as its key, which is then the caller's; or NULL. */
cache_entry *cache_take(const brim_device *device, const void *key, size_t key_bytes);

/* Destroys those of the device's entries that no longer fit, which may be this one. */
void cache_put(cache_entry *entry);

void cache_empty(const brim_device *device);

#endif
