#include "gpu/codegen/ptx_instructions.h"

#include "core/integers.h"

#include <stdio.h>
#include <string.h>

typedef struct operand {
    char text[40];
} operand;

typedef struct type_names {
    const char *suffix;
    const char *bits_suffix;
    const char *register_prefix;
} type_names;

static const type_names types[] = {
    [IR_BOOL] = {"pred", "pred", "%p"}, [IR_I32] = {"s32", "b32", "%r"},  [IR_I64] = {"s64", "b64", "%l"},
    [IR_F32] = {"f32", "b32", "%f"},    [IR_F64] = {"f64", "b64", "%d"},  [IR_I8] = {"s8", "b8", "%r"},
    [IR_U8] = {"u8", "b8", "%r"},       [IR_I16] = {"s16", "b16", "%r"},  [IR_U16] = {"u16", "b16", "%r"},
    [IR_F16] = {"f16", NULL, NULL},     [IR_BF16] = {"bf16", NULL, NULL},
};

/* Operations that print as "mnemonic.type result, operands". Explicit rounding stops the assembler from fusing
 * operations on its own, so the hardware computes what the simulator does. */
static const struct {
    const char *integer;
    const char *floating;
} mnemonics[IR_OP_COUNT] = {
    [IR_ADD] = {"add", "add.rn"}, [IR_SUB] = {"sub", "sub.rn"}, [IR_MUL] = {"mul.lo", "mul.rn"},
    [IR_FMA] = {NULL, "fma.rn"},  [IR_NEG] = {"neg", "neg"},    [IR_MIN] = {"min", "min"},
    [IR_MAX] = {"max", "max"},    [IR_AND] = {"and", NULL},     [IR_LOG2] = {NULL, "lg2.approx"},
    [IR_OR] = {"or", NULL},       [IR_NOT] = {"not", NULL},     [IR_VARIABLE] = {"mov", "mov"},
    [IR_READ] = {"mov", "mov"},
};

/* Operations without operands, and the architecture that they need. */
static const struct {
    const char *line;
    int architecture;
} fixed_lines[IR_OP_COUNT] = {
    [IR_BARRIER] = {"bar.sync 0", 0},
    [IR_CLUSTER_ARRIVE] = {"barrier.cluster.arrive.aligned", 0},
    [IR_CLUSTER_WAIT] = {"barrier.cluster.wait.aligned", 0},
    [IR_AWAIT_PREVIOUS_KERNEL] = {"griddepcontrol.wait", 90},
    [IR_ADMIT_NEXT_KERNEL] = {"griddepcontrol.launch_dependents", 90},
    [IR_ISSUE_LOADS] = {"activemask.b32 %seen; bar.warp.sync %seen", 0},
};

static operand constant_operand(const ir_instruction *i)
{
    operand o;

    if (i->type == IR_F32) {
        const float value = (float)i->real;
        uint32_t bits;

        memcpy(&bits, &value, sizeof bits);
        (void)snprintf(o.text, sizeof o.text, "0f%08X", bits);
    } else if (i->type == IR_F64) {
        unsigned long long bits;

        memcpy(&bits, &i->real, sizeof bits);
        (void)snprintf(o.text, sizeof o.text, "0d%016llX", bits);
    } else {
        (void)snprintf(o.text, sizeof o.text, "%lld", (long long)i->integer);
    }
    return o;
}

/* Each value has its own register, numbered so that a load's parts follow it. */
static operand register_operand(ir_type type, ir_value v, int64_t part)
{
    operand o;

    (void)snprintf(o.text, sizeof o.text, "%s%lld", types[type].register_prefix, (long long)v * IR_MAX_VECTOR + part);
    return o;
}

static operand name(const ptx_printer *p, ir_value v)
{
    const ir_instruction *i = ir_at(p->b, v);

    if (i->op == IR_CONSTANT && i->type != IR_BOOL)
        return constant_operand(i);
    return i->op == IR_PART ? register_operand(i->type, i->arg[0], i->integer) : register_operand(i->type, v, 0);
}

static void print_guard(const ptx_printer *p, const ir_instruction *i)
{
    if (i->guard != IR_NONE)
        text_append(p->out, "@%s ", name(p, i->guard).text);
}

static void print_plain(const ptx_printer *p, ir_value v, const char *mnemonic, const char *suffix)
{
    const ir_instruction *i = ir_at(p->b, v);

    text_append(p->out, "%s.%s %s", mnemonic, suffix, name(p, v).text);
    for (int a = 0; a < IR_MAX_ARGS && i->arg[a] != IR_NONE; a++)
        text_append(p->out, ", %s", name(p, i->arg[a]).text);
    text_append(p->out, ";\n");
}

