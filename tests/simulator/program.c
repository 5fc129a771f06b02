/* Turns a kernel's IR into steps over a few reused registers, so that a block's values stay in the host's caches. */
#include "simulator/machine.h"

#include <stdlib.h>

typedef struct value_note {
    ir_value last_use;
    ir_value end; /* of a region */
    int reg;
    int step;
    ir_value parts[IR_MAX_VECTOR]; /* of a load */
    ir_value first_dying;          /* a list of the values whose last use is here */
    ir_value next_dying;
    int spare; /* unrelated to the value: the stack of free registers */
} value_note;

typedef struct compiler {
    const ir_instruction *code;
    value_note *notes;
    program *program;
    int spare_count;
} compiler;

static void match_regions(const compiler *c, int32_t count)
{
    ir_value open[IR_MAX_DEPTH] = {0};
    int depth = 0;

    for (ir_value v = 1; v < count; v++) {
        if (c->code[v].op == IR_IF || c->code[v].op == IR_LOOP)
            open[depth++] = v;
        else if (c->code[v].op == IR_END && depth > 0)
            c->notes[open[--depth]].end = v;
    }
}

/* A value that a loop uses but does not make must last through every iteration. */
static void note_use(const compiler *c, ir_value value, ir_value user)
{
    ir_value last = user;

    if (value == IR_NONE)
        return;
    for (ir_value around = c->code[user].region; around > value; around = c->code[around].region)
        if (c->code[around].op == IR_LOOP)
            last = c->notes[around].end;
    if (last > c->notes[value].last_use)
        c->notes[value].last_use = last;
}

static void find_lifetimes(const compiler *c, int32_t count)
{
    for (ir_value v = 1; v < count; v++) {
        for (int a = 0; a < IR_MAX_ARGS && c->code[v].op != IR_PART; a++)
            note_use(c, c->code[v].arg[a], v);
        note_use(c, c->code[v].guard, v);
        if (c->code[v].op == IR_PART)
            c->notes[c->code[v].arg[0]].parts[c->code[v].integer] = v;
    }
    for (ir_value v = 1; v < count; v++) {
        value_note *last = &c->notes[c->notes[v].last_use];

        c->notes[v].next_dying = last->first_dying;
        last->first_dying = v;
    }
}

static int take_register(compiler *c, ir_value v)
{
    if (c->notes[v].last_use != IR_NONE)
        c->notes[v].reg = c->spare_count ? c->notes[--c->spare_count].spare : c->program->registers++;
    return c->notes[v].reg;
}

/* A load writes its parts straight into their registers. */
static void add_step(compiler *c, ir_value v)
{
    const ir_instruction *i = &c->code[v];
    step *s = &c->program->steps[c->program->count];

    *s = (step){.ir = *i, .number = v, .operand_type = c->code[i->arg[0]].type, .guard = c->notes[i->guard].reg};
    for (int a = 0; a < IR_MAX_ARGS; a++)
        s->in[a] = c->notes[i->arg[a]].reg;
    s->out[0] = take_register(c, v);
    for (int part = 0; i->op == IR_LOAD && part < i->access.count; part++)
        s->out[part] = take_register(c, c->notes[v].parts[part]);
    c->notes[v].step = c->program->count++;
    if (i->op == IR_END) {
        s->partner = c->notes[i->region].step;
        c->program->steps[s->partner].partner = c->notes[v].step;
    }
    if (i->op == IR_WHILE)
        s->partner = c->notes[i->region].step;
    for (ir_value dying = c->notes[v].first_dying; dying != IR_NONE; dying = c->notes[dying].next_dying)
        c->notes[c->spare_count++].spare = c->notes[dying].reg;
}

bool program_compile(program *p, const ir_kernel *code)
{
    const int32_t count = code->body.count;
    compiler c = {.code = code->body.code, .notes = calloc((size_t)count + 1, sizeof *c.notes), .program = p};

    *p = (program){.shape = *code, .steps = malloc(((size_t)count + 1) * sizeof *p->steps), .registers = 1};
    p->shape.body = (ir_builder){0};
    if (!c.notes || !p->steps) {
        free(c.notes);
        program_release(p);
        return false;
    }
    match_regions(&c, count);
    find_lifetimes(&c, count);
    for (ir_value v = 1; v < count; v++)
        if (c.code[v].op != IR_NOP && c.code[v].op != IR_PART)
            add_step(&c, v);
    free(c.notes);
    return true;
}

void program_release(program *p)
{
    free(p->steps);
    *p = (program){0};
}
