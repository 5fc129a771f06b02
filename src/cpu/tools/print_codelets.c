/* Prints the straight-line butterflies of one build of the kernels as C.
 * Usage: print_codelets OUTPUT TABLE_NAME float|double VECTOR_BYTES RADIX... (falling) */
#include "core/factor.h"
#include "cpu/kernels/kernels.h"
#include "ir/butterfly.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_RADIX_ARGUMENT = 5, PAIR_OPERATIONS = 3 /* those of store_output_pair() */ };

static const char *const variant_names[] = {[PLAIN] = "PLAIN",
                                            [TWIDDLED] = "TWIDDLED",
                                            [TRANSPOSING] = "TRANSPOSING",
                                            [TRANSPOSING_SPREAD] = "TRANSPOSING_SPREAD",
                                            [WHOLE_LINE] = "WHOLE_LINE",
                                            [MULTIPLYING] = "MULTIPLYING",
                                            [TWIDDLED_MULTIPLYING] = "TWIDDLED_MULTIPLYING"};

/* Every factor but i is real, and treats both parts of a number alike. So the butterfly is the one for real inputs, run
 * on whole complex numbers, and each of its bins gives the two outputs k and -k. */
typedef struct printer {
    FILE *file;
    ir_builder body;
    int radix;
    int vector_bytes;
    ir_complex bin[MAX_BUTTERFLY];
    double weight[MAX_BUTTERFLY]; /* of each bin's imaginary part */
    bool loaded[MAX_BUTTERFLY];
} printer;

/* Loads come as late and stores as early as they can, which keeps the fewest values alive. */
static void print_load(printer *p, ir_value value)
{
    const ir_instruction *at = ir_at(&p->body, value);

    if (at->op != IR_PARAMETER || p->loaded[at->integer])
        return;
    p->loaded[at->integer] = true;
    fprintf(p->file, "    const vector t%d = load_input(io, %d);\n", value, (int)at->integer);
}

/* Returns whether `*value` is the negative of what it is then changed to. Compilers would give a negation that has
 * several uses an instruction of its own. */
static bool strip_sign(const printer *p, ir_value *value)
{
    const ir_instruction *at = ir_at(&p->body, *value);

    if (at->op == IR_NEG)
        *value = at->arg[0];
    return at->op == IR_NEG || (at->op == IR_CONSTANT && at->real < 0);
}

/* Of a constant, only the magnitude, so that one register serves for it and its negative. */
static void print_operand(const printer *p, ir_value value)
{
    if (ir_at(&p->body, value)->op == IR_CONSTANT)
        fprintf(p->file, "splat((real)%a)", fabs(ir_at(&p->body, value)->real));
    else
        fprintf(p->file, "t%d", value);
}

static void print_stores(const printer *p, ir_value latest)
{
    for (int k = 0; 2 * k <= p->radix; k++) {
        const ir_complex x = p->bin[k];
        const bool paired = 2 * k % p->radix != 0;

        if (!paired && x.re == latest)
            fprintf(p->file, "    store_output(io, %d, t%d);\n", k, x.re);
        else if (paired && (x.re > x.im ? x.re : x.im) == latest)
            fprintf(p->file, "    store_output_pair(io, %d, t%d, t%d, (real)%a);\n", k, x.re, x.im, p->weight[k]);
    }
}

/* Each @ is an operand, and # the signs of a product and of what is added to it. NULL for an instruction that computes
 * nothing. */
static const char *pattern_of(ir_op op)
{
    static const char *const patterns[IR_OP_COUNT] = {
        [IR_ADD] = "@ + @", [IR_SUB] = "@ - @", [IR_MUL] = "@ * @", [IR_FMA] = "signed_multiply_add(@, @, @, #)",
        [IR_NEG] = "-@",
    };

    return patterns[op];
}

