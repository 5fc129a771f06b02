/* Capturing a stream's work into a graph, and the user objects that a graph keeps alive. */
#include "simulator/state.h"

#include <stdlib.h>

enum { GRAPH_CAPACITY = 32 };

typedef struct work_list {
    int count;
    work items[GRAPH_CAPACITY];
} work_list;

struct simulator_graph {
    work_list nodes;
    work_list on_destruction;
};

typedef struct user_object {
    void (*destroy)(void *data);
    void *data;
    unsigned references;
} user_object;

static void append(work_list *list, const work *w)
{
    if (list->count == GRAPH_CAPACITY)
        report_fault("a graph is too large for the simulator");
    else
        list->items[list->count++] = *w;
}

bool graph_capture(const work *w)
{
    simulator_graph *graph = capturing_graph(w->stream);

    if (graph && !w->run)
        report_fault("a capturing stream was waited for, or given an event");
    else if (graph)
        append(&graph->nodes, w);
    return graph != NULL;
}

void graph_defer(simulator_graph *graph, work w)
{
    append(&graph->on_destruction, &w);
}

void simulator_graph_begin(void *stream)
{
    ((stream_state *)stream)->graph = calloc(1, sizeof(simulator_graph));
}

simulator_graph *simulator_graph_end(void *stream)
{
    simulator_graph *graph = capturing_graph(stream);

    ((stream_state *)stream)->graph = NULL;
    return graph;
}

void simulator_graph_launch(const simulator_graph *graph, void *stream)
{
    release_begin();
    for (int i = 0; i < graph->nodes.count; i++) {
        work w = graph->nodes.items[i];

        w.stream = stream;
        queue_add(w);
    }
    call_end(DRIVER_SUCCESS);
}

/* The lock is held, so a destructor that called the driver would hang. */
void simulator_graph_destroy(simulator_graph *graph)
{
    release_begin();
    queue_finish_all();
    for (work *w = graph->on_destruction.items; w < graph->on_destruction.items + graph->on_destruction.count; w++)
        w->run(w);
    free(graph);
    call_end(DRIVER_SUCCESS);
}

/* ---- The driver's calls ---- */

static driver_result capture_status(brim_stream stream, int *status)
{
    *status = capturing_graph(stream) ? DRIVER_CAPTURE_ACTIVE : DRIVER_CAPTURE_NONE;
    return DRIVER_SUCCESS;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the signature is the driver's. */
static driver_result capture_info(brim_stream stream, int *status, uint64_t *id, void **graph, void **last,
                                  size_t *count)
{
    capture_status(stream, status);
    *graph = capturing_graph(stream);
    return id || last || count ? DRIVER_ERROR_INVALID_VALUE : DRIVER_SUCCESS;
}

static driver_result user_object_create(void **object, void *data, void (*destroy)(void *data), unsigned references,
                                        unsigned flags)
{
    const driver_result result =
        flags == DRIVER_USER_OBJECT_NO_SYNC ? object_create(object, sizeof(user_object)) : DRIVER_ERROR_INVALID_VALUE;

    if (result == DRIVER_SUCCESS)
        *(user_object *)*object = (user_object){destroy, data, references};
    return result;
}

static void run_release(work *w)
{
    user_object *object = w->to;

    object->references -= (unsigned)w->bytes;
    if (object->references > 0)
        return;
    object->destroy(object->data);
    free(object);
    simulator.live_objects--;
}

static driver_result user_object_release(void *object, unsigned references)
{
    release_begin();
    run_release(&(work){.to = object, .bytes = references});
    return call_end(DRIVER_SUCCESS);
}

static driver_result graph_retain(void *graph, void *object, unsigned references, unsigned flags)
{
    const driver_result result = call_begin(true);

    (void)flags;
    if (result == DRIVER_SUCCESS) {
        ((user_object *)object)->references += references;
        graph_defer(graph, (work){.run = run_release, .to = object, .bytes = references});
    }
    return call_end(result);
}

void add_graph_calls(gpu_driver *driver)
{
    driver->capture_status = capture_status;
    driver->capture_info = capture_info;
    driver->user_object_create = user_object_create;
    driver->user_object_release = user_object_release;
    driver->graph_retain = graph_retain;
}
