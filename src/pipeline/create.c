/* Sizing, making and destroying pipelines. */
#include "api/arguments.h"
#include "core/integers.h"
#include "core/memory.h"
#include "pipeline/filtering.h"
#include "pipeline/forks.h"

#include <inttypes.h>
#include <stdlib.h>

/* A default block: on the CPU it stays in L2 between the producer, the transform and the consumer, and on a GPU it is
 * long enough for a copy to reach the bus's rate. */
enum { HOST_BLOCK_BYTES = 256 << 10, DEVICE_BLOCK_BYTES = 4 << 20 };

/* A default ring. The producer and the consumer each hold a block, and the rest are in flight: more of them hide a
 * thread's delays, and fewer pin less memory. */
enum { HOST_DEPTH = 3, LEAST_DEVICE_DEPTH = 4, MOST_DEVICE_DEPTH = 8, DEVICE_RING_BYTES = 16 << 20 };

enum { MAX_DEPTH = 4096 };

/* More frames than any stream has. */
static const int64_t WHOLE_STREAM = (int64_t)1 << 60;

static brim_status check_depth(const char *name, int blocks)
{
    return blocks ? check_between(name, blocks, 2, MAX_DEPTH) : BRIM_OK;
}

static brim_status read_options(const brim_pipeline_options *given, const brim_steps *steps,
                                brim_pipeline_options *options)
{
    *options = (brim_pipeline_options){BRIM_PIPELINE_OPTIONS_INIT};
    if (!given)
        return BRIM_OK;
    TRY(descriptor_read("options", given, options, sizeof *options));
    TRY(check_depth("options.blocks", options->blocks));
    TRY(check_between("options.fold", (int)options->fold, BRIM_FOLD_NONE, BRIM_FOLD_MAX));
    TRY(check_between("options.fold_frames", options->fold_frames, 0, INT64_MAX));
    if (options->fold == BRIM_FOLD_NONE && options->fold_frames != 0)
        return FAIL(BRIM_ERROR_ARGUMENT, "options.fold_frames is %" PRId64 ", but options.fold is BRIM_FOLD_NONE",
                    options->fold_frames);
    if (options->fold != BRIM_FOLD_NONE && steps->output == BRIM_OUTPUT_VALUES)
        return FAIL(BRIM_ERROR_ARGUMENT, "options.fold is %d, which needs power or decibels as steps.output",
                    options->fold);
    if (options->fold != BRIM_FOLD_NONE && steps->storage != BRIM_STORE_FLOATING)
        return FAIL(BRIM_ERROR_ARGUMENT, "steps.storage is %d, but a fold's rows have the plan's precision",
                    steps->storage);
    return BRIM_OK;
}

static int64_t default_block_bytes(const brim_device *device)
{
    return device_works_in_host_memory(device) ? (int64_t)HOST_BLOCK_BYTES * device->threads : DEVICE_BLOCK_BYTES;
}

static int default_depth(const brim_device *device, int64_t block_bytes)
{
    if (device_works_in_host_memory(device))
        return HOST_DEPTH;
    return (int)max64(LEAST_DEVICE_DEPTH, min64(MOST_DEVICE_DEPTH, DEVICE_RING_BYTES / block_bytes));
}

static queue_shape shape_of(const brim_pipeline *p, int64_t frames, int blocks)
{
    const brim_device *device = p->queue.device;
    const framing *f = &p->queue.framing;
    const bool folds = p->fold.kind != BRIM_FOLD_NONE;
    /* A block is a whole number of hops, unless a long gap after its last frame would only waste memory. */
    const int64_t useful = max64(framing_span(f, frames), default_block_bytes(device) / f->sample_bytes);

    return (queue_shape){.slots = blocks ? blocks : default_depth(device, frames * framing_step_bytes(f)),
                         .lead_samples = f->length - 1,
                         .samples = min64(frames * f->hop, useful),
                         .rows = folds ? divide_up(frames, p->fold.group) : frames,
                         .folds = folds};
}

static int64_t default_frames(const brim_device *device, const framing *f)
{
    return max64(1, default_block_bytes(device) / framing_step_bytes(f));
}

