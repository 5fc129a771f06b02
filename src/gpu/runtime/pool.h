/* Memory that is taken and given back in stream order, so that neither waits: workspaces and tables. It comes from the
 * driver's pools or, on a GPU without them, from a list of plain allocations. */
#ifndef BRIM_GPU_RUNTIME_POOL_H
#define BRIM_GPU_RUNTIME_POOL_H

#include "gpu/runtime/context.h"

/* Entries of the device table. */
brim_status gpu_borrow(brim_device *device, size_t bytes, brim_stream stream, void **memory);
void gpu_give_back(brim_device *device, void *memory, size_t bytes, brim_stream stream);

/* Copies a table into new device memory, where it is ready for every stream on return. Release `*memory` even if this
 * fails. */
brim_status gpu_table_upload(gpu_device *gpu, const void *table, size_t bytes, void **memory);

/* For the rest, the device's context is current. */

/* In the order of the release stream. NULL does nothing. */
void gpu_table_release(gpu_device *gpu, void *memory);

driver_result gpu_pools_open(gpu_device *gpu, bool native);
void gpu_pools_trim(gpu_device *gpu);
void gpu_pools_close(gpu_device *gpu);

#endif
