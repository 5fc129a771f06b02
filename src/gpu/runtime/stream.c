#include "gpu/runtime/stream.h"

#include "core/memory.h"
#include "core/status.h"

#include <stdlib.h>
#include <time.h>

enum {
    MAX_FOREIGN_STREAMS = 32, /* a longer list takes longer to search, but needs fewer events made anew */
    FENCE_POLLS = 20,
    POLL_NANOSECONDS = 200000
};

static const char FINISH[] = "finish its work";

/* ---- Which streams have our work ---- */

/* The caller may destroy a stream of its own at any time, so there an event follows every call. That costs a tenth of
 * a launch, so the default stream and ours, which are sure to exist, get theirs only when a fence needs it. */
typedef struct stream_use {
    brim_stream stream;
    uint64_t calls;        /* that have queued work here */
    uint64_t covered;      /* those of them that a fence follows, or that are known to have finished */
    void *event;           /* only for a foreign stream */
    unsigned long long id; /* likewise: its handle may be reused while its work goes on */
    struct stream_use *next;
} stream_use;

void *gpu_capturing_graph(const gpu_device *gpu, brim_stream stream)
{
    int status = DRIVER_CAPTURE_NONE;
    void *graph = NULL;

    /* The default stream cannot capture, and the first question is the cheaper one. */
    if (stream && gpu->driver->capture_status(stream, &status) == DRIVER_SUCCESS && status == DRIVER_CAPTURE_ACTIVE)
        gpu->driver->capture_info(stream, &status, NULL, &graph, NULL, NULL);
    return graph;
}

static stream_use **find_own(gpu_device *gpu, brim_stream stream)
{
    stream_use **link = &gpu->streams;

    while (*link && ((*link)->event || (*link)->stream != stream))
        link = &(*link)->next;
    return link;
}

static brim_status add_own(gpu_device *gpu, brim_stream stream)
{
    stream_use *use = host_zeroed(1, sizeof *use);

    if (!use)
        return BRIM_ERROR_MEMORY;
    pthread_mutex_lock(&gpu->lock);
    *use = (stream_use){.stream = stream, .next = gpu->streams};
    gpu->streams = use;
    pthread_mutex_unlock(&gpu->lock);
    return BRIM_OK;
}

static void remove_use(const gpu_device *gpu, stream_use **link)
{
    stream_use *use = *link;

    *link = use->next;
    if (use->event)
        gpu->driver->event_destroy(use->event);
    free(use);
}

/* An event would become part of a capture, or on the default stream ruin one. Any other failure here means that the
 * context is dead, and its work with it. */
static bool fence_stream(const gpu_device *gpu, stream_use *use)
{
    const gpu_driver *driver = gpu->driver;
    int status = DRIVER_CAPTURE_NONE;

    if (use->covered == use->calls)
        return true;
    if (!use->event) {
        if (driver->capture_status(use->stream, &status) == DRIVER_ERROR_CAPTURE_IMPLICIT ||
            status != DRIVER_CAPTURE_NONE)
            return false;
        driver->event_record(gpu->fence_event, use->stream);
    }
    driver->stream_await(gpu->release_stream, use->event ? use->event : gpu->fence_event, 0);
    use->covered = use->calls;
    return true;
}

static void fence_foreign_streams(gpu_device *gpu)
{
    for (stream_use **link = &gpu->streams; *link;) {
        if ((*link)->event && fence_stream(gpu, *link))
            remove_use(gpu, link);
        else
            link = &(*link)->next;
    }
}

static bool record_foreign(gpu_device *gpu, brim_stream stream)
{
    stream_use *use = gpu->streams;
    unsigned long long id = 0;
    int others = 0;

    if (gpu->driver->stream_id(stream, &id) != DRIVER_SUCCESS)
        return false;
    for (; use && !(use->event && use->id == id); use = use->next)
        others += use->event != NULL;
    if (!use) {
        if (others == MAX_FOREIGN_STREAMS)
            fence_foreign_streams(gpu);
        use = host_zeroed(1, sizeof *use);
        if (!use || gpu->driver->event_create(&use->event, DRIVER_EVENT_NO_TIMING) != DRIVER_SUCCESS) {
            free(use);
            return false;
        }
        *use = (stream_use){.calls = 1, .event = use->event, .id = id, .next = gpu->streams};
        gpu->streams = use;
    }
    return gpu->driver->event_record(use->event, stream) == DRIVER_SUCCESS;
}

void gpu_note_work(gpu_device *gpu, brim_stream stream)
{
    pthread_mutex_lock(&gpu->lock);

    stream_use *own = *find_own(gpu, stream);
    const bool noted = own || record_foreign(gpu, stream);

    if (own)
        own->calls++;
    pthread_mutex_unlock(&gpu->lock);
    if (!noted) /* finished work needs no note */
        gpu->driver->stream_synchronize(stream);
}

/* Notes that the first `finished` calls on one of our own streams need no fence, and gives the number so far. */
static uint64_t cover_calls(gpu_device *gpu, brim_stream stream, uint64_t finished)
{
    pthread_mutex_lock(&gpu->lock);

    stream_use *own = *find_own(gpu, stream);
    const uint64_t calls = own ? own->calls : 0;

    if (own && own->covered < finished)
        own->covered = finished;
    pthread_mutex_unlock(&gpu->lock);
    return calls;
}

