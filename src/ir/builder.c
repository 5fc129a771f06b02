/* Appending instructions, sharing equal ones, and the operations that are never simplified. */
#include "core/memory.h"
#include "core/status.h"
#include "ir/emit.h"

#include <stdlib.h>
#include <string.h>

/* Chains stay short up to the few ten thousand instructions of the largest kernels. */
enum { BUCKETS = 8192, FIRST_CAPACITY = 1024 };

const ir_op_traits ir_ops[IR_OP_COUNT] = {
    [IR_NOP] = {"nop", 0, false, false},
    [IR_CONSTANT] = {"constant", 0, true, false},
    [IR_PARAMETER] = {"parameter", 0, true, false},
    [IR_THREAD] = {"thread", 0, true, false},
    [IR_BLOCK] = {"block", 0, true, false},
    [IR_ADD] = {"add", 2, true, false},
    [IR_SUB] = {"sub", 2, true, false},
    [IR_MUL] = {"mul", 2, true, false},
    [IR_FMA] = {"fma", 3, true, false},
    [IR_NEG] = {"neg", 1, true, false},
    [IR_DIV] = {"div", 2, true, false},
    [IR_REM] = {"rem", 2, true, false},
    [IR_MIN] = {"min", 2, true, false},
    [IR_MAX] = {"max", 2, true, false},
    [IR_LOG2] = {"log2", 1, true, false},
    [IR_CONVERT] = {"convert", 1, true, false},
    [IR_BITS] = {"bits", 1, true, false},
    [IR_LESS] = {"less", 2, true, false},
    [IR_EQUAL] = {"equal", 2, true, false},
    [IR_AND] = {"and", 2, true, false},
    [IR_OR] = {"or", 2, true, false},
    [IR_NOT] = {"not", 1, true, false},
    [IR_SELECT] = {"select", 3, true, false},
    [IR_LOAD] = {"load", 1, false, false},
    [IR_PART] = {"part", 1, true, false},
    [IR_STORE] = {"store", 2, false, true},
    [IR_PEER] = {"peer", 2, true, false},
    [IR_VARIABLE] = {"variable", 1, false, false},
    [IR_READ] = {"read", 1, false, false},
    [IR_ASSIGN] = {"assign", 2, false, true},
    [IR_IF] = {"if", 1, false, true},
    [IR_LOOP] = {"loop", 0, false, true},
    [IR_WHILE] = {"while", 1, false, true},
    [IR_END] = {"end", 0, false, true},
    [IR_BARRIER] = {"barrier", 0, false, true},
    [IR_CLUSTER_ARRIVE] = {"cluster_arrive", 0, false, true},
    [IR_CLUSTER_WAIT] = {"cluster_wait", 0, false, true},
    [IR_SIGNAL] = {"signal", 1, false, true},
    [IR_AWAIT] = {"await", 2, false, true},
    [IR_TICKET] = {"ticket", 1, false, true},
    [IR_AWAIT_PREVIOUS_KERNEL] = {"await_previous_kernel", 0, false, true},
    [IR_ADMIT_NEXT_KERNEL] = {"admit_next_kernel", 0, false, true},
    [IR_ISSUE_LOADS] = {"issue_loads", 0, false, true},
};

const char *ir_op_name(ir_op op)
{
    return ir_ops[op].name;
}

size_t ir_type_bytes(ir_type type)
{
    static const size_t bytes[] = {[IR_I32] = 4, [IR_I64] = 8, [IR_F32] = 4, [IR_F64] = 8, [IR_I8] = 1,
                                   [IR_U8] = 1,  [IR_I16] = 2, [IR_U16] = 2, [IR_F16] = 2, [IR_BF16] = 2};

    return bytes[type];
}

const ir_instruction *ir_at(const ir_builder *b, ir_value value)
{
    static const ir_instruction nothing;

    return value == IR_NONE ? &nothing : &b->code[value];
}

void ir_release(ir_builder *b)
{
    free(b->code);
    free(b->buckets);
    *b = (ir_builder){0};
}

static bool make_room(ir_builder *b)
{
    if (b->status != BRIM_OK)
        return false;
    if (b->count < b->capacity)
        return true;

    const int32_t capacity = b->capacity ? 2 * b->capacity : FIRST_CAPACITY;
    ir_instruction *code = host_resized(b->code, (size_t)capacity, sizeof *code);

    if (code)
        b->code = code;
    if (code && !b->buckets)
        b->buckets = host_zeroed(BUCKETS, sizeof *b->buckets);
    if (!code || !b->buckets) {
        b->status = BRIM_ERROR_MEMORY;
        return false;
    }
    b->capacity = capacity;
    if (b->count == 0)
        b->code[b->count++] = (ir_instruction){0};
    return true;
}

