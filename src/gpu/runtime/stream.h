/* Streams and events, and knowing when the work that we queued has finished. */
#ifndef BRIM_GPU_RUNTIME_STREAM_H
#define BRIM_GPU_RUNTIME_STREAM_H

#include "gpu/runtime/context.h"

/* Entries of the device table. */
brim_status gpu_stream_create(brim_device *device, brim_stream *stream);
void gpu_stream_destroy(brim_device *device, brim_stream stream);
brim_status gpu_stream_synchronize(brim_device *device, brim_stream stream);
brim_status gpu_stream_await(brim_device *device, brim_stream stream, device_event event);
brim_status gpu_event_create(brim_device *device, device_event *event);
void gpu_event_destroy(brim_device *device, device_event event);
brim_status gpu_event_record(brim_device *device, device_event event, brim_stream stream);
brim_status gpu_event_check(brim_device *device, device_event event, bool wait);

/* For the rest, the device's context is current. */

/* The graph that `stream` is capturing, or NULL. */
void *gpu_capturing_graph(const gpu_device *gpu, brim_stream stream);

/* Notes that work has just been queued on `stream`, which is not capturing. */
void gpu_note_work(gpu_device *gpu, brim_stream stream);

/* Makes the release stream wait for all work that has been noted; the host does not wait. False if a capture is in the
 * way, so try again later. */
bool gpu_fence(gpu_device *gpu);

/* Whether the release stream is idle, or becomes so within the moment that its own steps take. */
bool gpu_fence_passes(const gpu_device *gpu);

/* Starts and ends the list of streams. */
brim_status gpu_streams_open(gpu_device *gpu);
void gpu_streams_close(gpu_device *gpu);

#endif
