/* Compiling, caching and launching kernels.
 *
 * The driver waits for everything that is queued whenever it loads or unloads a module. So a kernel that nothing uses
 * is unloaded only right after a wait that was needed anyway, such as the next compilation. */
#ifndef BRIM_GPU_RUNTIME_MODULE_H
#define BRIM_GPU_RUNTIME_MODULE_H

#include "gpu/runtime/lifetime.h"

/* Compiles finished code, or finds it in the device's bounded cache. `code` stays the caller's. */
brim_status gpu_kernel_load(gpu_device *gpu, const ir_kernel *code, gpu_kernel **kernel);

/* The release stream must follow its launches already, as it does when a resource is released. NULL does nothing. */
void gpu_kernel_release(gpu_device *gpu, gpu_kernel *kernel);

/* Puts `loaded` into the slot unless another thread has filled it, and gives what the slot then holds. */
gpu_kernel *gpu_kernel_publish(gpu_device *gpu, gpu_kernel_slot *slot, gpu_kernel *loaded);

/* The kernel in `slots[variant]`, which `build` makes on first use. It lasts as long as the device. */
brim_status gpu_kernel_once(gpu_device *gpu, gpu_kernel_slot *slots, int variant,
                            void (*build)(ir_kernel *code, int variant), const gpu_kernel **kernel);

/* An estimate of the memory that the kernel holds, on the host and the device. */
size_t gpu_kernel_bytes(const gpu_kernel *kernel);

/* The parameter from which a kernel reads `value` in that precision. */
uint64_t gpu_real_parameter(double value, brim_precision precision);

/* For a kernel with clusters: whether the stream has the multiprocessors for one. A green context's may not. */
bool gpu_kernel_fits(const gpu_queue *queue, const gpu_kernel *kernel);

/* `blocks` is a multiple of the cluster size, and at most GPU_MAX_BLOCKS. */
brim_status gpu_launch(const gpu_queue *queue, const gpu_kernel *kernel, int64_t blocks, const uint64_t *parameters);

/* The whole of a call that is one launch of a kernel from gpu_kernel_once(). */
brim_status gpu_launch_alone(gpu_device *gpu, const gpu_kernel *kernel, int64_t blocks, const uint64_t *parameters,
                             brim_stream stream);

/* For the rest, the device's context is current. */

/* Unloads the idle kernels that are beyond the cache's bounds. Call it only after a wait for the whole device. */
void gpu_kernels_evict(gpu_device *gpu);

void gpu_kernels_close(gpu_device *gpu);

#endif
