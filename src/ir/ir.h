/* The intermediate form of butterflies and GPU kernels: a list of typed instructions, each naming its own result.
 *
 * Building evaluates constants and shares equal pure values, so callers write the general case and the special cases
 * cost nothing. It treats a floating-point constant 0 as exact (0 * x is 0), so a caller's factor must be a parameter.
 * A builder that has failed keeps accepting calls, and ir_finish() reports it. */
#ifndef BRIM_IR_IR_H
#define BRIM_IR_IR_H

#include "core/text.h"

#include <stdbool.h>

/* An index into the builder's code. */
typedef int32_t ir_value;
enum { IR_NONE = 0 };

/* Integers are signed. The types after IR_F64 exist only in memory; see ir_register_type(). */
typedef enum ir_type {
    IR_VOID,
    IR_BOOL,
    IR_I32,
    IR_I64,
    IR_F32,
    IR_F64,
    IR_I8,
    IR_U8,
    IR_I16,
    IR_U16,
    IR_F16, /* storing this or the next rounds to the nearest, ties to even */
    IR_BF16
} ir_type;

/* a, b, c are arg[0], arg[1], arg[2]. Operands have the result's type unless the comment says otherwise. */
typedef enum ir_op {
    IR_NOP,
    IR_CONSTANT,  /* `integer`, or `real` for a floating type */
    IR_PARAMETER, /* number `integer`; a kernel's parameters are 64 bits each, and narrower types use the low bytes */
    IR_THREAD,    /* I32 index in the block */
    IR_BLOCK,     /* I32 index in the grid; a cluster is consecutive blocks, so a block's rank is this mod its size */
    IR_ADD,
    IR_SUB,
    IR_MUL,
    IR_FMA, /* a * b + c, floating only */
    IR_NEG,
    IR_DIV, /* integers only, a >= 0 and b > 0 */
    IR_REM,
    IR_MIN,
    IR_MAX,     /* of a number and a NaN, the number */
    IR_LOG2,    /* F32, to about 2^-22 absolute near 1 and relative elsewhere */
    IR_CONVERT, /* from a's type: between the integers, integer to floating, or between the floating types */
    IR_BITS,    /* a's bits as another type of the same width */
    IR_LESS,    /* BOOL from two values of one type */
    IR_EQUAL,
    IR_AND, /* BOOL */
    IR_OR,
    IR_NOT,
    IR_SELECT, /* BOOL a ? b : c */

    IR_LOAD,  /* `access.count` consecutive values at a + `integer`; zeros where `guard` is false. Read with IR_PART */
    IR_PART,  /* value `integer` of the load a */
    IR_STORE, /* b, c, ... to a + `integer`, where `guard` is true */
    IR_PEER,  /* I32 IR_CLUSTER address of the IR_SHARED address a in the block of rank b */

    IR_VARIABLE, /* a register that starts as a; only IR_READ and IR_ASSIGN take it */
    IR_READ,     /* what the variable a holds now */
    IR_ASSIGN,   /* variable a = b */
    IR_IF,       /* threads where BOOL a is false skip to the matching IR_END; `integer` is an ir_if_kind */
    IR_LOOP,     /* the matching IR_END jumps back here; a nonzero `integer` forbids unrolling */
    IR_WHILE,    /* directly inside a loop: threads where BOOL a is false leave it */
    IR_END,      /* values made inside an IR_IF or IR_LOOP cannot be used after it */

    IR_BARRIER,        /* all of the block's threads; orders their shared and global accesses */
    IR_CLUSTER_ARRIVE, /* with the next, a barrier over the cluster in two halves. A block's shared memory exists for */
    IR_CLUSTER_WAIT,   /* its peers only from its first arrival to its last wait */
    IR_SIGNAL,         /* where `guard` is true: publishes what was ordered before, and adds 1 to the global I32 at a */
    IR_AWAIT,  /* where `guard` is true: waits until that counter is at least I32 b. Await only blocks that have started
                */
    IR_TICKET, /* where `guard` is true: adds 1 to the global I32 at a, and gives what it held. It orders nothing */
    IR_AWAIT_PREVIOUS_KERNEL, /* lets the kernel start before the stream's previous one ends, and waits for it here */
    IR_ADMIT_NEXT_KERNEL,     /* a next kernel that has the above may start */
    IR_ISSUE_LOADS,           /* no effect, but the assembler may not put off an earlier load beyond it */
    IR_OP_COUNT
} ir_op;

