/* Streams and events. */
#include "core/status.h"
#include "gpu/gpu.h"

static const char FINISH[] = "finish its work";

brim_status gpu_synchronize(brim_device *device)
{
    gpu_visit visit;

    TRY(gpu_enter(gpu_of(device), &visit));
    return gpu_leave(&visit, visit.driver->context_synchronize(), FINISH);
}

/* Like a stream from cudaStreamCreate, it is ordered with the default stream, and so with brim_copy(). */
brim_status gpu_stream_create(brim_device *device, brim_stream *stream)
{
    gpu_visit visit;

    TRY(gpu_enter(gpu_of(device), &visit));
    return gpu_leave(&visit, visit.driver->stream_create(stream, 0), "create a stream");
}

void gpu_stream_destroy(brim_device *device, brim_stream stream)
{
    gpu_visit visit = gpu_enter_quietly(gpu_of(device));

    visit.driver->stream_destroy(stream);
    gpu_leave_quietly(&visit);
}

brim_status gpu_stream_synchronize(brim_device *device, brim_stream stream)
{
    gpu_visit visit;

    TRY(gpu_enter(gpu_of(device), &visit));
    return gpu_leave(&visit, visit.driver->stream_synchronize(stream), FINISH);
}

brim_status gpu_stream_await(brim_device *device, brim_stream stream, device_event event)
{
    gpu_visit visit;

    TRY(gpu_enter(gpu_of(device), &visit));
    return gpu_leave(&visit, visit.driver->stream_await(stream, event, 0), "order two streams");
}

brim_status gpu_event_create(brim_device *device, device_event *event)
{
    gpu_visit visit;

    TRY(gpu_enter(gpu_of(device), &visit));
    return gpu_leave(&visit, visit.driver->event_create(event, DRIVER_EVENT_NO_TIMING), "create an event");
}

void gpu_event_destroy(brim_device *device, device_event event)
{
    gpu_visit visit = gpu_enter_quietly(gpu_of(device));

    visit.driver->event_destroy(event);
    gpu_leave_quietly(&visit);
}

brim_status gpu_event_record(brim_device *device, device_event event, brim_stream stream)
{
    gpu_visit visit;

    TRY(gpu_enter(gpu_of(device), &visit));
    return gpu_leave(&visit, visit.driver->event_record(event, stream), "record an event");
}

brim_status gpu_event_check(brim_device *device, device_event event, bool wait)
{
    gpu_visit visit;

    TRY(gpu_enter(gpu_of(device), &visit));

    const driver_result result = wait ? visit.driver->event_synchronize(event) : visit.driver->event_query(event);

    gpu_leave_quietly(&visit);
    return result == DRIVER_ERROR_NOT_READY ? BRIM_NOT_READY : gpu_driver_check(visit.driver, result, FINISH);
}
