/* The commands that take an array and give one: the transforms and scale. */
#include "commands/commands.h"

#include "array/file.h"
#include "array/hermitian.h"
#include "array/picture.h"
#include "array/scale.h"
#include "base/report.h"

#include <string.h>

typedef struct array_job {
    input file;
    array in, result;
    output out;
    bool is_picture;
    brim_device *device;
} array_job;

static bool check_in_is_spared(const array_job *job)
{
    return !input_is_at(&job->file, job->out.name) ||
           FAIL("%s is the input itself, which the result could not give back; write to another file", job->out.name);
}

/* IN and OUT are the last two operands. */
static bool begin_job(array_job *job, const options *o)
{
    const char *const *paths = o->operands + o->operand_count - 2;

    return input_open(&job->file, paths[0]) && array_load(&job->in, &job->file) &&
           array_open_output(&job->out, paths[1], &job->is_picture) && (!job->is_picture || check_in_is_spared(job)) &&
           SUCCEEDED(brim_device_open(&job->device, o->device));
}

static bool end_job(array_job *job, bool written)
{
    const bool published = written && output_publish(&job->out);

    brim_device_close(job->device);
    output_close(&job->out);
    array_release(&job->result);
    array_release(&job->in);
    input_close(&job->file);
    return published;
}

static int bits_asked(const options *o, int otherwise)
{
    return o->depth == ABSENT ? otherwise : (int)o->depth;
}

const transform_entry transforms[] = {
    {"fft", BRIM_C2C, .rank = 1},           {"rfft", BRIM_R2C, .rank = 1},
    {"fft2", BRIM_C2C, .rank = 2},          {"rfft2", BRIM_R2C, .rank = 2},
    {"fftn", BRIM_C2C, .rank = EVERY_AXIS}, {"rfftn", BRIM_R2C, .rank = EVERY_AXIS},
    {"dct", BRIM_R2R, 1, BRIM_DCT1},        {"dctn", BRIM_R2R, EVERY_AXIS, BRIM_DCT1},
    {"dst", BRIM_R2R, 1, BRIM_DST1},        {"dstn", BRIM_R2R, EVERY_AXIS, BRIM_DST1}};
const size_t transform_count = COUNT_OF(transforms);

bool transform_named(const char *name, fft_call *call)
{
    const bool inverse = *name == 'i';

    for (size_t i = 0; i < transform_count; i++) {
        if (strcmp(name + inverse, transforms[i].name) == 0) {
            call->kind = inverse && transforms[i].kind == BRIM_R2C ? BRIM_C2R : transforms[i].kind;
            call->r2r = transforms[i].type_1;
            call->direction = inverse ? BRIM_INVERSE : BRIM_FORWARD;
            call->rank = transforms[i].rank;
            return true;
        }
    }
    return false;
}

static bool write_transform(array_job *job, const fft_call *call, const options *o)
{
    if (!job->is_picture)
        return array_write_npy(&job->out, &job->result);
    if (call->direction == BRIM_FORWARD)
        return array_write_spectrum(&job->out, &job->result, call, bits_asked(o, 8));
    return array_write_picture(&job->out, &job->result, bits_asked(o, 0));
}

static bool run_transform(array_job *job, fft_call *call)
{
    array *in = &job->in;

    if (!fft_call_resolve(call, in) || (fft_call_crops(call, in) && !check_in_is_spared(job)))
        return false;
    if (job->is_picture && !fft_call_has_axis(call, 0))
        array_drop_alpha(in);

    /* A real transform takes half of the memory, and the picture of a spectrum needs no more than it gives. */
    const bool by_half = call->kind == BRIM_C2C && !in->type.is_complex;
    const bool draws_spectrum = job->is_picture && call->direction == BRIM_FORWARD;

    if (by_half)
        call->kind = BRIM_R2C;

    const bool done = fft_call_pack(call, in) && (!job->is_picture || array_check_finite(in, job->file.name)) &&
                      array_transform(job->device, call, in, &job->result);

    array_release(in);
    return done && (!by_half || draws_spectrum || array_restore_half(&job->result, call));
}

bool command_transform(const options *o)
{
    fft_call call = {.norm = o->norm, .sizes = o->sizes, .axes = o->axes};
    array_job job = {0};

    transform_named(o->operands[0], &call);
    if (call.kind == BRIM_R2R)
        call.r2r += o->type - 1;
    return end_job(&job, begin_job(&job, o) && run_transform(&job, &call) && write_transform(&job, &call, o));
}

static bool write_scaled(array_job *job, const scale_factor *factor, const options *o)
{
    array *a = &job->in;
    const int bits = bits_asked(o, a->picture_bits);

    if (!array_pack_for_scaling(a, factor))
        return false;
    if (!job->is_picture)
        return array_scale(job->device, a, factor, 0, array_count(a)) && array_write_npy(&job->out, a);

    /* A picture keeps its opacity, at any depth. */
    const int64_t opacities = array_has_alpha(a) ? array_count(a) / a->shape[0] : 0,
                  colours = array_count(a) - opacities;
    const scale_factor to_depth = {{opacities > 0 ? ((1 << bits) - 1.0) / ((1 << a->picture_bits) - 1) : 1}, false};

    return array_check_finite(a, job->file.name) && array_scale(job->device, a, factor, 0, colours) &&
           array_scale(job->device, a, &to_depth, colours, opacities) && array_write_picture(&job->out, a, bits);
}

bool command_scale(const options *o)
{
    scale_factor factor;
    array_job job = {0};

    if (!parse_complex(o->operands[1], factor.value, &factor.is_complex))
        return FAIL("ALPHA is '%s'; use a number such as 2, -0.5 or 3+4j", o->operands[1]);
    return end_job(&job, begin_job(&job, o) && write_scaled(&job, &factor, o));
}
