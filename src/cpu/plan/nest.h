/* The passes of a schedule as a tree of the loops that they share: which loops threads divide, and how much
 * of the workspace each needs. */
#ifndef BRIM_CPU_PLAN_NEST_H
#define BRIM_CPU_PLAN_NEST_H

#include "cpu/plan/workspace.h"

#include <stdatomic.h>

/* More lets longer lines do without a workspace, and asks more of a thread with a small stack. */
enum { STACK_WORKSPACE_BYTES = 24 << 10 };

enum { SHORT_LINE_PASSES = 6 };

typedef struct nest_node {
    const pass *pass; /* the first inside it, whose loops from `first_loop` to `end_loop` - 1 are the node's */
    int first_loop;
    int end_loop;
    struct nest_node *child; /* NULL if a tile of `pass` is all that is inside */
    struct nest_node *next;

    int64_t iterations; /* of its loops together, with the whole batch */
    bool follows_batch;
    bool is_one_tile;     /* it is a pass of a single tile, which can be run with less ceremony */
    bool has_short_lines; /* it loops, and all that is inside is a few passes of that kind */
    int line_group;       /* how many of its iterations each pass may do before the next starts */
    int lines_ahead;      /* and how many on it then prefetches */
    double iteration_cycles;
    int threads;
    bool divides_last_round;           /* iterations too few for its threads run in turn, with threads inside them */
    size_t thread_bytes[BUFFER_COUNT]; /* between the threads' own copies of each buffer */
} nest_node;

enum { KEPT_TIMES = 3 };

/* What run/sharing.c has seen of a plan's calls. It is all of a plan that changes. */
typedef struct sharing_record {
    atomic_bool taken; /* by a caller, who then owns the plain fields */
    atomic_bool alone; /* is the usual way */
    bool in_trial;
    int64_t calls;                /* of this trial */
    int64_t timed;                /* calls since the last trial began or ended */
    int64_t rest;                 /* of those until the next */
    int64_t times[2][KEPT_TIMES]; /* the latest nanoseconds for an item, with threads and alone */
    int64_t slow_calls;           /* in a row, beside the next */
    int64_t beaten_time;          /* of the way that lost the last trial */
} sharing_record;

typedef struct nest {
    nest_node *nodes; /* the root is first; free() them */
    int node_count;
    int threads;
    bool may_lose; /* by its threads, depending on how near their cores are */
    sharing_record sharing;
    bool
        is_on_stack; /* a call is brief or has one tile for each pass, and its workspace is small enough to lie there */
    scratch_layout scratch;
    size_t offset[BUFFER_COUNT];
    size_t workspace_bytes; /* with room for workspace_start(); 0 on the stack */
} nest;

/* A guess, for the whole batch on one thread. */
static inline double nest_cycles(const nest *n)
{
    return n->nodes->iteration_cycles * (double)n->nodes->iterations;
}

brim_status nest_passes(const schedule *s, int threads, nest *n);

#endif
