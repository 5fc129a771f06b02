#include "api/cache.h"

#include <pthread.h>
#include <string.h>

/* For each device: more serve a program that takes turns between more shapes, and leave less memory for the rest. */
enum { MOST_ENTRIES = 32, MOST_BYTES = 256 << 20 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static cache_entry *entries; /* of all devices, the latest first */

static void lock_entries(void)
{
    pthread_mutex_lock(&lock);
}

static void unlock_entries(void)
{
    pthread_mutex_unlock(&lock);
}

/* At load, since a fork could fall in the middle of doing this on first use. */
__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(lock_entries, unlock_entries, unlock_entries);
}

static bool matches(const cache_entry *entry, const brim_device *device, const void *key, size_t key_bytes)
{
    return entry->device == device && entry->key_bytes == key_bytes && memcmp(entry->key, key, key_bytes) == 0;
}

cache_entry *cache_take(const brim_device *device, const void *key, size_t key_bytes)
{
    cache_entry **link = &entries;

    lock_entries();
    while (*link && !matches(*link, device, key, key_bytes))
        link = &(*link)->next;

    cache_entry *found = *link;

    if (found)
        *link = found->next;
    unlock_entries();
    return found;
}

/* Keeps the device's latest entries that fit, up to `most`. Destroying the others may wait, so it needs no lock. */
static void evict(const brim_device *device, int most)
{
    cache_entry *evicted = NULL;
    size_t room = MOST_BYTES;

    lock_entries();
    for (cache_entry **link = &entries, *entry; (entry = *link);) {
        if (entry->device != device) {
            link = &entry->next;
        } else if (most > 0 && entry->bytes <= room) {
            most--;
            room -= entry->bytes;
            link = &entry->next;
        } else {
            *link = entry->next;
            entry->next = evicted;
            evicted = entry;
        }
    }
    unlock_entries();
    for (cache_entry *next; evicted; evicted = next) {
        next = evicted->next;
        evicted->destroy(evicted);
    }
}

void cache_put(cache_entry *entry)
{
    const brim_device *device = entry->device;

    lock_entries();
    entry->next = entries;
    entries = entry;
    unlock_entries();
    evict(device, MOST_ENTRIES);
}

void cache_empty(const brim_device *device)
{
    evict(device, 0);
}
