#include "cpu/plan/tables.h"

#include "core/memory.h"

#include <stdalign.h>
#include <stdlib.h>

typedef struct table_block {
    struct table_block *earlier;
    alignas(HOST_ALIGNMENT) char table[];
} table_block;

void *table_new(table_store *store, int64_t count, ptrdiff_t item_bytes)
{
    const size_t bytes = sizeof(table_block) + (size_t)(count * item_bytes);
    table_block *block = host_aligned(bytes, 1);

    if (!block)
        return NULL;
    block->earlier = store->latest;
    store->latest = block;
    store->bytes += bytes;
    return block->table;
}

void tables_release(table_store *store)
{
    while (store->latest) {
        table_block *block = store->latest;

        store->latest = block->earlier;
        free(block);
    }
}

char *table_of_numbers(table_store *store, const kernel_set *kernels, const complex_double *numbers, int64_t count,
                       double scale)
{
    char *table = table_new(store, count, complex_bytes(kernels));

    for (int64_t i = 0; table && i < count; i++)
        put_complex(kernels, table, i, complex_scaled(numbers[i], scale));
    return table;
}

const root_table *root_table_new(table_store *store, int64_t order, int sign)
{
    const int shift = floor_log2(order) / 2;
    const int64_t fine_count = (int64_t)1 << shift;
    const int64_t coarse_count = divide_up(order, fine_count);
    root_table *roots = table_new(store, 1, sizeof *roots);
    complex_double *fine = roots ? table_new(store, fine_count + coarse_count, sizeof *fine) : NULL;

    if (!fine)
        return NULL;
    for (int64_t k = 0; k < fine_count; k++)
        fine[k] = root_less_one(sign * k, order);
    for (int64_t k = 0; k < coarse_count; k++)
        fine[fine_count + k] = root_of_unity(sign * k * fine_count, order);
    *roots = (root_table){shift, fine + fine_count, fine};
    return roots;
}

const char *chirp_table_new(table_store *store, const kernel_set *kernels, int64_t n, int sign, double scale)
{
    char *table = table_new(store, n, complex_bytes(kernels));

    /* The far half mirrors the near one, with a change of sign for odd n. */
    for (int64_t j = 0; table && 2 * j <= n; j++) {
        const complex_double value = complex_scaled(chirp(j, n, sign), scale);

        put_complex(kernels, table, j, value);
        if (j > 0)
            put_complex(kernels, table, n - j, complex_scaled(value, n % 2 ? -1 : 1));
    }
    return table;
}
