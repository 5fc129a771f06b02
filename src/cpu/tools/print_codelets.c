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

enum { FIRST_RADIX_ARGUMENT = 6, PAIR_OPERATIONS = 3 /* those of paired_outputs() */ };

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
 * on whole complex numbers, and each of its bins gives the two outputs k and -k. One that starts with twiddles is
 * the converse: inputs j and -j give a bin of a Hermitian spectrum, whose "real" transform is the outputs. */
typedef struct printer {
    FILE *file;
    ir_builder body;
    int radix;
    int vector_bytes;
    bool is_hermitian;
    access access;
    ir_complex bin[MAX_BUTTERFLY];
    double weight[MAX_BUTTERFLY]; /* of each bin's imaginary part */
    bool loaded[MAX_BUTTERFLY];   /* each input, or each bin of them */
    bool stored[MAX_BUTTERFLY];
} printer;

/* Parameters j and radix - j of a Hermitian butterfly are the parts of bin j. */
static int loaded_index(const printer *p, int parameter)
{
    return p->is_hermitian && 2 * parameter > p->radix ? p->radix - parameter : parameter;
}

static bool is_in_pair(const printer *p, int index)
{
    return p->is_hermitian && 2 * index % p->radix != 0;
}

/* Loads come as late and stores as early as they can, which keeps the fewest values alive. */
static void print_load(printer *p, ir_value value)
{
    const ir_instruction *at = ir_at(&p->body, value);
    const int index = loaded_index(p, (int)at->integer);

    if (at->op != IR_PARAMETER || p->loaded[index])
        return;
    p->loaded[index] = true;
    if (is_in_pair(p, index))
        fprintf(p->file, "    const vector_pair in%d = load_%s_pair(io, %d);\n", index, p->access.load, index);
    else
        fprintf(p->file, "    const vector in%d = load_%s(io, %d);\n", index, p->access.load, index);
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
    const ir_instruction *at = ir_at(&p->body, value);
    const int index = loaded_index(p, (int)at->integer);

    if (at->op == IR_CONSTANT)
        fprintf(p->file, "splat((real)%a)", fabs(at->real));
    else if (at->op == IR_PARAMETER)
        fprintf(p->file, "in%d%s", index, !is_in_pair(p, index) ? "" : index == at->integer ? ".first" : ".second");
    else
        fprintf(p->file, "t%d", value);
}

enum { OUTPUT_NAME_BYTES = 32 };

typedef struct output {
    int index;
    char name[OUTPUT_NAME_BYTES];
} output;

/* The powers of two outputs share a vector. */
static void print_store(const printer *p, const output *outputs, int count)
{
    if (count == 2 && strcmp(p->access.store, "squared") == 0) {
        fprintf(p->file, "    store_two_squared(io, %d, %s, %d, %s);\n", outputs[0].index, outputs[0].name,
                outputs[1].index, outputs[1].name);
        return;
    }
    for (const output *o = outputs; o < outputs + count; o++)
        fprintf(p->file, "    store_%s(io, %d, %s);\n", p->access.store, o->index, o->name);
}

/* The outputs that are a value of their own are stored two at a time, as they come. */
static void print_lone_stores(printer *p, ir_value latest)
{
    output ready[2];
    int count = 0;
    int waiting = 0;

    for (int k = 0; k < p->radix; k++) {
        if (p->stored[k] || (!p->is_hermitian && 2 * k % p->radix != 0))
            continue;
        if (p->bin[k].re > latest) {
            waiting++;
            continue;
        }
        ready[count].index = k;
        snprintf(ready[count++].name, OUTPUT_NAME_BYTES, "t%d", p->bin[k].re);
    }
    if (count < 2 && waiting > 0)
        return;
    print_store(p, ready, count);
    for (int i = 0; i < count; i++)
        p->stored[ready[i].index] = true;
}