static void print_instruction(printer *p, ir_value value)
{
    const ir_instruction *at = ir_at(&p->body, value);
    ir_value operands[IR_MAX_ARGS];
    bool negative[IR_MAX_ARGS] = {false};
    const ir_value *operand = operands;

    for (int i = 0; i < IR_MAX_ARGS; i++) {
        operands[i] = at->arg[i];
        print_load(p, operands[i]);
        negative[i] = at->op == IR_FMA && strip_sign(p, &operands[i]);
    }
    fprintf(p->file, "    %sconst vector t%d = ", at->op == IR_NEG ? "__attribute__((unused)) " : "", value);
    for (const char *c = pattern_of(at->op); *c; c++) {
        if (*c == '@' && at->op == IR_MUL && ir_at(&p->body, *operand)->op == IR_CONSTANT &&
            ir_at(&p->body, *operand)->real < 0)
            fputc('-', p->file);
        if (*c == '@')
            print_operand(p, *operand++);
        else if (*c == '#')
            fprintf(p->file, "%d, %d", negative[0] != negative[1] ? -1 : 1, negative[2] ? -1 : 1);
        else
            fputc(*c, p->file);
    }
    fputs(";\n", p->file);
    print_stores(p, value);
}

/* Takes a constant factor out of `*value`, for the multiplication by i to absorb. */
static double take_weight(const ir_builder *b, ir_value *value)
{
    const ir_instruction *at = ir_at(b, *value);

    if (at->op != IR_NEG && at->op != IR_MUL)
        return 1;
    *value = at->arg[0];
    return at->op == IR_NEG ? -1 : ir_at(b, at->arg[1])->real;
}

static brim_status build_butterfly(printer *p, ir_type type)
{
    const int bins = p->radix / 2 + 1;
    ir_value results[2 * MAX_BUTTERFLY];

    for (int j = 0; j < p->radix; j++)
        p->bin[j] = (ir_complex){ir_parameter(&p->body, type, j), ir_real(&p->body, type, 0)};
    build_dft(&p->body, p->bin, p->radix, 1);
    for (int k = 0; k < bins; k++)
        p->weight[k] = take_weight(&p->body, &p->bin[k].im);
    memcpy(results, p->bin, (size_t)bins * sizeof(ir_complex));
    return ir_finish(&p->body, results, 2 * bins);
}

static int count_operations(const ir_builder *body, ir_value end)
{
    int count = 0;

    for (ir_value value = 0; value < end; value++)
        count += pattern_of(ir_at(body, value)->op) && ir_at(body, value)->op != IR_NEG;
    return count;
}

static void print_butterfly(printer *p)
{
    const int operations = count_operations(&p->body, p->body.count);
    int points = 0;

    fprintf(p->file, "\nINLINE void butterfly_%d(const butterfly_io *io)\n{\n", p->radix);
    for (ir_value value = 0; value < p->body.count; value++) {
        if (!pattern_of(ir_at(&p->body, value)->op))
            continue;
        if (points * operations <= count_operations(&p->body, value) * prefetch_points(p->radix, p->vector_bytes)) {
            fputs("    keep_prefetching(io->ahead);\n", p->file);
            points++;
        }
        print_instruction(p, value);
    }
    fprintf(p->file, "}\n\nenum { OPERATIONS_%d = %d };\n", p->radix,
            operations + (p->radix - 1) / 2 * PAIR_OPERATIONS);
}

static bool print_codelet(FILE *file, int radix, ir_type type, int vector_bytes)
{
    printer p = {.file = file, .radix = radix, .vector_bytes = vector_bytes};
    const bool built = radix >= 2 && radix <= MAX_BUTTERFLY && build_butterfly(&p, type) == BRIM_OK;

    if (built)
        print_butterfly(&p);
    ir_release(&p.body);
    return built;
}

