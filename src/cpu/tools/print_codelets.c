/* Prints the straight-line butterflies of one build of the kernels as C.
 * Usage: print_codelets OUTPUT TABLE_NAME float|double VECTOR_BYTES main|spare RADIX... (falling) */
#include "core/factor.h"
#include "core/integers.h"
#include "cpu/kernels/kernels.h"
#include "ir/butterfly.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_RADIX_ARGUMENT = 6, PAIR_OPERATIONS = 3 /* those of two calls of paired_output() */ };

/* The functions of butterfly.h that a butterfly loads and stores with. */
typedef struct access {
    const char *load;
    const char *store;
} access;

#define VARIANT(name, load, store) [name] = {#name, {#load, #store}}

static const struct {
    const char *name;
    access access;
} variants[BUTTERFLY_VARIANTS] = {
    VARIANT(PLAIN, plain, plain),
    VARIANT(TWIDDLED, twiddled, plain),
    VARIANT(TRANSPOSING, plain, held),
    VARIANT(TRANSPOSING_SPREAD, plain, held),
    VARIANT(WHOLE_LINE, plain, held),
    VARIANT(MULTIPLYING, plain, multiplied),
    VARIANT(TWIDDLED_MULTIPLYING, twiddled, multiplied),
    VARIANT(WINDOWING, windowed, held),
    VARIANT(WINDOWING_LINE, windowed, held),
    VARIANT(CONVERTING, converted, held),
    VARIANT(CONVERTING_LINE, converted, held),
    VARIANT(SQUARING, plain, squared),
    VARIANT(TWIDDLED_SQUARING, twiddled, squared),
};

/* Those of a whole line's second factor. */
static const access second_factors[] = {{"held", "plain"}, {"held", "multiplied"}, {"held", "squared"}};

typedef struct kernel_build {
    int lanes;
    bool is_float;
    bool is_spare; /* nearly every processor of its family has wider vectors, and uses it only for short lengths */
} kernel_build;

/* Every factor but i is real, and treats both parts of a number alike. So the butterfly is the one for real inputs, run
 * on whole complex numbers, and each of its bins gives the two outputs k and -k. */
