/* What the stand-in for the driver answers. */
#ifndef CUFFT_TESTS_CURRENT_CONTEXT_H
#define CUFFT_TESTS_CURRENT_CONTEXT_H

enum { NO_CONTEXT = -1 };

typedef struct current_context {
    int ordinal;
    int is_foreign; /* as from cuCtxCreate() */
    int resets;
} current_context;

extern current_context current;

#endif