/* The others could not work, or would gain too few lengths too little for their size. */
static bool has_variant(int radix, butterfly_variant variant, int lanes)
{
    enum { LARGEST_COMMON_PRIME = 13, LARGEST_USUAL_LAST_RADIX = 20 };
    const bool is_common = radix <= LARGEST_COMMON_RADIX && largest_prime_factor(radix) <= LARGEST_COMMON_PRIME;
    const bool suits[BUTTERFLY_VARIANTS] = {
        [PLAIN] = true,
        [TWIDDLED] = radix <= LARGEST_COMMON_RADIX,
        [TRANSPOSING] = radix >= lanes,
        [TRANSPOSING_SPREAD] = is_common && radix >= lanes,
        [WHOLE_LINE] = is_common && radix >= lanes && lanes > 1,
        [MULTIPLYING] = true,
        [TWIDDLED_MULTIPLYING] = is_common && radix <= LARGEST_USUAL_LAST_RADIX,
    };

    return suits[variant];
}

static void print_variants(FILE *file, int radix, int lanes)
{
    for (butterfly_variant v = 0; v < BUTTERFLY_VARIANTS; v++) {
        if (!has_variant(radix, v, lanes))
            continue;
        fprintf(file,
                "\nstatic void radix_%d_%s(const tile_op *op, const char *from, char *to, const tile_state *tile)\n{\n"
                "    vector outputs[%d];\n\n",
                radix, variant_names[v], radix);
        if (v == WHOLE_LINE)
            fprintf(file, "    each_line(op, from, to, tile, butterfly_%d, butterfly_%d, %d, outputs);\n}\n", radix,
                    lanes, radix);
        else
            fprintf(file, "    each_butterfly(op, from, to, tile, butterfly_%d, %d, %s, outputs);\n}\n", radix, radix,
                    variant_names[v]);
    }
}

static void print_table(FILE *file, const char *name, const int *radices, int count, int lanes)
{
    fprintf(file, "\nconst codelet %s[] = {\n", name);
    for (const int *radix = radices; radix < radices + count; radix++) {
        fprintf(file, "    {%d, OPERATIONS_%d, {", *radix, *radix);
        for (butterfly_variant v = 0; v < BUTTERFLY_VARIANTS; v++)
            if (has_variant(*radix, v, lanes))
                fprintf(file, "[%s] = radix_%d_%s, ", variant_names[v], *radix, variant_names[v]);
        fputs("}},\n", file);
    }
    fputs("    {0, 0, {NULL}},\n};\n", file);
}

int main(int argc, char **argv)
{
    FILE *file =
        argc > FIRST_RADIX_ARGUMENT && argc - FIRST_RADIX_ARGUMENT <= MAX_CODELETS ? fopen(argv[1], "w") : NULL;
    bool printed = true;

    if (!file) {
        fputs("usage: print_codelets OUTPUT TABLE_NAME float|double VECTOR_BYTES RADIX...\n", stderr);
        return EXIT_FAILURE;
    }
    fputs("/* Printed by print_codelets. */\n#include \"cpu/kernels/butterfly.h\"\n", file);

    const bool is_float = strcmp(argv[3], "float") == 0;
    const int vector_bytes = (int)strtol(argv[4], NULL, 10);
    const int lanes = vector_bytes / (is_float ? 8 : 16);
    const int count = argc - FIRST_RADIX_ARGUMENT;
    int radices[MAX_CODELETS] = {0};

    for (int i = 0; printed && i < count; i++) {
        radices[i] = (int)strtol(argv[FIRST_RADIX_ARGUMENT + i], NULL, 10);
        printed = print_codelet(file, radices[i], is_float ? IR_F32 : IR_F64, vector_bytes);
    }
    for (int i = 0; printed && i < count; i++)
        print_variants(file, radices[i], lanes);
    if (printed)
        print_table(file, argv[2], radices, count, lanes);
    if (fclose(file) != 0 || !printed) {
        fprintf(stderr, "print_codelets: could not print %s\n", argv[1]);
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