bool gpu_fence(gpu_device *gpu)
{
    bool whole = true;

    pthread_mutex_lock(&gpu->lock);
    fence_foreign_streams(gpu);
    for (stream_use *use = gpu->streams; use; use = use->next)
        whole &= fence_stream(gpu, use);
    pthread_mutex_unlock(&gpu->lock);
    return whole;
}

bool gpu_fence_passes(const gpu_device *gpu)
{
    for (int poll = 0; poll < FENCE_POLLS; poll++) {
        if (gpu->driver->stream_query(gpu->release_stream) != DRIVER_ERROR_NOT_READY)
            return true;
        nanosleep(&(struct timespec){.tv_nsec = POLL_NANOSECONDS}, NULL);
    }
    return false;
}

brim_status gpu_streams_open(gpu_device *gpu)
{
    const gpu_driver *driver = gpu->driver;

    TRY(gpu_driver_check(driver, driver->stream_create(&gpu->table_stream, DRIVER_STREAM_NON_BLOCKING), "open"));
    TRY(gpu_driver_check(driver, driver->stream_create(&gpu->release_stream, DRIVER_STREAM_NON_BLOCKING), "open"));
    TRY(gpu_driver_check(driver, driver->event_create(&gpu->fence_event, DRIVER_EVENT_NO_TIMING), "open"));
    return add_own(gpu, NULL);
}

void gpu_streams_close(gpu_device *gpu)
{
    while (gpu->streams)
        remove_use(gpu, &gpu->streams);
    if (gpu->fence_event)
        gpu->driver->event_destroy(gpu->fence_event);
    if (gpu->release_stream)
        gpu->driver->stream_destroy(gpu->release_stream);
    if (gpu->table_stream)
        gpu->driver->stream_destroy(gpu->table_stream);
}

/* ---- The device table's entries ---- */

/* Like a stream from cudaStreamCreate, it is ordered with the default stream, and so with brim_copy(). */
brim_status gpu_stream_create(brim_device *device, brim_stream *stream)
{
    gpu_scope scope;

    TRY(gpu_enter(gpu_of(device), &scope));
    TRY(gpu_leave(&scope, scope.driver->stream_create(stream, 0), "create a stream"));

    const brim_status status = add_own(gpu_of(device), *stream);

    if (status != BRIM_OK) {
        gpu_stream_destroy(device, *stream);
        *stream = NULL;
    }
    return status;
}

void gpu_stream_destroy(brim_device *device, brim_stream stream)
{
    gpu_device *gpu = gpu_of(device);
    gpu_scope scope;

    if (!gpu_enter_quietly(gpu, &scope))
        return;
    pthread_mutex_lock(&gpu->lock);

    stream_use **link = find_own(gpu, stream);

    if (*link) {
        fence_stream(gpu, *link);
        remove_use(gpu, link);
    }
    pthread_mutex_unlock(&gpu->lock);
    scope.driver->stream_destroy(stream);
    gpu_leave_quietly(&scope);
}

brim_status gpu_stream_synchronize(brim_device *device, brim_stream stream)
{
    gpu_scope scope;

    TRY(gpu_enter(gpu_of(device), &scope));

    const uint64_t calls = cover_calls(gpu_of(device), stream, 0);

    TRY(gpu_leave(&scope, scope.driver->stream_synchronize(stream), FINISH));
    cover_calls(gpu_of(device), stream, calls);
    return BRIM_OK;
}

brim_status gpu_stream_await(brim_device *device, brim_stream stream, device_event event)
{
    gpu_scope scope;

    TRY(gpu_enter(gpu_of(device), &scope));
    return gpu_leave(&scope, scope.driver->stream_await(stream, event, 0), "order two streams");
}

brim_status gpu_event_create(brim_device *device, device_event *event)
{
    gpu_scope scope;

    TRY(gpu_enter(gpu_of(device), &scope));
    return gpu_leave(&scope, scope.driver->event_create(event, DRIVER_EVENT_NO_TIMING), "create an event");
}

void gpu_event_destroy(brim_device *device, device_event event)
{
    gpu_scope scope;

    if (!gpu_enter_quietly(gpu_of(device), &scope))
        return;
    scope.driver->event_destroy(event);
    gpu_leave_quietly(&scope);
}

brim_status gpu_event_record(brim_device *device, device_event event, brim_stream stream)
{
    gpu_scope scope;

    TRY(gpu_enter(gpu_of(device), &scope));
    return gpu_leave(&scope, scope.driver->event_record(event, stream), "record an event");
}

brim_status gpu_event_check(brim_device *device, device_event event, bool wait)
{
    gpu_scope scope;

    TRY(gpu_enter(gpu_of(device), &scope));

    const driver_result result = wait ? scope.driver->event_synchronize(event) : scope.driver->event_query(event);

    gpu_leave_quietly(&scope);
    return result == DRIVER_ERROR_NOT_READY ? BRIM_NOT_READY : gpu_driver_check(scope.driver, result, FINISH);
}
