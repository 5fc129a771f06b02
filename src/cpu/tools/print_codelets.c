/* Prints the straight-line butterflies of one build of the kernels as C.
 * Usage: print_codelets OUTPUT TABLE_NAME float|double RADIX... (falling) */
#include "cpu/kernels.h"
#include "ir/butterfly.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_RADIX_ARGUMENT = 4 };

typedef struct printer {
    FILE *file;
    ir_builder body;
    int radix;
    ir_complex output[MAX_BUTTERFLY];
    bool loaded[MAX_BUTTERFLY];
} printer;

/* Loads come as late and stores as early as they can, which keeps the fewest values alive. */
static void print_load(printer *p, ir_value value)
{
    const ir_instruction *at = ir_at(&p->body, value);
    const int leg = (int)(at->integer / 2);

    if (at->op != IR_PARAMETER || p->loaded[leg])
        return;
    p->loaded[leg] = true;
    fprintf(p->file, "    const pair x%d = get_leg(l, %d);\n", leg, leg);
}

static void print_operand(const printer *p, ir_value value)
{
    const ir_instruction *at = ir_at(&p->body, value);

    if (at->op == IR_PARAMETER)
        fprintf(p->file, "x%d.%s", (int)(at->integer / 2), at->integer % 2 ? "im" : "re");
    else if (at->op == IR_CONSTANT)
        fprintf(p->file, "splat((real)%a)", at->real);
    else
        fprintf(p->file, "t%d", value);
}

static void print_stores(const printer *p, ir_value latest)
{
    for (int k = 0; k < p->radix; k++) {
        const ir_complex x = p->output[k];

        if ((x.re > x.im ? x.re : x.im) == latest)
            fprintf(p->file, "    put_leg(l, %d, (pair){t%d, t%d});\n", k, x.re, x.im);
    }
}

/* Each @ is an operand. NULL for an instruction that computes nothing. */
static const char *pattern_of(ir_op op)
{
    static const char *const patterns[IR_OP_COUNT] = {
        [IR_ADD] = "@ + @", [IR_SUB] = "@ - @", [IR_MUL] = "@ * @", [IR_FMA] = "multiply_add(@, @, @)", [IR_NEG] = "-@",
    };

    return patterns[op];
}

static void print_instruction(printer *p, ir_value value)
{
    const ir_instruction *at = ir_at(&p->body, value);
    const ir_value *operand = at->arg;

    for (int i = 0; i < IR_MAX_ARGS; i++)
        print_load(p, at->arg[i]);
    fprintf(p->file, "    const vector t%d = ", value);
    for (const char *c = pattern_of(at->op); *c; c++) {
        if (*c == '@')
            print_operand(p, *operand++);
        else
            fputc(*c, p->file);
    }
    fputs(";\n", p->file);
    print_stores(p, value);
}

static brim_status build_butterfly(printer *p, ir_type type)
{
    ir_value results[2 * MAX_BUTTERFLY];

    for (int j = 0; j < p->radix; j++)
        p->output[j] = (ir_complex){ir_parameter(&p->body, type, 2 * j), ir_parameter(&p->body, type, 2 * j + 1)};
    build_dft(&p->body, p->output, p->radix, -1);
    memcpy(results, p->output, (size_t)p->radix * sizeof(ir_complex));
    return ir_finish(&p->body, results, 2 * p->radix);
}

static void print_butterfly(printer *p)
{
    int operations = 0;

    fprintf(p->file, "\nINLINE void butterfly_%d(const legs *l)\n{\n", p->radix);
    for (ir_value value = 0; value < p->body.count; value++) {
        const ir_op op = ir_at(&p->body, value)->op;

        if (pattern_of(op)) {
            print_instruction(p, value);
            operations += op != IR_NEG;
        }
    }
    fprintf(p->file, "}\n\nenum { OPERATIONS_%d = %d };\n", p->radix, operations);
}

static void print_variant(FILE *file, int radix, int variant)
{
    fprintf(file,
            "\nstatic void radix_%d_variant_%d(const move *m, const char *from, char *to, const frame *f)\n"
            "{\n    each_butterfly(m, from, to, f, butterfly_%d, %d, %d);\n}\n",
            radix, variant, radix, radix, variant);
}

static bool print_codelet(FILE *file, int radix, ir_type type)
{
    printer p = {.file = file, .radix = radix};
    const bool built = radix >= 2 && radix <= MAX_BUTTERFLY && build_butterfly(&p, type) == BRIM_OK;

    if (built) {
        print_butterfly(&p);
        for (int variant = 0; variant < BUTTERFLY_VARIANTS; variant++)
            print_variant(file, radix, variant);
    }
    ir_release(&p.body);
    return built;
}

static void print_table(FILE *file, const char *name, char **radices, int count)
{
    fprintf(file, "\nconst codelet %s[] = {\n", name);
    for (int i = 0; i < count; i++) {
        fprintf(file, "    {%s, OPERATIONS_%s, {", radices[i], radices[i]);
        for (int variant = 0; variant < BUTTERFLY_VARIANTS; variant++)
            fprintf(file, "radix_%s_variant_%d, ", radices[i], variant);
        fputs("}},\n", file);
    }
    fputs("    {0, 0, {NULL}},\n};\n", file);
}

int main(int argc, char **argv)
{
    FILE *file = argc > FIRST_RADIX_ARGUMENT ? fopen(argv[1], "w") : NULL;
    bool printed = true;

    if (!file) {
        fputs("usage: print_codelets OUTPUT TABLE_NAME float|double RADIX...\n", stderr);
        return EXIT_FAILURE;
    }
    fputs("/* Printed by print_codelets. */\n#include \"cpu/kernels/legs.h\"\n", file);
    for (int i = FIRST_RADIX_ARGUMENT; printed && i < argc; i++)
        printed = print_codelet(file, (int)strtol(argv[i], NULL, 10), strcmp(argv[3], "float") ? IR_F64 : IR_F32);
    print_table(file, argv[2], argv + FIRST_RADIX_ARGUMENT, argc - FIRST_RADIX_ARGUMENT);
    if (fclose(file) != 0 || !printed) {
        fprintf(stderr, "print_codelets: could not print %s\n", argv[1]);
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
