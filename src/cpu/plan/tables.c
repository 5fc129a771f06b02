#include "cpu/plan/tables.h"

#include "core/memory.h"

#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>

typedef struct table_block {
    struct table_block *earlier;
} table_block;

size_t allocated_bytes(void *memory)
{
    return malloc_usable_size(memory) + sizeof(size_t);
}

void prefer_huge_pages(void *memory, size_t bytes)
{
    const size_t page_bytes = (size_t)2 << 20;
    const size_t head = -(uintptr_t)memory % page_bytes;

    if (bytes >= head + page_bytes)
        madvise((char *)memory + head, (bytes - head) / page_bytes * page_bytes, MADV_HUGEPAGE);
}

/* Aligned here, because an aligned allocation leaves scraps of the heap that nobody can count. */
void *table_new(table_store *store, int64_t count, ptrdiff_t item_bytes)
{
    const size_t bytes = (size_t)(count * item_bytes);
    table_block *block = host_resized(NULL, HOST_ALIGNMENT + bytes, 1);

    if (!block)
        return NULL;
    prefer_huge_pages(block, bytes);
    block->earlier = store->latest;
    store->latest = block;
    store->bytes += allocated_bytes(block);
    return (char *)block + HOST_ALIGNMENT - (uintptr_t)block % HOST_ALIGNMENT;
}

void tables_release(table_store *store)
{
    while (store->latest) {
        table_block *block = store->latest;

        store->latest = block->earlier;
        free(block);
    }
}

const char *chirp_table_new(table_store *store, int real_bytes, int64_t n, int sign, double scale)
{
    char *table = table_new(store, n, 2 * (ptrdiff_t)real_bytes);

    return table && put_chirp(real_bytes, table, n, sign, scale) == BRIM_OK ? table : NULL;
}

const char *spectrum_table_new(table_store *store, spectrum_table wanted)
{
    spectrum_table *listed = table_new(store, 1, sizeof *listed);

    wanted.numbers = listed ? table_new(store, wanted.length, 2 * (ptrdiff_t)wanted.real_bytes) : NULL;
    if (!wanted.numbers)
        return NULL;
    wanted.earlier = store->spectra;
    *listed = wanted;
    store->spectra = listed;
    return wanted.numbers;
}
