/* Streams and events. Work runs as late as the rules allow, so that a missing wait shows as a wrong result. */
#include "simulator/state.h"

#include <string.h>

enum { QUEUE_CAPACITY = 64 };

typedef struct event_state {
    long sequence;
    bool queried;
} event_state;

static work queue[QUEUE_CAPACITY];
static int queued;
static long latest_sequence;

static bool follows_default_stream(const stream_state *stream)
{
    return !stream || !stream->non_blocking;
}

static bool depends_on(const work *later, const work *earlier)
{
    if (later->stream == earlier->stream || later->after == earlier->sequence)
        return true;
    return (!later->stream || !earlier->stream) && follows_default_stream(later->stream) &&
           follows_default_stream(earlier->stream);
}

/* Runs that work, if it is still queued, and only what it needs. */
static void finish(long sequence)
{
    bool needed[QUEUE_CAPACITY] = {false};
    const int count = queued;

    for (int i = count - 1; i >= 0; i--) {
        needed[i] = queue[i].sequence == sequence;
        for (int later = i + 1; later < count && !needed[i]; later++)
            needed[i] = needed[later] && depends_on(&queue[later], &queue[i]);
    }
    queued = 0;
    for (int i = 0; i < count; i++) {
        simulator.waits += needed[i] && queue[i].launch.program;
        if (!needed[i])
            memmove(&queue[queued++], &queue[i], sizeof queue[i]);
        else if (queue[i].run)
            queue[i].run(&queue[i]);
    }
}

long queue_add(work w)
{
    if (graph_capture(&w))
        return 0;
    if (queued == QUEUE_CAPACITY)
        finish(queue[0].sequence);
    w.sequence = ++latest_sequence;
    queue[queued++] = w;
    return w.sequence;
}

void queue_finish_stream(brim_stream stream)
{
    finish(queue_add((work){.stream = stream}));
}

void queue_finish_all(void)
{
    while (queued > 0)
        finish(queue[queued - 1].sequence);
}

bool queue_launches(const program *p)
{
    for (int i = 0; i < queued; i++)
        if (queue[i].launch.program == p)
            return true;
    return false;
}

static bool is_queued(long sequence)
{
    for (int i = 0; i < queued; i++)
        if (queue[i].sequence == sequence)
            return true;
    return false;
}

/* ---- The driver's calls. A wait that is to fail still waits, as on a real device that has stopped. ---- */

/* The library's own streams are the non-blocking ones. It uses them while it releases things, where it could report
 * nothing, so their calls never fail. */
static driver_result begin_on(const stream_state *stream)
{
    if (follows_default_stream(stream))
        return call_begin(true);
    release_begin();
    return DRIVER_SUCCESS;
}

static driver_result end_wait(driver_result result)
{
    call_endangers_capture();
    if (result == DRIVER_SUCCESS) {
        result = simulator.unreported;
        simulator.unreported = DRIVER_SUCCESS;
    }
    return call_end(result);
}

static driver_result context_synchronize(void)
{
    const driver_result result = call_begin(true);

    simulator.capture_ruined = true;
    queue_finish_all();
    return end_wait(result);
}

static driver_result stream_create(brim_stream *stream, unsigned flags)
{
    const driver_result result = object_create(stream, sizeof(stream_state));
    static _Atomic unsigned long long latest_id;

    if (result == DRIVER_SUCCESS)
        *(stream_state *)*stream =
            (stream_state){.id = ++latest_id, .non_blocking = flags & DRIVER_STREAM_NON_BLOCKING};
    return result;
}

static driver_result stream_destroy(brim_stream stream)
{
    release_begin();
    queue_finish_stream(stream);
    call_end(DRIVER_SUCCESS);
    return object_destroy(stream);
}

static driver_result stream_synchronize(brim_stream stream)
{
    const driver_result result = begin_on(stream);

    call_endangers_capture();
    queue_finish_stream(stream);
    return follows_default_stream(stream) ? end_wait(result) : call_end(result);
}

static driver_result stream_query(brim_stream stream)
{
    bool idle = true;

    release_begin();
    call_endangers_capture();
    if (!simulator.busy)
        queue_finish_stream(stream);
    for (int i = 0; i < queued; i++)
        idle &= queue[i].stream != stream;
    return call_end(idle ? DRIVER_SUCCESS : DRIVER_ERROR_NOT_READY);
}

static driver_result stream_id(brim_stream stream, unsigned long long *id)
{
    *id = ((stream_state *)stream)->id;
    return DRIVER_SUCCESS;
}

static driver_result stream_await(brim_stream stream, void *event, unsigned flags)
{
    const driver_result result = begin_on(stream);

    (void)flags;
    if (result == DRIVER_SUCCESS)
        queue_add((work){.stream = stream, .after = ((event_state *)event)->sequence});
    return call_end(result);
}

static driver_result event_create(void **event, unsigned flags)
{
    (void)flags;
    return object_create(event, sizeof(event_state));
}

static driver_result event_record(void *event, brim_stream stream)
{
    release_begin();
    *(event_state *)event = (event_state){.sequence = queue_add((work){.stream = stream})};
    return call_end(DRIVER_SUCCESS);
}

/* The first query after a record finds queued work unfinished, and the second finds it done. */
static driver_result event_query(void *event)
{
    const driver_result result = call_begin(true);
    event_state *state = event;

    if (result == DRIVER_SUCCESS && is_queued(state->sequence) && (simulator.busy || !state->queried)) {
        state->queried = true;
        return call_end(DRIVER_ERROR_NOT_READY);
    }
    finish(state->sequence);
    return end_wait(result);
}

static driver_result event_synchronize(void *event)
{
    const driver_result result = call_begin(true);
    event_state *state = event;

    state->queried = true;
    finish(state->sequence);
    return end_wait(result);
}

void add_stream_calls(gpu_driver *driver)
{
    driver->context_synchronize = context_synchronize;
    driver->stream_create = stream_create;
    driver->stream_destroy = stream_destroy;
    driver->stream_synchronize = stream_synchronize;
    driver->stream_query = stream_query;
    driver->stream_id = stream_id;
    driver->stream_await = stream_await;
    driver->event_create = event_create;
    driver->event_destroy = object_destroy;
    driver->event_record = event_record;
    driver->event_query = event_query;
    driver->event_synchronize = event_synchronize;
}
