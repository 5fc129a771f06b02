#include "gpu/runtime/pool.h"

#include "core/memory.h"
#include "core/status.h"
#include "gpu/runtime/lifetime.h"
#include "gpu/runtime/stream.h"

#include <stdlib.h>

/* What the idle pools keep: less left for others, against mapping it anew. */
enum { WORKSPACE_SHARE_OF_DEVICE = 16, KEPT_TABLE_BYTES = 32 << 20 };

/* ---- On a GPU without pools ---- */

typedef struct pool_block {
    gpu_resource resource; /* only while a graph has the block */
    void *memory;
    size_t bytes;
    enum { BLOCK_IDLE, BLOCK_TAKEN, BLOCK_CAPTURED } state;
    brim_stream last_stream;
    void *last_use; /* an event */
    struct pool_block *next;
} pool_block;

static bool is_unused(const gpu_device *gpu, const pool_block *block)
{
    return block->state == BLOCK_IDLE && gpu->driver->event_query(block->last_use) != DRIVER_ERROR_NOT_READY;
}

static void destroy_block(const gpu_device *gpu, pool_block *block)
{
    if (block->memory)
        gpu->driver->free(block->memory);
    if (block->last_use)
        gpu->driver->event_destroy(block->last_use);
    free(block);
}

static void free_unused_blocks(gpu_device *gpu, gpu_pool *pool, uint64_t kept_bytes)
{
    pool_block *unused = NULL;
    uint64_t bytes = 0;

    pthread_mutex_lock(&gpu->lock);
    for (pool_block **link = &pool->blocks; *link;) {
        pool_block *block = *link;

        bytes += block->state == BLOCK_IDLE ? block->bytes : 0;
        if (bytes > kept_bytes && is_unused(gpu, block)) {
            *link = block->next;
            block->next = unused;
            unused = block;
        } else {
            link = &block->next;
        }
    }
    pthread_mutex_unlock(&gpu->lock);
    for (pool_block *next; unused; unused = next) {
        next = unused->next;
        destroy_block(gpu, unused);
    }
}

static void set_idle(gpu_device *gpu, pool_block *block, brim_stream stream)
{
    gpu->driver->event_record(block->last_use, stream);
    block->last_stream = stream;
    block->state = BLOCK_IDLE;
}

static void release_captured_block(gpu_resource *resource)
{
    gpu_device *gpu = resource->gpu;

    pthread_mutex_lock(&gpu->lock);
    set_idle(gpu, (pool_block *)resource, gpu->release_stream);
    pthread_mutex_unlock(&gpu->lock);
}

/* One of about that size for which `stream` would not have to wait. */
static pool_block *reuse_block(gpu_device *gpu, gpu_pool *pool, size_t bytes, brim_stream stream)
{
    pthread_mutex_lock(&gpu->lock);

    pool_block *block = pool->blocks;

    while (block && !(block->state == BLOCK_IDLE && block->bytes >= bytes && block->bytes / 2 <= bytes &&
                      (block->last_stream == stream || is_unused(gpu, block)) &&
                      gpu->driver->stream_await(stream, block->last_use, 0) == DRIVER_SUCCESS))
        block = block->next;
    if (block)
        block->state = BLOCK_TAKEN;
    pthread_mutex_unlock(&gpu->lock);
    return block;
}

/* A graph may be launched at any time, so it keeps a block to itself. */
static driver_result add_block(gpu_device *gpu, gpu_pool *pool, size_t bytes, void *graph, void **memory)
{
    pool_block *block = host_zeroed(1, sizeof *block);

    if (!block)
        return DRIVER_ERROR_OUT_OF_MEMORY;
    *block = (pool_block){.bytes = bytes, .state = graph ? BLOCK_CAPTURED : BLOCK_TAKEN};

    driver_result result = gpu->driver->event_create(&block->last_use, DRIVER_EVENT_NO_TIMING);

    if (result == DRIVER_SUCCESS)
        result = gpu->driver->alloc(&block->memory, bytes);
    if (result != DRIVER_SUCCESS) {
        destroy_block(gpu, block);
        return result;
    }
    *memory = block->memory;
    pthread_mutex_lock(&gpu->lock);
    block->next = pool->blocks;
    pool->blocks = block;
    pthread_mutex_unlock(&gpu->lock);
    if (graph) {
        gpu_resource_init(&block->resource, gpu, release_captured_block);
        result = gpu_resource_lend(&block->resource, graph);
        gpu_resource_drop(&block->resource);
    }
    return result;
}

static driver_result take_block(gpu_device *gpu, gpu_pool *pool, size_t bytes, brim_stream stream, void **memory)
{
    void *graph = gpu_capturing_graph(gpu, stream);
    const pool_block *block = graph ? NULL : reuse_block(gpu, pool, bytes, stream);

    if (block) {
        *memory = block->memory;
        return DRIVER_SUCCESS;
    }
    free_unused_blocks(gpu, pool, pool->kept_bytes);

    const driver_result result = add_block(gpu, pool, bytes, graph, memory);

    if (result != DRIVER_ERROR_OUT_OF_MEMORY)
        return result;
    gpu_pools_trim(gpu);
    return add_block(gpu, pool, bytes, graph, memory);
}

