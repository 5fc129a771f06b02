#ifndef BENCH_OPTIONS_H
#define BENCH_OPTIONS_H

#include <stdbool.h>

/* See the usage text. Zero and NULL mean that the option was not given. */
typedef struct options {
    const char *device;
    const char *case_file;
    const char *peers;
    const char *other_build;
    char **cases;
    int case_count;
    int threads;
    int random_cases;
    int seed;
    int offset;
    int milliseconds;
    bool in_double, avx2, plan_only, with_speed;
} options;

/* Ends the program on a bad option, and after --help. */
options options_parse(int argc, char **argv);

#endif