typedef enum ir_if_kind {
    IR_IF_PLAIN,
    IR_IF_NEEDED,  /* it only saves work: the other threads could safely read the same tables */
    IR_IF_FUNCTION /* always taken, and printed as a function. It uses no variable from outside */
} ir_if_kind;

/* Global addresses are I64. Shared ones are I32 bytes from the start of the block's shared memory. */
typedef enum ir_space { IR_GLOBAL, IR_SHARED, IR_CLUSTER } ir_space;

/* How a global access uses the caches. */
typedef enum ir_cache {
    IR_CACHE_DEFAULT,
    IR_CACHE_TABLE,     /* never written while the kernel runs, so equal loads are shared */
    IR_CACHE_STREAMING, /* touched once: evict it first */
    IR_CACHE_L2         /* skips L1: for data that passes between blocks of one kernel */
} ir_cache;

enum { IR_MAX_VECTOR = 4, IR_MAX_ARGS = 1 + IR_MAX_VECTOR, IR_MAX_DEPTH = 8, IR_MAX_PARAMETERS = 24 };

/* The address is a multiple of the whole access's size, which is at most 16 bytes. */
typedef struct ir_access {
    ir_space space;
    ir_type element;
    int count; /* 1, 2 or 4 */
    ir_cache cache;
} ir_access;

typedef struct ir_instruction {
    ir_op op;
    ir_type type;
    ir_value arg[IR_MAX_ARGS];
    ir_value guard; /* IR_NONE: always */
    ir_access access;
    int64_t integer;
    double real;

    /* The builder's own notes. */
    int64_t least, most; /* bounds on an integer */
    ir_value region;     /* the IR_IF or IR_LOOP around it */
    ir_value next_alike; /* hash chain */
} ir_instruction;

/* Starts as {0}. */
typedef struct ir_builder {
    ir_instruction *code; /* code[0] is an IR_NOP */
    int32_t count;
    int32_t capacity;
    ir_value *buckets;
    ir_value open[IR_MAX_DEPTH];
    int depth;
    ir_value last_barrier; /* a table is read again after it, as keeping its values would take registers */
    bool accurate_thirds;  /* see build_dft() */
    brim_status status;
} ir_builder;

typedef struct ir_kernel {
    ir_builder body;
    char name[48]; /* a C identifier, for profilers */
    int threads;
    int cluster;         /* blocks in a cluster; 1 for none */
    int resident_blocks; /* caps the registers so that this many blocks fit on a multiprocessor; 0 for no cap */
    bool quick;          /* to compile, with only the cheap optimisations */
    int spare_registers; /* of each thread, which reading tables early may take */
    size_t shared_bytes;
    int parameter_count;
} ir_kernel;

/* ---- Values ---- */

ir_value ir_int(ir_builder *b, ir_type type, int64_t value);
ir_value ir_real(ir_builder *b, ir_type type, double value);
ir_value ir_bool(ir_builder *b, bool value);
ir_value ir_parameter(ir_builder *b, ir_type type, int number);
ir_value ir_thread(ir_builder *b, int threads);
ir_value ir_block(ir_builder *b);