static uint64_t real_bits(double value)
{
    uint64_t bits;

    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static ir_value *bucket_of(const ir_builder *b, const ir_instruction *i)
{
    const uint64_t golden = 0x9E3779B97F4A7C15U;
    uint64_t hash = ((uint64_t)i->op * golden + (uint64_t)i->integer) * golden + real_bits(i->real);

    for (int a = 0; a < 3; a++)
        hash = (hash ^ hash >> 32) * golden + (uint64_t)i->arg[a];
    return &b->buckets[(hash * golden >> 32) % BUCKETS];
}

static bool same_instruction(const ir_instruction *x, const ir_instruction *y)
{
    return x->op == y->op && x->type == y->type && x->integer == y->integer &&
           real_bits(x->real) == real_bits(y->real) && memcmp(x->arg, y->arg, sizeof x->arg) == 0 &&
           x->guard == y->guard && x->access.element == y->access.element && x->access.count == y->access.count;
}

static bool is_open(const ir_builder *b, ir_value region)
{
    for (int level = 0; level < b->depth; level++)
        if (b->open[level] == region)
            return true;
    return region == IR_NONE;
}

static void set_type_bounds(ir_instruction *i, ir_type type)
{
    const int bits = 8 * (int)ir_type_bytes(type);

    if (type == IR_U8 || type == IR_U16) {
        i->most = ((int64_t)1 << bits) - 1;
    } else if (bits > 0 && !ir_is_floating(ir_register_type(type))) {
        i->least = type == IR_I64 ? -IR_UNBOUNDED : -((int64_t)1 << (bits - 1));
        i->most = -i->least - 1;
    }
}

ir_value ir_emit(ir_builder *b, ir_instruction instruction)
{
    if (!make_room(b))
        return IR_NONE;

    if (ir_ops[instruction.op].pure || (instruction.op == IR_LOAD && instruction.access.cache == IR_CACHE_TABLE)) {
        ir_value *bucket = bucket_of(b, &instruction);

        for (ir_value v = *bucket; v > (instruction.op == IR_LOAD ? b->last_barrier : IR_NONE);
             v = b->code[v].next_alike)
            if (same_instruction(&b->code[v], &instruction) && is_open(b, b->code[v].region))
                return v;
        instruction.next_alike = *bucket;
        *bucket = b->count;
    }
    if (instruction.op != IR_CONSTANT && instruction.least == 0 && instruction.most == 0)
        set_type_bounds(&instruction,
                        instruction.op == IR_PART ? b->code[instruction.arg[0]].access.element : instruction.type);
    instruction.region = b->depth ? b->open[b->depth - 1] : IR_NONE;
    b->code[b->count] = instruction;
    return b->count++;
}

ir_value ir_emit_op(ir_builder *b, ir_op op, ir_type type, ir_value x, ir_value y, ir_value z)
{
    return ir_emit(b, (ir_instruction){.op = op, .type = type, .arg = {x, y, z}});
}

ir_value ir_int(ir_builder *b, ir_type type, int64_t value)
{
    return ir_emit(b,
                   (ir_instruction){.op = IR_CONSTANT, .type = type, .integer = value, .least = value, .most = value});
}

ir_value ir_real(ir_builder *b, ir_type type, double value)
{
    return ir_emit(b, (ir_instruction){.op = IR_CONSTANT, .type = type, .real = type == IR_F32 ? (float)value : value});
}

ir_value ir_bool(ir_builder *b, bool value)
{
    return ir_int(b, IR_BOOL, value);
}

ir_value ir_parameter(ir_builder *b, ir_type type, int number)
{
    return ir_emit(b, (ir_instruction){.op = IR_PARAMETER, .type = type, .integer = number});
}

ir_value ir_thread(ir_builder *b, int threads)
{
    if (threads == 1)
        return ir_int(b, IR_I32, 0);
    return ir_emit(b, (ir_instruction){.op = IR_THREAD, .type = IR_I32, .most = threads - 1});
}

ir_value ir_block(ir_builder *b)
{
    return ir_emit(b, (ir_instruction){.op = IR_BLOCK, .type = IR_I32, .most = INT32_MAX - 1});
}

ir_value ir_bits(ir_builder *b, ir_type type, ir_value x)
{
    return ir_emit_op(b, IR_BITS, type, x, IR_NONE, IR_NONE);
}

static bool is_never(const ir_builder *b, ir_value guard)
{
    return ir_is_constant(b, guard) && !ir_at(b, guard)->integer;
}

/* Moves the address's constant term into the instruction, where it is free. */
static ir_instruction memory_instruction(ir_builder *b, ir_op op, ir_value address, ir_value guard)
{
    const int64_t offset_limit = (int64_t)1 << 23; /* what the hardware's instructions hold */
    ir_instruction i = {.op = op, .guard = ir_is_constant(b, guard) ? IR_NONE : guard};
    int64_t term;
    const ir_value base = ir_split_term(b, address, &term);

    i.arg[0] = address;
    if (base != IR_NONE && term > -offset_limit && term < offset_limit) {
        i.arg[0] = base;
        i.integer = term;
    }
    return i;
}

void ir_load(ir_builder *b, ir_access access, ir_value address, ir_value guard, ir_value *values)
{
    const ir_type type = ir_register_type(access.element);
    ir_instruction load = memory_instruction(b, IR_LOAD, address, guard);

    if (is_never(b, guard)) {
        for (int part = 0; part < access.count; part++)
            values[part] = ir_is_floating(type) ? ir_real(b, type, 0) : ir_int(b, type, 0);
        return;
    }
    load.type = type;
    load.access = access;

    const ir_value loaded = ir_emit(b, load);

    for (int part = 0; part < access.count; part++)
        values[part] = ir_emit(b, (ir_instruction){.op = IR_PART, .type = type, .arg = {loaded}, .integer = part});
}

void ir_store(ir_builder *b, ir_access access, ir_value address, ir_value guard, const ir_value *values)
{
    ir_instruction store = memory_instruction(b, IR_STORE, address, guard);

    store.access = access;
    for (int part = 0; part < access.count; part++)
        store.arg[1 + part] = values[part];
    if (!is_never(b, guard))
        ir_emit(b, store);
}

ir_value ir_peer(ir_builder *b, ir_value address, ir_value rank)
{
    int64_t term;
    ir_value base = ir_split_term(b, address, &term);

    /* The mapping keeps offsets, so one mapped base serves a whole butterfly, provided that it is a real address. */
    if (base == IR_NONE || term < 0 || ir_at(b, base)->least < 0) {
        base = address;
        term = 0;
    }
    return ir_add(b, ir_emit_op(b, IR_PEER, IR_I32, base, rank, IR_NONE), ir_int(b, IR_I32, term));
}

ir_value ir_variable(ir_builder *b, ir_value initial)
{
    return ir_emit_op(b, IR_VARIABLE, ir_type_of(b, initial), initial, IR_NONE, IR_NONE);
}

ir_value ir_read(ir_builder *b, ir_value variable)
{
    return ir_emit_op(b, IR_READ, ir_type_of(b, variable), variable, IR_NONE, IR_NONE);
}

void ir_assign(ir_builder *b, ir_value variable, ir_value value)
{
    ir_emit_op(b, IR_ASSIGN, IR_VOID, variable, value, IR_NONE);
}

static void open_region(ir_builder *b, ir_op op, ir_value condition, int64_t integer)
{
    const ir_value region = ir_emit(b, (ir_instruction){.op = op, .arg = {condition}, .integer = integer});

    if (b->depth == IR_MAX_DEPTH)
        b->status = FAIL(BRIM_ERROR_INTERNAL, "generated code nests more than %d deep", IR_MAX_DEPTH);
    else
        b->open[b->depth++] = region;
}

void ir_if_of_kind(ir_builder *b, ir_if_kind kind, ir_value condition)
{
    open_region(b, IR_IF, condition, kind);
}

void ir_if(ir_builder *b, ir_value condition)
{
    ir_if_of_kind(b, IR_IF_PLAIN, condition);
}

void ir_loop(ir_builder *b)
{
    open_region(b, IR_LOOP, IR_NONE, 0);
}

void ir_while(ir_builder *b, ir_value condition)
{
    ir_emit_op(b, IR_WHILE, IR_VOID, condition, IR_NONE, IR_NONE);
}

ir_value ir_repeat(ir_builder *b, int count)
{
    const ir_value counter = ir_variable(b, ir_int(b, IR_I32, 0));

    open_region(b, IR_LOOP, IR_NONE, count);
    ir_while(b, ir_below(b, ir_read(b, counter), count));

    const ir_value iteration =
        ir_emit(b, (ir_instruction){.op = IR_READ, .type = IR_I32, .arg = {counter}, .most = count - 1});

    ir_assign(b, counter, ir_add(b, iteration, ir_int(b, IR_I32, 1)));
    return iteration;
}

void ir_end(ir_builder *b)
{
    ir_synchronize(b, IR_END);
    if (b->depth > 0)
        b->depth--;
}

void ir_synchronize(ir_builder *b, ir_op op)
{
    const ir_value emitted = ir_emit(b, (ir_instruction){.op = op});

    if (op == IR_BARRIER || op == IR_CLUSTER_WAIT)
        b->last_barrier = emitted;
}

static void emit_counter_op(ir_builder *b, ir_op op, ir_value address, ir_value count, ir_value guard)
{
    if (!is_never(b, guard))
        ir_emit(b, (ir_instruction){
                       .op = op, .arg = {address, count}, .guard = ir_is_constant(b, guard) ? IR_NONE : guard});
}

void ir_signal(ir_builder *b, ir_value address, ir_value guard)
{
    emit_counter_op(b, IR_SIGNAL, address, IR_NONE, guard);
}

ir_value ir_ticket(ir_builder *b, ir_value address, ir_value guard)
{
    return ir_emit(b, (ir_instruction){.op = IR_TICKET, .type = IR_I32, .arg = {address}, .guard = guard});
}

void ir_await(ir_builder *b, ir_value address, ir_value count, ir_value guard)
{
    emit_counter_op(b, IR_AWAIT, address, count, guard);
}
