/* The simulated hardware: its memory, and the interpreter of kernels. */
#ifndef BRIM_TESTS_SIMULATOR_MACHINE_H
#define BRIM_TESTS_SIMULATOR_MACHINE_H

#include "ir/ir.h"
#include "simulator/simulator.h"

enum { MAX_CLUSTER = 16, WORD_BYTES = 4, FAULT_BYTES = 320 };

/* ---- memory.c ---- */

/* The latest write and read of one word; see access.c. 0 is never. */
typedef struct word_history {
    uint64_t write;
    uint64_t read;
} word_history;

/* The stamp of a copy or a fill, which precedes every later launch. */
enum { WRITTEN_BY_DRIVER = 1 };

typedef struct region {
    uint64_t address;
    size_t bytes;
    char *data;
    word_history *history;
    bool by_halves;  /* the history has an entry for each half of a word, as 16-bit floating numbers need */
    bool pinned;     /* the host writes it unseen, so it always counts as written */
    bool registered; /* pinned, in the program's own memory */
    bool in_graph;
    struct region *next;
} region;

/* The entry of the history that covers a byte. */
static inline word_history *history_at(const region *r, size_t offset)
{
    return &r->history[r->by_halves ? offset / (WORD_BYTES / 2) : offset / WORD_BYTES];
}

/* NULL if there is no room. */
region *region_create(size_t bytes, bool pinned, size_t capacity);
region *region_register(void *memory, size_t bytes);
void region_destroy(region *r);
region *region_at(uint64_t address);
bool regions_meet(uint64_t address, size_t bytes);
size_t regions_device_bytes(void);

/* Sets `by_halves`. False if there is no room. */
bool region_halve_words(region *r);

/* Both return false if a range leaves its region. An address in no region is ordinary host memory. */
bool memory_copy(void *to, const void *from, size_t bytes);
bool memory_fill(void *to, unsigned char value, size_t bytes);

/* ---- narrow.c ---- */

/* For IR_F16 and IR_BF16. */
float narrow_load(ir_type type, const void *from);
void narrow_store(ir_type type, float value, void *to);

/* ---- program.c ---- */

/* An instruction whose values have become registers. Register 0 takes results that nothing reads. */
typedef struct step {
    ir_instruction ir;
    ir_value number;
    ir_type operand_type;
    int in[IR_MAX_ARGS];
    int guard;
    int out[IR_MAX_VECTOR];
    int partner; /* the step of a region's IR_END, or for that the region's first */
} step;

typedef struct program {
    ir_kernel shape; /* without its body */
    step *steps;
    int count;
    int registers;
} program;

bool program_compile(program *p, const ir_kernel *code);
void program_release(program *p);

/* ---- execute.c ---- */

/* An integer or a condition that has overflowed, or comes from one that has. Using it is a fault. */
#define POISON ((int64_t)-0x2152411021524111)

/* A cluster address is a shared one, plus this times one more than the rank. */
enum { PEER_WINDOW = 1 << 24 };

typedef struct launch {
    const program *program;
    int64_t blocks;
    uint64_t parameters[IR_MAX_PARAMETERS];
    bool early; /* may start before the previous kernel ends */
    bool counting;
    simulator_counts counts;
    uint64_t first_tick;
    char fault[FAULT_BYTES];
} launch;

/* The threads that run the instructions of one region, in order. */
typedef struct thread_set {
    int count;
    uint16_t thread[GPU_MAX_THREADS];
} thread_set;

typedef struct block {
    launch *launch;
    struct block *cluster; /* its first block */
    int64_t index;
    int rank;
    int threads;
    int64_t *registers; /* each holds 8 bytes a thread; floats are packed into the first half */
    region shared;

    int next_step;
    int depth;
    thread_set active[IR_MAX_DEPTH + 1];

    uint64_t first_tick; /* of the cluster */
    uint64_t tick;
    uint64_t seen[MAX_CLUSTER]; /* what each rank did before this tick is ordered before what we do */
    uint64_t arrival_tick[2];   /* by the parity of the barrier */
    int arrivals;
    int waits;
    int waits_needed; /* for this block's shared memory to outlast its peers' accesses */
    bool has_awaited[GPU_MAX_THREADS];
    bool previous_kernel_done;
} block;

/* False if there was no memory to run it. A fault is left in `l->fault`. */
bool launch_run(launch *l);

/* Keeps the launch's first fault, and returns false. */
bool block_fault(const block *b, const step *s, int thread, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* The active threads for which the register `condition` holds; all of them for register 0. */
bool block_select(const block *b, const step *s, int condition, thread_set *chosen);

static inline void *block_register(const block *b, int number)
{
    return b->registers + (size_t)number * (size_t)b->threads;
}

/* ---- arithmetic.c, access.c and traffic.c ---- */

/* Runs a step without effects, for all threads whether active or not. */
void step_compute(const block *b, const step *s);

/* Runs IR_LOAD and IR_STORE, and then IR_SIGNAL and IR_AWAIT. */
bool step_access(block *b, const step *s);
bool step_counter(block *b, const step *s);

void count_instruction(const block *b, const step *s);
void count_access(const block *b, const step *s, const thread_set *threads);

#endif