typedef struct printer {
    FILE *file;
    ir_builder body;
    int radix;
    int vector_bytes;
    access access;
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
    fprintf(p->file, "    const vector t%d = load_%s(io, %d);\n", value, p->access.load, (int)at->integer);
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

static void print_output(const printer *p, int index)
{
    const int k = 2 * index > p->radix ? p->radix - index : index;

    if (2 * k % p->radix == 0)
        fprintf(p->file, "%d, t%d", index, p->bin[k].re);
    else
        fprintf(p->file, "%d, paired_output(io, t%d, t%d, (real)%a, %d)", index, p->bin[k].re, p->bin[k].im,
                p->weight[k], k == index ? 1 : -1);
}

/* Outputs k and -k are stored together, and so are the two that have no such partner. */
static void print_stores(const printer *p, ir_value latest)
{
    for (int k = 0; 2 * k < p->radix; k++) {
        const int other = k > 0 ? p->radix - k : p->radix % 2 ? 0 : p->radix / 2;
        const bool shares_vector = other != k && strcmp(p->access.store, "squared") == 0;

        if (max64(p->bin[k].re, k > 0 ? p->bin[k].im : p->bin[other].re) != latest)
            continue;
        fprintf(p->file, "    store_%s%s(io, ", shares_vector ? "two_" : "", p->access.store);
        print_output(p, k);
        if (other != k) {
            fprintf(p->file, shares_vector ? ", " : ");\n    store_%s(io, ", p->access.store);
            print_output(p, other);
        }
        fputs(");\n", p->file);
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

static void print_butterfly(printer *p, access how)
{
    const int operations = count_operations(&p->body, p->body.count);
    int points = 0;

    p->access = how;
    memset(p->loaded, 0, sizeof p->loaded);
    fprintf(p->file, "\nINLINE void %s_%s_%d(const butterfly_io *io)\n{\n", how.load, how.store, p->radix);
    for (ir_value value = 0; value < p->body.count; value++) {
        if (!pattern_of(ir_at(&p->body, value)->op))
            continue;
        if (points * operations <= count_operations(&p->body, value) * prefetch_points(p->radix, p->vector_bytes)) {
            fputs("    keep_prefetching(io->ahead);\n", p->file);
            points++;
        }
        print_instruction(p, value);
    }
    fputs("}\n", p->file);
}

/* The others could not work, or would gain too few lengths too little for their size. */
static bool has_variant(int radix, butterfly_variant variant, const kernel_build *b)
{
    enum {
        LARGEST_COMMON_RADIX = 32,
        LARGEST_COMMON_PRIME = 13,
        LARGEST_USUAL_LAST_RADIX = 20,
        LARGEST_SPARE_RADIX = 16,
        LARGEST_SPARE_SPREAD_RADIX = 8
    };
    const bool is_common = radix <= LARGEST_COMMON_RADIX && largest_prime_factor(radix) <= LARGEST_COMMON_PRIME;
    const bool is_complete = !b->is_spare || radix <= LARGEST_SPARE_RADIX || radix == LARGEST_COMMON_RADIX;
    const bool fills_lanes = radix >= b->lanes;
    /* Frames are powers of two, or round numbers of float samples. */
    const bool has_steps = !b->is_spare && radix >= 4 &&
                           (largest_prime_factor(radix) == 2 || (b->is_float && radix >= 20 && 200 % radix == 0));
    const bool loads = has_steps && is_common && fills_lanes;
    const bool suits[BUTTERFLY_VARIANTS] = {
        [PLAIN] = true,
        [TWIDDLED] = radix <= LARGEST_COMMON_RADIX && (is_complete || radix % 2 != 0),
        [TRANSPOSING] = is_complete && fills_lanes,
        [TRANSPOSING_SPREAD] = (!b->is_spare || LARGEST_SPARE_SPREAD_RADIX % radix == 0) && is_common && fills_lanes,
        [WHOLE_LINE] = is_common && fills_lanes && b->lanes > 1,
        [MULTIPLYING] = is_complete,
        [TWIDDLED_MULTIPLYING] = is_complete && is_common && radix <= LARGEST_USUAL_LAST_RADIX,
        [WINDOWING] = loads,
        [WINDOWING_LINE] = loads && b->lanes > 1,
        [CONVERTING] = loads,
        [CONVERTING_LINE] = loads && b->lanes > 1,
        [SQUARING] = has_steps,
        [TWIDDLED_SQUARING] = has_steps && radix < LARGEST_USUAL_LAST_RADIX,
    };

    return suits[variant];
}

static bool has_earlier_twin(int radix, butterfly_variant variant, const kernel_build *b)
{
    const access own = variants[variant].access;
    bool found = false;

    for (butterfly_variant v = 0; v < variant; v++)
        found |= has_variant(radix, v, b) && strcmp(variants[v].access.load, own.load) == 0 &&
                 strcmp(variants[v].access.store, own.store) == 0;
    return found;
}

static bool print_codelet(FILE *file, int radix, const kernel_build *b)
{
    printer p = {.file = file, .radix = radix, .vector_bytes = b->lanes * (b->is_float ? 8 : 16)};
    const bool built =
        radix >= 2 && radix <= MAX_BUTTERFLY && build_butterfly(&p, b->is_float ? IR_F32 : IR_F64) == BRIM_OK;

    for (butterfly_variant v = 0; built && v < BUTTERFLY_VARIANTS; v++)
        if (has_variant(radix, v, b) && !has_earlier_twin(radix, v, b))
            print_butterfly(&p, variants[v].access);
    for (size_t i = 0; built && radix == b->lanes && i < sizeof second_factors / sizeof *second_factors; i++)
        print_butterfly(&p, second_factors[i]);
    fprintf(file, "\nenum { OPERATIONS_%d = %d };\n", radix,
            count_operations(&p.body, p.body.count) + (radix - 1) / 2 * PAIR_OPERATIONS);
    ir_release(&p.body);
    return built;
}

static void print_variants(FILE *file, int radix, const kernel_build *b)
{
    for (butterfly_variant v = 0; v < BUTTERFLY_VARIANTS; v++) {
        const bool is_line = v == WHOLE_LINE || v == WINDOWING_LINE || v == CONVERTING_LINE;

        if (!has_variant(radix, v, b))
            continue;
        fprintf(file,
                "\nstatic void radix_%d_%s(const tile_op *op, const char *from, char *to, const tile_state *tile)\n{\n"
                "    vector outputs[%d];\n\n",
                radix, variants[v].name, radix);
        fprintf(file, "    each_%s(op, from, to, tile, %s_%s_%d, ", is_line ? "line" : "butterfly",
                variants[v].access.load, variants[v].access.store, radix);
        if (is_line) {
            fprintf(file, "held_plain_%d, held_multiplied_%d, ", b->lanes, b->lanes);
            fprintf(file, has_variant(radix, WINDOWING_LINE, b) ? "held_squared_%d, " : "NULL, ", b->lanes);
        }
        fprintf(file, "%d, %s, outputs);\n}\n", radix, variants[v].name);
    }
}

static void print_table(FILE *file, const char *name, const int *radices, int count, const kernel_build *b)
{
    fprintf(file, "\nconst codelet %s[] = {\n", name);
    for (const int *radix = radices; radix < radices + count; radix++) {
        fprintf(file, "    {%d, OPERATIONS_%d, {", *radix, *radix);
        for (butterfly_variant v = 0; v < BUTTERFLY_VARIANTS; v++)
            if (has_variant(*radix, v, b))
                fprintf(file, "[%s] = radix_%d_%s, ", variants[v].name, *radix, variants[v].name);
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
        fputs("usage: print_codelets OUTPUT TABLE_NAME float|double VECTOR_BYTES main|spare RADIX...\n", stderr);
        return EXIT_FAILURE;
    }
    fputs("/* Printed by print_codelets. */\n#include \"cpu/kernels/butterfly.h\"\n", file);

    const bool is_float = strcmp(argv[3], "float") == 0;
    const int vector_bytes = (int)strtol(argv[4], NULL, 10);
    const kernel_build build = {vector_bytes / (is_float ? 8 : 16), is_float, strcmp(argv[5], "spare") == 0};
    const int count = argc - FIRST_RADIX_ARGUMENT;
    int radices[MAX_CODELETS] = {0};

    for (int i = 0; printed && i < count; i++) {
        radices[i] = (int)strtol(argv[FIRST_RADIX_ARGUMENT + i], NULL, 10);
        printed = print_codelet(file, radices[i], &build);
    }
    for (int i = 0; printed && i < count; i++)
        print_variants(file, radices[i], &build);
    if (printed)
        print_table(file, argv[2], radices, count, &build);
    if (fclose(file) != 0 || !printed) {
        fprintf(stderr, "print_codelets: could not print %s\n", argv[1]);
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
