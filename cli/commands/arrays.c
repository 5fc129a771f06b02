/* The commands that take an array and give one: the transforms and scale. */
#include "commands/commands.h"

#include "array/file.h"
#include "array/picture.h"
#include "base/report.h"

#include <string.h>

typedef struct array_job {
    array in, result;
    output out;
    bool is_picture;
    brim_device *device;
} array_job;

/* IN and OUT are the last two operands. */
static bool begin_job(array_job *job, const options *o)
{
    const char *const *paths = o->operands + o->operand_count - 2;

    return array_load(&job->in, paths[0]) && array_open_output(&job->out, paths[1], &job->is_picture) &&
           SUCCEEDED(brim_device_open(&job->device, o->device));
}

static bool end_job(array_job *job, bool written)
{
    const bool published = written && output_publish(&job->out);

    brim_device_close(job->device);
    output_close(&job->out);
    array_release(&job->result);
    array_release(&job->in);
    return published;
}

static int bits_asked(const options *o, int otherwise)
{
    return o->depth == ABSENT ? otherwise : (int)o->depth;
}

bool transform_named(const char *name, fft_call *call)
{
    const bool inverse = *name == 'i', real = name[inverse] == 'r';
    const char *rest = name + inverse + real;

    if (strcmp(rest, "fft") == 0)
        call->rank = 1;
    else if (strcmp(rest, "fft2") == 0)
        call->rank = 2;
    else if (strcmp(rest, "fftn") == 0)
        call->rank = EVERY_AXIS;
    else
        return false;
    call->direction = inverse ? BRIM_INVERSE : BRIM_FORWARD;
    call->kind = BRIM_C2C;
    if (real)
        call->kind = inverse ? BRIM_C2R : BRIM_R2C;
    return true;
}

static bool write_transform(array_job *job, const fft_call *call, const options *o)
{
    if (!job->is_picture)
        return array_write_npy(&job->out, &job->result);
    if (call->direction == BRIM_FORWARD)
        return array_write_spectrum(&job->out, &job->result, call, bits_asked(o, 8));
    return array_write_picture(&job->out, &job->result, bits_asked(o, 0));
}

bool command_transform(const options *o)
{
    fft_call call = {.norm = o->norm, .sizes = o->sizes, .axes = o->axes};
    array_job job = {0};

    transform_named(o->operands[0], &call);
    return end_job(&job, begin_job(&job, o) && fft_call_resolve(&call, &job.in) &&
                             array_transform(job.device, &call, &job.in, &job.result) &&
                             write_transform(&job, &call, o));
}

/* Goes through the device a piece at a time, so that the array need not fit there. */
static bool scale_elements(brim_device *device, brim_scaling scaling, array *a)
{
    enum { PIECE_ELEMENTS = 1 << 20 }; /* device memory against the number of calls */
    const int64_t count = array_count(a), unit = element_bytes(a->type);
    void *piece = NULL;
    bool sound = SUCCEEDED(brim_alloc(device, &piece, (size_t)(PIECE_ELEMENTS * unit)));

    for (int64_t first = 0; sound && first < count; first += scaling.count) {
        char *host = (char *)a->data + first * unit;

        scaling.count = count - first < PIECE_ELEMENTS ? count - first : PIECE_ELEMENTS;
        sound = SUCCEEDED(brim_copy(device, piece, host, (size_t)(scaling.count * unit))) &&
                SUCCEEDED(brim_scale(device, &scaling, piece, NULL)) &&
                SUCCEEDED(brim_copy(device, host, piece, (size_t)(scaling.count * unit)));
    }
    brim_free(device, piece);
    return sound;
}

static bool scale_array(array_job *job, brim_scaling scaling, bool complex_factor, const options *o)
{
    array *a = &job->in;

    scaling.precision = element_precision(a->type);
    if (complex_factor)
        scaling.kind = BRIM_COMPLEX_BY_COMPLEX;
    else
        scaling.kind = a->type.is_complex ? BRIM_COMPLEX_BY_REAL : BRIM_REAL_BY_REAL;
    if (!array_pack(a, scaling.kind != BRIM_REAL_BY_REAL, a->shape) || !scale_elements(job->device, scaling, a))
        return false;
    return job->is_picture ? array_write_picture(&job->out, a, bits_asked(o, a->picture_bits))
                           : array_write_npy(&job->out, a);
}

bool command_scale(const options *o)
{
    brim_scaling scaling = {BRIM_SCALING_INIT};
    array_job job = {0};
    bool complex_factor;

    if (!parse_complex(o->operands[1], scaling.alpha, &complex_factor))
        return FAIL("ALPHA is '%s'; use a number such as 2, -0.5 or 3+4j", o->operands[1]);
    return end_job(&job, begin_job(&job, o) && scale_array(&job, scaling, complex_factor, o));
}
