/* Device and pinned memory, with the history of every word. */
#include "core/integers.h"
#include "simulator/machine.h"

#include <stdlib.h>
#include <string.h>

/* Device addresses lie where no host pointer can, are never reused, and have gaps between them. */
enum { REGION_ALIGNMENT = 256, REGION_GAP = 1 << 20 };
static const uint64_t FIRST_DEVICE_ADDRESS = (uint64_t)1 << 55;

static region *regions;
static uint64_t device_span;
static size_t device_bytes;

region *region_create(size_t bytes, bool pinned, size_t capacity)
{
    if (bytes > capacity || (!pinned && device_bytes + bytes > capacity))
        return NULL;

    const size_t padded = (size_t)round_up((int64_t)bytes, REGION_ALIGNMENT);
    region *r = malloc(sizeof *r);
    char *data = pinned ? aligned_alloc(REGION_ALIGNMENT, padded) : calloc(1, padded);
    word_history *history = calloc(padded / WORD_BYTES, sizeof *history);

    if (!r || !data || !history) {
        free(r);
        free(data);
        free(history);
        return NULL;
    }
    *r = (region){pinned ? (uintptr_t)data : FIRST_DEVICE_ADDRESS + device_span,
                  bytes,
                  data,
                  history,
                  .pinned = pinned,
                  .next = regions};
    regions = r;
    if (pinned) {
        memset(data, 0xFF, padded); /* NaN in both precisions */
    } else {
        device_span += padded + REGION_GAP;
        device_bytes += bytes;
    }
    return r;
}

region *region_register(void *memory, size_t bytes)
{
    region *r = malloc(sizeof *r);
    word_history *history = calloc(bytes / WORD_BYTES + 1, sizeof *history);

    if (!r || !history) {
        free(r);
        free(history);
        return NULL;
    }
    *r = (region){(uintptr_t)memory, bytes, memory, history, .pinned = true, .registered = true, .next = regions};
    regions = r;
    return r;
}

void region_destroy(region *r)
{
    region **link = &regions;

    while (*link != r)
        link = &(*link)->next;
    *link = r->next;
    device_bytes -= r->pinned ? 0 : r->bytes;
    if (!r->registered)
        free(r->data);
    free(r->history);
    free(r);
}

region *region_at(uint64_t address)
{
    region *r = regions;

    while (r && address - r->address >= r->bytes)
        r = r->next;
    return r;
}

bool regions_meet(uint64_t address, size_t bytes)
{
    const region *r = regions;

    while (r && address - r->address >= r->bytes && r->address - address >= bytes)
        r = r->next;
    return r != NULL;
}

bool region_halve_words(region *r)
{
    const size_t words = (r->bytes + WORD_BYTES - 1) / WORD_BYTES;
    word_history *history = realloc(r->history, 2 * words * sizeof *history);

    if (!history)
        return false;
    for (size_t half = 2 * words - 1; half > 0; half--)
        history[half] = history[half / 2];
    r->history = history;
    r->by_halves = true;
    return true;
}

size_t regions_device_bytes(void)
{
    return device_bytes;
}

typedef struct range {
    char *data;
    const region *region; /* NULL for host memory */
    size_t offset;
} range;

static bool resolve(const void *pointer, size_t bytes, range *found)
{
    const uint64_t address = (uintptr_t)pointer;
    const region *r = region_at(address);

    *found = (range){.data = (char *)pointer};
    if (!r)
        return address < FIRST_DEVICE_ADDRESS;
    found->offset = address - r->address;
    found->data = r->data + found->offset;
    found->region = r->pinned ? NULL : r;
    return bytes <= r->bytes - found->offset;
}

/* What is copied from unwritten memory stays unwritten. */
static void mark_written(const range *to, const range *from, size_t bytes)
{
    const size_t grain = to->region && to->region->by_halves ? WORD_BYTES / 2 : WORD_BYTES;

    for (size_t byte = 0; to->region && byte < bytes; byte += grain - (to->offset + byte) % grain) {
        const bool written = !from->region || history_at(from->region, from->offset + byte)->write;

        history_at(to->region, to->offset + byte)->write = written ? WRITTEN_BY_DRIVER : 0;
    }
}

bool memory_copy(void *to, const void *from, size_t bytes)
{
    range target;
    range source;

    if (!resolve(to, bytes, &target) || !resolve(from, bytes, &source))
        return false;
    memcpy(target.data, source.data, bytes);
    mark_written(&target, &source, bytes);
    return true;
}

bool memory_fill(void *to, unsigned char value, size_t bytes)
{
    range target;

    if (!resolve(to, bytes, &target))
        return false;
    memset(target.data, value, bytes);
    mark_written(&target, &(range){0}, bytes);
    return true;
}