/* An IR_I32 beside an IR_I64 is widened. IR_I32 arithmetic must not overflow. */
ir_value ir_add(ir_builder *b, ir_value x, ir_value y);
ir_value ir_sub(ir_builder *b, ir_value x, ir_value y);
ir_value ir_mul(ir_builder *b, ir_value x, ir_value y);
ir_value ir_fma(ir_builder *b, ir_value x, ir_value y, ir_value z);
ir_value ir_neg(ir_builder *b, ir_value x);
ir_value ir_min(ir_builder *b, ir_value x, ir_value y);
ir_value ir_max(ir_builder *b, ir_value x, ir_value y);
ir_value ir_log2(ir_builder *b, ir_value x);
ir_value ir_convert(ir_builder *b, ir_type type, ir_value x);
ir_value ir_bits(ir_builder *b, ir_type type, ir_value x);

/* An integer with a constant. These widen to IR_I64 where the bounds of x could overflow. */
ir_value ir_plus(ir_builder *b, ir_value x, int64_t term);
ir_value ir_times(ir_builder *b, ir_value x, int64_t factor);
ir_value ir_mad(ir_builder *b, ir_value x, int64_t factor, ir_value y);
ir_value ir_div(ir_builder *b, ir_value x, int64_t divisor);
ir_value ir_rem(ir_builder *b, ir_value x, int64_t divisor);
ir_value ir_below(ir_builder *b, ir_value x, int64_t limit);
ir_value ir_is(ir_builder *b, ir_value x, int64_t value);

ir_value ir_less(ir_builder *b, ir_value x, ir_value y);
ir_value ir_equal(ir_builder *b, ir_value x, ir_value y);
ir_value ir_and(ir_builder *b, ir_value x, ir_value y); /* IR_NONE counts as true, as in a guard */
ir_value ir_or(ir_builder *b, ir_value x, ir_value y);
ir_value ir_not(ir_builder *b, ir_value x);
ir_value ir_select(ir_builder *b, ir_value condition, ir_value x, ir_value y);

/* ---- Effects ---- */

void ir_load(ir_builder *b, ir_access access, ir_value address, ir_value guard, ir_value *values);
void ir_store(ir_builder *b, ir_access access, ir_value address, ir_value guard, const ir_value *values);
ir_value ir_peer(ir_builder *b, ir_value address, ir_value rank);

ir_value ir_variable(ir_builder *b, ir_value initial);
ir_value ir_read(ir_builder *b, ir_value variable);
void ir_assign(ir_builder *b, ir_value variable, ir_value value);
void ir_if(ir_builder *b, ir_value condition);
void ir_if_of_kind(ir_builder *b, ir_if_kind kind, ir_value condition);
void ir_loop(ir_builder *b);
void ir_while(ir_builder *b, ir_value condition);
void ir_end(ir_builder *b);

/* Opens a loop that runs `count` times and is never unrolled, and gives the iteration's number. */
ir_value ir_repeat(ir_builder *b, int count);

/* Any of the operations without operands, from IR_BARRIER on. */
void ir_synchronize(ir_builder *b, ir_op op);
void ir_signal(ir_builder *b, ir_value address, ir_value guard);
ir_value ir_ticket(ir_builder *b, ir_value address, ir_value guard);
void ir_await(ir_builder *b, ir_value address, ir_value count, ir_value guard);

/* ---- The whole ---- */

/* Verifies the code, and makes an IR_NOP of whatever neither an effect nor one of `results` needs. */
brim_status ir_finish(ir_builder *b, const ir_value *results, int result_count);

void ir_release(ir_builder *b);

const ir_instruction *ir_at(const ir_builder *b, ir_value value);
const char *ir_op_name(ir_op op);
size_t ir_type_bytes(ir_type type);

static inline bool ir_is_floating(ir_type type)
{
    return type == IR_F32 || type == IR_F64;
}

static inline bool ir_is_narrow_floating(ir_type type)
{
    return type == IR_F16 || type == IR_BF16;
}

/* The type that an element of memory is loaded as and stored from. */
static inline ir_type ir_register_type(ir_type element)
{
    return ir_is_narrow_floating(element) ? IR_F32 : element > IR_F64 ? IR_I32 : element;
}

#endif