static void print_convert(const ptx_printer *p, ir_value v)
{
    const ir_instruction *i = ir_at(p->b, v);
    const ir_type from = ir_at(p->b, i->arg[0])->type;
    const bool rounds = ir_is_floating(i->type) && from != IR_F32;

    text_append(p->out, "cvt%s.%s.%s %s, %s;\n", rounds ? ".rn" : "", types[i->type].suffix, types[from].suffix,
                name(p, v).text, name(p, i->arg[0]).text);
}

/* The assembler would divide by a constant as by a variable, in some twenty instructions. The quotient is the high
 * half of a product with the rounded-up reciprocal, shifted as far as the dividend's bound needs. */
static void print_division(const ptx_printer *p, ir_value v)
{
    const ir_instruction *i = ir_at(p->b, v);
    const type_names *type = &types[i->type];
    const int bits = 8 * (int)ir_type_bytes(i->type);
    const uint64_t divisor = (uint64_t)ir_at(p->b, i->arg[1])->integer;
    const uint64_t most = bits == 64 ? INT64_MAX : (uint64_t)ir_at(p->b, i->arg[0])->most;
    const operand result = name(p, v);
    const operand x = name(p, i->arg[0]);
    int shift = 0;

    if ((divisor & (divisor - 1)) == 0) {
        if (i->op == IR_DIV)
            text_append(p->out, "shr.u%d %s, %s, %d;\n", bits, result.text, x.text, floor_log2((int64_t)divisor));
        else
            text_append(p->out, "and.b%d %s, %s, %lld;\n", bits, result.text, x.text, (long long)divisor - 1);
        return;
    }

    __uint128_t unit = (__uint128_t)1 << bits;

    for (; (divisor - unit % divisor) * most >= unit; unit *= 2)
        shift++;
    text_append(p->out, "mul.hi.u%d %s, %s, 0x%llX;\n", bits, result.text, x.text,
                (unsigned long long)(unit / divisor + 1));
    if (shift)
        text_append(p->out, "shr.u%d %s, %s, %d;\n", bits, result.text, result.text, shift);
    if (i->op == IR_REM)
        text_append(p->out, "mad.lo.%s %s, %s, -%llu, %s;\n", type->suffix, result.text, result.text,
                    (unsigned long long)divisor, x.text);
}

/* The operand of an access. Shared addresses in the IR start at 0, and here at the array. */
static operand print_address(const ptx_printer *p, const ir_instruction *i)
{
    const operand base = name(p, i->arg[0]);
    operand o;

    if (i->access.space == IR_SHARED)
        text_append(p->out, "add.s32 %%offset, %%shared, %s;\n", base.text);
    (void)snprintf(o.text, sizeof o.text, "[%.20s+%d]", i->access.space == IR_SHARED ? "%offset" : base.text,
                   (int)i->integer);
    return o;
}

/* Narrow floating numbers travel in integer registers, two to each. Gives the access that moves those. */
static ir_access packed_access(ir_access access)
{
    if (ir_is_narrow_floating(access.element)) {
        access.element = access.count > 1 ? IR_I32 : IR_U16;
        access.count = (access.count + 1) / 2;
    }
    return access;
}

static void print_access_mnemonic(const ptx_printer *p, const ir_instruction *i)
{
    static const char *const spaces[] = {
        [IR_GLOBAL] = "global", [IR_SHARED] = "shared", [IR_CLUSTER] = "shared::cluster"};
    static const char *const caches[] = {
        [IR_CACHE_DEFAULT] = "", [IR_CACHE_TABLE] = ".nc", [IR_CACHE_STREAMING] = ".cs", [IR_CACHE_L2] = ".cg"};
    static const char *const vectors[] = {[1] = "", [2] = ".v2", [4] = ".v4"};
    const ir_access access = packed_access(i->access);
    /* Told that it reads a table, level 1 would move a load back behind its barrier. */
    const bool keeps_place = p->quick && access.cache == IR_CACHE_TABLE;

    print_guard(p, i);
    text_append(p->out, "%s.%s%s%s.%s ", i->op == IR_LOAD ? "ld" : "st", spaces[access.space],
                keeps_place ? "" : caches[access.cache], vectors[access.count], types[access.element].suffix);
}

static void print_access_values(const ptx_printer *p, ir_value v)
{
    const ir_instruction *i = ir_at(p->b, v);
    const ir_access access = packed_access(i->access);
    const bool own_registers = i->op == IR_LOAD || ir_is_narrow_floating(i->access.element);

    for (int part = 0; part < access.count; part++) {
        const operand value =
            own_registers ? register_operand(ir_register_type(access.element), v, part) : name(p, i->arg[1 + part]);
        const char *opening = access.count > 1 ? "{" : "";

        text_append(p->out, "%s%s", part ? ", " : opening, value.text);
    }
    text_append(p->out, "%s", access.count > 1 ? "}" : "");
}