/* For a queue that has its plan. */
static brim_status make_ring(brim_pipeline *p, int blocks)
{
    const queue_shape shape = shape_of(p, p->queue.frames, blocks);

    p->capacity = shape.samples;
    p->sent = host_zeroed((size_t)shape.slots, sizeof *p->sent);
    return p->sent ? queue_make_slots(&p->queue, &shape) : BRIM_ERROR_MEMORY;
}

static brim_status build(brim_pipeline *p, brim_device *device, request *r, const framing *f,
                         const brim_pipeline_options *options)
{
    p->outputs = *f;
    p->fold = (device_fold){.kind = options->fold,
                            .precision = r->fft.precision,
                            .decibels = r->steps.output == BRIM_OUTPUT_DECIBELS,
                            .bins = f->bins,
                            .group = options->fold_frames ? min64(options->fold_frames, WHOLE_STREAM) : WHOLE_STREAM};
    if (options->fold != BRIM_FOLD_NONE) /* the fold squares the bins itself, where the squares have room */
        r->steps.output = BRIM_OUTPUT_VALUES;
    if (r->fft.batch == 0)
        r->fft.batch = default_frames(device, f);
    TRY(queue_plan(&p->queue, device, &r->fft, f));
    return make_ring(p, options->blocks);
}

static brim_status build_filter(brim_pipeline *p, brim_device *device, const brim_filtering *filtering,
                                const framing *outputs)
{
    const framing f = filtering_frames(outputs);
    const size_t zero_bytes = (size_t)(f.leading_zeros * f.sample_bytes);
    /* The end of each of the caller's chunks takes a slot of its own, so a GPU gets more and shorter blocks. */
    const int64_t frames = divide_up(default_frames(device, &f), device_works_in_host_memory(device) ? 1 : 2);

    p->outputs = *outputs;
    TRY(filtering_plan(&p->queue, device, filtering, &f, frames));
    TRY(make_ring(p, filtering->blocks));
    p->leftover = memset(p->queue.slots[0].samples - zero_bytes, 0, zero_bytes);
    return BRIM_OK;
}

static brim_pipeline *pipeline_new(void)
{
    brim_pipeline *p = host_zeroed(1, sizeof *p);

    if (!p)
        return NULL;
    pthread_mutex_init(&p->lock, NULL);
    pthread_cond_init(&p->changed, NULL);
    forks_watch(p);
    return p;
}

/* Hands the pipeline over, or destroys it if building it has failed. */
static brim_status hand_over(brim_pipeline *created, brim_status status, brim_pipeline **pipeline)
{
    if (status == BRIM_OK)
        *pipeline = created;
    else
        brim_pipeline_destroy(created);
    return status;
}

brim_status brim_pipeline_create(brim_pipeline **pipeline, brim_device *device, const brim_fft *fft,
                                 const brim_pipeline_options *options)
{
    request r;
    framing f;
    brim_pipeline_options chosen;

    REQUIRE(pipeline);
    *pipeline = NULL;
    REQUIRE(device);
    TRY(framing_read(fft, 0, &r, &f));
    TRY(read_options(options, &r.steps, &chosen));

    brim_pipeline *created = pipeline_new();

    return created ? hand_over(created, build(created, device, &r, &f, &chosen), pipeline) : BRIM_ERROR_MEMORY;
}

brim_status brim_pipeline_create_filter(brim_pipeline **pipeline, brim_device *device, const brim_filtering *filtering)
{
    brim_filtering own;
    framing outputs;

    REQUIRE(pipeline);
    *pipeline = NULL;
    REQUIRE(device);
    TRY(filtering_read(filtering, &own, &outputs));
    TRY(check_depth("filtering.blocks", own.blocks));

    brim_pipeline *created = pipeline_new();

    return created ? hand_over(created, build_filter(created, device, &own, &outputs), pipeline) : BRIM_ERROR_MEMORY;
}

void brim_pipeline_destroy(brim_pipeline *pipeline)
{
    if (!pipeline)
        return;
    forks_forget(pipeline);
    queue_release(&pipeline->queue);
    pthread_cond_destroy(&pipeline->changed);
    pthread_mutex_destroy(&pipeline->lock);
    free(pipeline->sent);
    free(pipeline);
}