static void print_stores(printer *p, ir_value latest)
{
    print_lone_stores(p, latest);
    for (int k = 1; 2 * k < p->radix && !p->is_hermitian; k++) {
        output pair[] = {{.index = k}, {.index = p->radix - k}};

        if (max64(p->bin[k].re, p->bin[k].im) != latest)
            continue;
        fprintf(p->file, "    const vector_pair out%d = output_pair(io, %d, t%d, t%d, (real)%a);\n", k, k, p->bin[k].re,
                p->bin[k].im, p->weight[k]);
        snprintf(pair[0].name, OUTPUT_NAME_BYTES, "out%d.first", k);
        snprintf(pair[1].name, OUTPUT_NAME_BYTES, "out%d.second", k);
        print_store(p, pair, 2);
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
    ir_builder *b = &p->body;
    const int bins = p->is_hermitian ? p->radix : p->radix / 2 + 1;
    ir_value results[2 * MAX_BUTTERFLY];

    for (int j = 0; j < p->radix; j++)
        p->bin[j] = (ir_complex){ir_parameter(b, type, j), ir_real(b, type, 0)};
    for (int j = 1; 2 * j < p->radix && p->is_hermitian; j++) /* a bin and its conjugate each count once */
        p->bin[j] = ir_cscale(b, (ir_complex){p->bin[j].re, p->bin[p->radix - j].re}, ir_real(b, type, 0.5));
    if (p->is_hermitian)
        mirror_lower_bins(b, p->bin, p->radix);
    build_dft(b, p->bin, p->radix, 1);
    for (int k = 0; k < bins; k++) {
        p->bin[k].im = p->is_hermitian ? ir_real(b, type, 0) : p->bin[k].im;
        p->weight[k] = take_weight(b, &p->bin[k].im);
    }
    memcpy(results, p->bin, (size_t)bins * sizeof(ir_complex));
    return ir_finish(b, results, 2 * bins);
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
    memset(p->stored, 0, sizeof p->stored);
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
        LARGEST_SMALL_RADIX = 15,
        LARGEST_SPARE_RADIX = 16,
        LARGEST_SPREAD_RADIX = 20,
        SMALL_SPARE_RADIX = 8
    };
    const bool is_common = radix <= LARGEST_COMMON_RADIX && largest_prime_factor(radix) <= LARGEST_COMMON_PRIME;
    const bool is_complete = !b->is_spare || radix <= LARGEST_SPARE_RADIX;
    const bool fills_lanes = radix >= b->lanes;
    /* Frames are powers of two, or round numbers of float samples. */
    const bool has_steps = !b->is_spare && radix >= 4 &&
                           (largest_prime_factor(radix) == 2 || (b->is_float && radix >= 20 && 200 % radix == 0));
    /* Most other round lengths can end with one of these. */
    const bool squares =
        has_steps || (!b->is_spare && radix > 2 && radix <= LARGEST_SMALL_RADIX && largest_prime_factor(radix) <= 5);
    const bool loads = has_steps && is_common && fills_lanes;
    const bool suits[BUTTERFLY_VARIANTS] = {
        [PLAIN] = true,
        [TWIDDLED] = radix <= LARGEST_COMMON_RADIX && (is_complete || largest_prime_factor(radix) == radix),
        [TRANSPOSING] = is_complete && fills_lanes,
        [TRANSPOSING_SPREAD] =
            (b->is_spare ? SMALL_SPARE_RADIX % radix == 0 : radix <= LARGEST_SPREAD_RADIX) && is_common && fills_lanes,
        /* Wider vectors take the lines that have an even radix here. */
        [WHOLE_LINE] = is_common && fills_lanes && b->lanes > 1 && (is_complete || radix % 2 != 0),
        [MULTIPLYING] = is_complete,
        [TWIDDLED_MULTIPLYING] = b->is_spare ? radix <= SMALL_SPARE_RADIX || radix == LARGEST_SPARE_RADIX
                                             : is_common && radix <= LARGEST_USUAL_LAST_RADIX,
        [WINDOWING] = loads,
        [WINDOWING_LINE] = loads && b->lanes > 1,
        [CONVERTING] = loads,
        [CONVERTING_LINE] = loads && b->lanes > 1,
        [SQUARING] = squares,
        [TWIDDLED_SQUARING] = squares && radix < LARGEST_USUAL_LAST_RADIX,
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

static bool print_butterflies(FILE *file, int radix, const kernel_build *b, bool twiddled)
{
    printer p = {
        .file = file, .radix = radix, .vector_bytes = b->lanes * (b->is_float ? 8 : 16), .is_hermitian = twiddled};
    const bool built =
        radix >= 2 && radix <= MAX_BUTTERFLY && build_butterfly(&p, b->is_float ? IR_F32 : IR_F64) == BRIM_OK;

    for (butterfly_variant v = 0; built && v < BUTTERFLY_VARIANTS; v++)
        if (starts_with_twiddles(v) == twiddled && has_variant(radix, v, b) && !has_earlier_twin(radix, v, b))
            print_butterfly(&p, variants[v].access);
    for (size_t i = 0; built && !twiddled && radix == b->lanes && i < sizeof second_factors / sizeof *second_factors;
         i++)
        print_butterfly(&p, second_factors[i]);
    if (!twiddled)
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
    fputs("/* Printed by print_codelets. */\n#include \"cpu/kernels/butterfly_loops.h\"\n", file);

    const bool is_float = strcmp(argv[3], "float") == 0;
    const int vector_bytes = (int)strtol(argv[4], NULL, 10);
    const kernel_build build = {vector_bytes / (is_float ? 8 : 16), is_float, strcmp(argv[5], "spare") == 0};
    const int count = argc - FIRST_RADIX_ARGUMENT;
    int radices[MAX_CODELETS] = {0};

    for (int i = 0; printed && i < count; i++) {
        radices[i] = (int)strtol(argv[FIRST_RADIX_ARGUMENT + i], NULL, 10);
        printed =
            print_butterflies(file, radices[i], &build, false) && print_butterflies(file, radices[i], &build, true);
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