/* A bfloat16 is the upper half of a float. */
static void print_unpacking(const ptx_printer *p, ir_value v, int part)
{
    const operand word = register_operand(IR_I32, v, part / 2);
    const operand value = register_operand(IR_F32, v, part);

    if (ir_at(p->b, v)->access.element == IR_BF16)
        text_append(p->out, part % 2 ? "and.b32 %s, %s, 0xFFFF0000;\n" : "shl.b32 %s, %s, 16;\n", value.text,
                    word.text);
    else
        text_append(p->out, "{.reg .b16 %%half<2>; mov.b32 {%%half0, %%half1}, %s; cvt.f32.f16 %s, %%half%d;}\n",
                    word.text, value.text, part % 2);
}

/* Rounds into the upper half of %wide`part`. Adding just under half a unit, and the last bit, sends ties to even. */
static void print_bfloat16_rounding(const ptx_printer *p, int part, operand value)
{
    text_append(p->out, "mov.f32 %%value, %s; bfe.u32 %%odd, %%value, 16, 1; add.u32 %%odd, %%odd, 0x7FFF;\n",
                value.text);
    text_append(p->out, "add.u32 %%odd, %%odd, %%value; testp.notanumber.f32 %%nan, %%value;\n");
    text_append(p->out, "selp.b32 %%wide%d, 0x7FFF0000, %%odd, %%nan;\n", part);
}

/* Fills one register of a store. A lone value goes into both halves. */
static void print_packing(const ptx_printer *p, ir_value v, int number)
{
    const ir_instruction *i = ir_at(p->b, v);
    const operand word = register_operand(IR_I32, v, number);
    const operand low = name(p, i->arg[1 + 2 * number]);
    const operand high = i->access.count > 1 ? name(p, i->arg[2 + 2 * number]) : low;

    if (p->architecture >= NEWER_TARGET) {
        text_append(p->out, "cvt.rn.%sx2.f32 %s, %s, %s;\n", types[i->access.element].suffix, word.text, high.text,
                    low.text);
    } else if (i->access.element == IR_F16) {
        text_append(p->out, "{.reg .b16 %%half<2>; cvt.rn.f16.f32 %%half0, %s; cvt.rn.f16.f32 %%half1, %s;\n", low.text,
                    high.text);
        text_append(p->out, "mov.b32 %s, {%%half0, %%half1};}\n", word.text);
    } else {
        text_append(p->out, "{.reg .b32 %%value, %%odd, %%wide<2>; .reg .pred %%nan;\n");
        print_bfloat16_rounding(p, 0, low);
        print_bfloat16_rounding(p, 1, high);
        text_append(p->out, "prmt.b32 %s, %%wide0, %%wide1, 0x7632;}\n", word.text);
    }
}

static void print_load(const ptx_printer *p, ir_value v)
{
    const ir_instruction *i = ir_at(p->b, v);
    const operand address = print_address(p, i);
    const ir_access access = packed_access(i->access);
    const ir_type type = ir_register_type(access.element);

    for (int part = 0; i->guard != IR_NONE && part < access.count; part++)
        text_append(p->out, "mov.%s %s, 0;\n", types[type].bits_suffix, register_operand(type, v, part).text);
    print_access_mnemonic(p, i);
    print_access_values(p, v);
    text_append(p->out, ", %s;\n", address.text);
    for (int part = 0; ir_is_narrow_floating(i->access.element) && part < i->access.count; part++)
        print_unpacking(p, v, part);
}

static void print_store(const ptx_printer *p, ir_value v)
{
    const ir_instruction *i = ir_at(p->b, v);
    const operand address = print_address(p, i);

    for (int word = 0; ir_is_narrow_floating(i->access.element) && word < packed_access(i->access).count; word++)
        print_packing(p, v, word);
    print_access_mnemonic(p, i);
    text_append(p->out, "%s, ", address.text);
    print_access_values(p, v);
    text_append(p->out, ";\n");
}

static void print_await(const ptx_printer *p, ir_value v)
{
    const ir_instruction *i = ir_at(p->b, v);

    if (i->guard != IR_NONE)
        text_append(p->out, "@!%s bra END%d;\n", name(p, i->guard).text, v);
    text_append(p->out, "START%d:\nld.acquire.gpu.global.s32 %%seen, [%s];\n", v, name(p, i->arg[0]).text);
    text_append(p->out, "setp.lt.s32 %%early, %%seen, %s;\n@%%early bra START%d;\nEND%d:\n", name(p, i->arg[1]).text, v,
                v);
}

