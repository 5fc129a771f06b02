#include "cache.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* More plans lengthen the search for each new one, and more bytes stay taken from a program that is done with them. */
enum { MOST_PLANS = 256 };
#define MOST_BYTES ((size_t)256 << 20)

typedef struct entry {
    uint64_t hash;
    shared_plan *shared;
} entry;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static brim_device *device;
static entry entries[MOST_PLANS + 1]; /* the latest used comes first */
static int entry_count;
static size_t bytes_held;

static void lock_cache(void)
{
    pthread_mutex_lock(&lock);
}

static void unlock_cache(void)
{
    pthread_mutex_unlock(&lock);
}

__attribute__((constructor)) static void hold_lock_across_forks(void)
{
    pthread_atfork(lock_cache, unlock_cache, unlock_cache);
}

/* FNV-1a, a word at a time. */
static uint64_t hash_of(const problem *p)
{
    uint64_t hash = 0xcbf29ce484222325U;

    for (size_t at = 0; at < problem_bytes(p); at += sizeof hash) {
        uint64_t word;

        memcpy(&word, (const char *)p + at, sizeof word);
        hash = (hash ^ word) * 0x100000001b3U;
    }
    return hash;
}

static int find(const problem *p, uint64_t hash)
{
    int i = 0;

    while (i < entry_count &&
           (entries[i].hash != hash || memcmp(&entries[i].shared->problem, p, problem_bytes(p)) != 0))
        i++;
    return i;
}

static size_t bytes_of(const shared_plan *shared)
{
    return brim_plan_memory_size(shared->plan) + shared->workspace_bytes;
}

static shared_plan *create(const problem *p, const char **fault)
{
    brim_plan *plan = NULL;

    /* A bad BRIMSTONE_ variable fails every plan, and few programs say why they have none. */
    if (!device && brim_device_open(&device, "cpu") != BRIM_OK)
        (void)fprintf(stderr, "brimstone: %s\n", brim_last_error());
    if (!device || problem_plan(p, device, &plan) != BRIM_OK) {
        *fault = brim_last_error();
        return NULL;
    }

    shared_plan *shared = calloc(1, sizeof *shared);

    if (!shared) {
        *fault = brim_status_name(BRIM_ERROR_MEMORY);
        brim_plan_destroy(plan);
        return NULL;
    }
    shared->plan = plan;
    shared->workspace_bytes = brim_plan_workspace_size(plan);
    memcpy(&shared->problem, p, problem_bytes(p));
    return shared;
}

static void drop_oldest(void)
{
    shared_plan *shared = entries[--entry_count].shared;

    bytes_held -= bytes_of(shared);
    cache_release(shared);
}

/* Puts `e` first. It is at index `from`, or new if that is entry_count. */
static void keep(entry e, int from)
{
    if (from == entry_count) {
        if (bytes_of(e.shared) > MOST_BYTES)
            return;
        e.shared->references++;
        entry_count++;
        bytes_held += bytes_of(e.shared);
    }
    memmove(entries + 1, entries, (size_t)from * sizeof e);
    entries[0] = e;
    while (entry_count > MOST_PLANS || bytes_held > MOST_BYTES)
        drop_oldest();
}

shared_plan *cache_acquire(const problem *p, const char **fault)
{
    const uint64_t hash = hash_of(p);

    lock_cache();

    const int index = find(p, hash);
    shared_plan *shared = index < entry_count ? entries[index].shared : create(p, fault);

    if (shared) {
        shared->references++;
        keep((entry){hash, shared}, index);
    }
    unlock_cache();
    return shared;
}

void cache_release(shared_plan *shared)
{
    if (atomic_fetch_sub(&shared->references, 1) > 1)
        return;
    brim_plan_destroy(shared->plan);
    free(shared->spare_workspace);
    free(shared);
}

void cache_clear(void)
{
    lock_cache();
    while (entry_count > 0)
        drop_oldest();
    brim_device_close(device);
    device = NULL;
    unlock_cache();
}