/* ---- Either kind ---- */

static brim_status take(gpu_device *gpu, gpu_pool *pool, size_t bytes, brim_stream stream, void **memory)
{
    gpu_scope scope;

    TRY(gpu_enter(gpu, &scope));

    const driver_result result = pool->native ? gpu->driver->pool_alloc(memory, bytes, pool->native, stream)
                                              : take_block(gpu, pool, bytes, stream, memory);

    return gpu_leave_allocation(&scope, result, bytes, pool == &gpu->tables ? "tables" : "workspace");
}

static void give_back(gpu_device *gpu, gpu_pool *pool, void *memory, brim_stream stream)
{
    if (pool->native) {
        gpu->driver->pool_free(memory, stream);
        return;
    }
    pthread_mutex_lock(&gpu->lock);
    for (pool_block *block = pool->blocks; block; block = block->next)
        if (block->memory == memory && block->state == BLOCK_TAKEN)
            set_idle(gpu, block, stream);
    pthread_mutex_unlock(&gpu->lock);
}

brim_status gpu_borrow(brim_device *device, size_t bytes, brim_stream stream, void **memory)
{
    return take(gpu_of(device), &gpu_of(device)->workspaces, bytes, stream, memory);
}

void gpu_give_back(brim_device *device, void *memory, size_t bytes, brim_stream stream)
{
    gpu_device *gpu = gpu_of(device);
    gpu_scope scope;

    (void)bytes;
    if (!gpu_enter_quietly(gpu, &scope))
        return;
    give_back(gpu, &gpu->workspaces, memory, stream);
    gpu_leave_quietly(&scope);
}

brim_status gpu_table_upload(gpu_device *gpu, const void *table, size_t bytes, void **memory)
{
    void *taken = NULL;
    gpu_scope scope;

    TRY(take(gpu, &gpu->tables, bytes, gpu->table_stream, &taken));
    *memory = taken;
    TRY(gpu_enter(gpu, &scope));

    const driver_result copied = gpu->driver->copy(taken, table, bytes, gpu->table_stream);
    const driver_result finished = gpu->driver->stream_synchronize(gpu->table_stream);

    return gpu_leave(&scope, copied != DRIVER_SUCCESS ? copied : finished, "copy a table");
}

void gpu_table_release(gpu_device *gpu, void *memory)
{
    if (memory)
        give_back(gpu, &gpu->tables, memory, gpu->release_stream);
}

static driver_result create_native(const gpu_device *gpu, gpu_pool *pool)
{
    const driver_pool_properties properties = {.allocation_type = DRIVER_POOL_PINNED,
                                               .location_type = DRIVER_POOL_ON_DEVICE,
                                               .location = gpu->base.info.ordinal};
    const driver_result result = gpu->driver->pool_create(&pool->native, &properties);

    if (result != DRIVER_SUCCESS)
        return result;
    return gpu->driver->pool_set(pool->native, DRIVER_POOL_RELEASE_THRESHOLD, &pool->kept_bytes);
}

driver_result gpu_pools_open(gpu_device *gpu, bool native)
{
    gpu->workspaces.kept_bytes = gpu->base.info.memory_bytes / WORKSPACE_SHARE_OF_DEVICE;
    gpu->tables.kept_bytes = KEPT_TABLE_BYTES;
    if (!native)
        return DRIVER_SUCCESS;

    const driver_result result = create_native(gpu, &gpu->workspaces);

    return result == DRIVER_SUCCESS ? create_native(gpu, &gpu->tables) : result;
}

static void trim(gpu_device *gpu, gpu_pool *pool, bool idle)
{
    if (pool->native)
        gpu->driver->pool_trim(pool->native, 0);
    else if (idle) /* freeing a plain allocation waits for whatever is queued */
        free_unused_blocks(gpu, pool, 0);
}

void gpu_pools_trim(gpu_device *gpu)
{
    const bool idle = gpu_fence(gpu) && gpu_fence_passes(gpu);

    trim(gpu, &gpu->workspaces, idle);
    trim(gpu, &gpu->tables, idle);
}

static void close_pool(const gpu_device *gpu, gpu_pool *pool)
{
    if (pool->native)
        gpu->driver->pool_destroy(pool->native);
    for (pool_block *next; pool->blocks; pool->blocks = next) {
        next = pool->blocks->next;
        destroy_block(gpu, pool->blocks);
    }
}

void gpu_pools_close(gpu_device *gpu)
{
    close_pool(gpu, &gpu->workspaces);
    close_pool(gpu, &gpu->tables);
}