static void print_control(const ptx_printer *p, ir_value v)
{
    const ir_instruction *i = ir_at(p->b, v);

    switch (i->op) {
    case IR_IF:
    case IR_WHILE:
        text_append(p->out, "@!%s bra END%d;\n", name(p, i->arg[0]).text, i->op == IR_IF ? v : i->region);
        break;
    case IR_LOOP:
        text_append(p->out, "START%d:\n%s", v, i->integer ? ".pragma \"nounroll\";\n" : "");
        break;
    case IR_END:
        if (ir_at(p->b, i->region)->op == IR_LOOP)
            text_append(p->out, "bra START%d;\n", i->region);
        text_append(p->out, "END%d:\n", i->region);
        break;
    case IR_ASSIGN:
        text_append(p->out, "mov.%s %s, %s;\n", types[ir_at(p->b, i->arg[0])->type].suffix, name(p, i->arg[0]).text,
                    name(p, i->arg[1]).text);
        break;
    case IR_SIGNAL:
        print_guard(p, i);
        text_append(p->out, "red.release.gpu.global.add.s32 [%s], 1;\n", name(p, i->arg[0]).text);
        break;
    case IR_TICKET:
        print_guard(p, i);
        text_append(p->out, "atom.relaxed.gpu.global.add.s32 %s, [%s], 1;\n", name(p, v).text, name(p, i->arg[0]).text);
        break;
    case IR_AWAIT:
        print_await(p, v);
        break;
    default:
        if (fixed_lines[i->op].line && p->architecture >= fixed_lines[i->op].architecture)
            text_append(p->out, "%s;\n", fixed_lines[i->op].line);
    }
}

void ptx_print_instruction(const ptx_printer *p, ir_value v)
{
    const ir_instruction *i = ir_at(p->b, v);
    const char *mnemonic = ir_is_floating(i->type) ? mnemonics[i->op].floating : mnemonics[i->op].integer;
    const type_names *type = &types[i->type];

    switch (i->op) {
    case IR_CONSTANT:
        if (i->type == IR_BOOL)
            text_append(p->out, "setp.ne.s32 %s, %d, 0;\n", name(p, v).text, (int)i->integer);
        break;
    case IR_PARAMETER:
        text_append(p->out, "ld.param.%s %s, [parameter%d];\n", type->suffix, name(p, v).text, (int)i->integer);
        break;
    case IR_THREAD:
    case IR_BLOCK:
        text_append(p->out, "mov.u32 %s, %s;\n", name(p, v).text, i->op == IR_THREAD ? "%tid.x" : "%ctaid.x");
        break;
    case IR_DIV:
    case IR_REM:
        print_division(p, v);
        break;
    case IR_CONVERT:
        print_convert(p, v);
        break;
    case IR_BITS:
        print_plain(p, v, "mov", type->bits_suffix);
        break;
    case IR_LESS:
    case IR_EQUAL:
        print_plain(p, v, i->op == IR_LESS ? "setp.lt" : "setp.eq", types[ir_at(p->b, i->arg[0])->type].suffix);
        break;
    case IR_SELECT:
        text_append(p->out, "selp.%s %s, %s, %s, %s;\n", type->suffix, name(p, v).text, name(p, i->arg[1]).text,
                    name(p, i->arg[2]).text, name(p, i->arg[0]).text);
        break;
    case IR_LOAD:
        print_load(p, v);
        break;
    case IR_STORE:
        print_store(p, v);
        break;
    case IR_PEER:
        text_append(p->out, "add.s32 %%offset, %%shared, %s;\nmapa.shared::cluster.u32 %s, %%offset, %s;\n",
                    name(p, i->arg[0]).text, name(p, v).text, name(p, i->arg[1]).text);
        break;
    default:
        if (mnemonic)
            print_plain(p, v, mnemonic, type->suffix);
        else
            print_control(p, v);
    }
}

void ptx_print_registers(const ptx_printer *p)
{
    text_append(p->out, "{\n.reg .b32 %%shared, %%offset, %%seen;\n.reg .pred %%early;\n");
    for (ir_type type = IR_BOOL; type <= IR_F64; type++)
        text_append(p->out, ".reg .%s %s<%d>;\n", ir_is_floating(type) ? types[type].suffix : types[type].bits_suffix,
                    types[type].register_prefix, p->b->count * IR_MAX_VECTOR);
    text_append(p->out, "mov.u32 %%shared, shared_memory;\n");
}

void ptx_print_passing(const ptx_printer *p, ir_value v)
{
    text_append(p->out, ".param .b64 value%d;\nst.param.%s [value%d], %s;\n", v, types[ir_at(p->b, v)->type].suffix, v,
                name(p, v).text);
}

void ptx_print_receiving(const ptx_printer *p, ir_value v)
{
    text_append(p->out, "ld.param.%s %s, [value%d];\n", types[ir_at(p->b, v)->type].suffix, name(p, v).text, v);
}
