/* What each command does, once its options and the number of its operands have been checked. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "commands/options.h"

/* A forward transform. Its inverse has an i in front. */
typedef struct transform_entry {
    const char *name;
    brim_kind kind;
    int rank;
    brim_r2r type_1;
} transform_entry;

extern const transform_entry transforms[];
extern const size_t transform_count;

/* Whether `name` is that of a transform, whose kind, direction and rank then go in `call`; for R2R, with type 1. */
bool transform_named(const char *name, fft_call *call);

bool command_transform(const options *o);
bool command_scale(const options *o);
bool command_spectrogram(const options *o);
bool command_psd(const options *o);
bool command_filter(const options *o);
bool command_devices(const options *o);
bool command_plan(const options *o);

/* Returns only on failure. */
bool command_run(const options *o);

#endif
