/* The commands, as --help and the manual page describe them. */
#ifndef CLI_COMMAND_TABLE_H
#define CLI_COMMAND_TABLE_H

#include "commands/options.h"

typedef struct command {
    const char *name;
    const char *operands;
    int least_operands, most_operands;
    unsigned group;
    bool (*run)(const options *o);
    const char *help;
} command;

/* The first stands for every Fourier transform, and the second for every cosine and sine transform. */
enum { TRANSFORM_FAMILIES = 2 };
extern const command commands[];
extern const size_t command_count;

/* NULL if there is none. */
const command *command_named(const char *name);

#endif
