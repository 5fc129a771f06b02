/* Prints whole tiny transforms as straight-line C, on scalars of either precision.
 * Usage: print_tiny OUTPUT */
#include "core/factor.h"
#include "cpu/kernels/tiny.h"
#include "ir/butterfly.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* Beyond these, vectors are faster: in a pass, or in a direct sum. */
enum { LONGEST_OF_ANY_FACTORS = 15, LARGEST_LONE_REAL_PRIME = 11 };

/* What a value of the printed code holds: a number of one line, or one of each of several. */
typedef enum grouping { ALONE, IN_PAIRS, IN_ROWS } grouping;

static const char *name_of(brim_kind kind, grouping lines)
{
    static const char *const names[][3] = {[BRIM_C2C] = {"c2c", "c2c_pairs", "c2c_rows"},
                                           [BRIM_R2C] = {"r2c", "r2c_pairs", "r2c_rows"},
                                           [BRIM_C2R] = {"c2r", "c2r_pairs", "c2r_rows"}};

    return names[kind][lines];
}

typedef struct printer {
    FILE *file;
    brim_kind kind;
    int n;
    grouping lines;
    ir_builder body;
    ir_complex out[MAX_BUTTERFLY];
    bool loaded[2 * MAX_BUTTERFLY];
    bool stored[MAX_BUTTERFLY];
    uint64_t loaded_reals; /* a bit for each, in a row */
    uint64_t stored_reals;
} printer;

static bool is_wanted(brim_kind kind, int n, grouping lines)
{
    if (n < 2)
        return false;
    if (lines == IN_ROWS)
        return is_short_row(n);
    if (lines == ALONE && kind != BRIM_C2C && largest_prime_factor(n) > LARGEST_LONE_REAL_PRIME)
        return false;
    return n <= LONGEST_OF_ANY_FACTORS ||
           (kind != BRIM_C2C && n % 4 == 0 && n <= (lines == ALONE ? LONGEST_TINY_CODELET : LONGEST_PAIRED_LINE));
}

static const char *value_type(const printer *p)
{
    if (p->lines == ALONE)
        return p->kind == BRIM_C2C ? "number" : "real";
    if (p->lines == IN_PAIRS)
        return p->kind == BRIM_C2C ? "pair" : "number";
    return "vector";
}

/* Parameter j is input j. A complex transform is the real one on whole complex numbers, whose sums of cosines and of
 * sines give outputs k and n - k together. */
static brim_status build(printer *p)
{
    ir_builder *b = &p->body;
    const ir_value zero = ir_real(b, IR_F64, 0);

    for (int j = 0; j < p->n; j++) {
        const int bin = 2 * j <= p->n ? j : p->n - j;

        if (p->kind != BRIM_C2R)
            p->out[j] = (ir_complex){ir_parameter(b, IR_F64, j), zero};
        else if (bin < j)
            p->out[j] = ir_conjugate(b, p->out[bin]);
        else
            p->out[j] =
                (ir_complex){ir_parameter(b, IR_F64, 2 * j), 2 * j % p->n ? ir_parameter(b, IR_F64, 2 * j + 1) : zero};
    }
    build_dft(b, p->out, p->n, printed_sign(p->kind));
    for (int k = 0; k < p->n; k++) {
        p->out[k].re = p->kind == BRIM_C2R || 2 * k <= p->n ? p->out[k].re : zero;
        p->out[k].im = p->kind != BRIM_C2R && 2 * k < p->n ? p->out[k].im : zero;
    }
    return ir_finish(b, &p->out[0].re, 2 * p->n);
}

/* Each @ is an operand. NULL for an instruction that computes nothing. */
static const char *pattern_of(ir_op op)
{
    static const char *const patterns[IR_OP_COUNT] = {
        [IR_ADD] = "@ + @", [IR_SUB] = "@ - @", [IR_MUL] = "@ * @", [IR_FMA] = "@ * @ + @", [IR_NEG] = "-@"};

    return patterns[op];
}

/* Up to the index. short_rows.h says what its functions take. */
static void print_call(const printer *p, const char *function, uint64_t earlier_reals)
{
    if (p->lines == IN_ROWS)
        fprintf(p->file, "rows_%s(&io, %d, %d, %#" PRIx64 "U, ", function, p->kind, p->n, earlier_reals);
    else
        fprintf(p->file, "%s_%s(&io, ", name_of(p->kind, p->lines), function);
}

static uint64_t reals_of(bool is_complex, int index)
{
    return is_complex ? (uint64_t)3 << 2 * index : (uint64_t)1 << index;
}

static void print_load(printer *p, ir_value value)
{
    const ir_instruction *at = ir_at(&p->body, value);

    if (at->op != IR_PARAMETER || p->loaded[at->integer])
        return;
    p->loaded[at->integer] = true;
    fprintf(p->file, "    const %s t%d = ", value_type(p), value);
    print_call(p, "input", p->loaded_reals);
    fprintf(p->file, "%d);\n", (int)at->integer);
    p->loaded_reals |= reals_of(p->kind == BRIM_C2C, (int)at->integer);
}

static bool has_loaded_all(const printer *p)
{
    for (ir_value value = 0; value < p->body.count; value++)
        if (ir_at(&p->body, value)->op == IR_PARAMETER && !p->loaded[ir_at(&p->body, value)->integer])
            return false;
    return true;
}

/* Of the outputs that the values up to `latest` give. */
static void print_stores(printer *p, ir_value latest)
{
    for (int k = 0; p->kind == BRIM_C2R ? k < p->n : 2 * k <= p->n; k++) {
        const bool is_alone = p->kind == BRIM_C2R || k == 0 || 2 * k == p->n;

        if (p->stored[k] || p->out[k].re > latest || p->out[k].im > latest)
            continue;
        p->stored[k] = true;
        if (p->lines == IN_ROWS && p->stored_reals == 0)
            fprintf(p->file, "    start_outputs(&io, %d, %d);\n", p->kind, p->n);
        fputs("    ", p->file);
        print_call(p, is_alone ? "output" : "pair", p->stored_reals);
        if (is_alone)
            fprintf(p->file, "%d, t%d);\n", k, p->out[k].re);
        else if (p->lines == IN_ROWS)
            fprintf(p->file, "%d, t%d, t%d);\n", k, p->out[k].re, p->out[k].im);
        else
            fprintf(p->file, "%d, %d, t%d, t%d);\n", p->n, k, p->out[k].re, p->out[k].im);
        p->stored_reals |= reals_of(p->kind != BRIM_C2R, k);
        if (p->kind == BRIM_C2C && !is_alone)
            p->stored_reals |= reals_of(true, p->n - k);
    }
}

static void print_instruction(printer *p, ir_value value)
{
    const ir_instruction *at = ir_at(&p->body, value);
    const ir_value *operand = at->arg;

    for (int i = 0; i < IR_MAX_ARGS; i++)
        print_load(p, operand[i]);
    fprintf(p->file, "    const %s t%d = ", value_type(p), value);
    for (const char *c = pattern_of(at->op); *c; c++) {
        if (*c != '@')
            fputc(*c, p->file);
        else if (ir_at(&p->body, *operand++)->op == IR_CONSTANT)
            fprintf(p->file, "(real)%a", ir_at(&p->body, operand[-1])->real);
        else
            fprintf(p->file, "t%d", operand[-1]);
    }
    fputs(";\n", p->file);
}

/* Loads come as late and stores as early as they can, which keeps the fewest values alive. But every input is read
 * before any output is written, so the two may be one array. */
static void print_transform(printer *p)
{
    const char *kind = name_of(p->kind, p->lines);

    if (p->lines != ALONE) {
        fprintf(p->file, "\nINLINE void %s_body_%d(%s_io io)\n{\n", kind, p->n,
                p->lines == IN_PAIRS ? "pairs" : "rows");
    } else {
        fprintf(p->file, "\nstatic brim_status %s_%d(const device_plan *plan, const void *in, void *out)\n{\n", kind,
                p->n);
        fputs("    const tiny_io io = tiny_io_of(plan, in, out);\n", p->file);
    }
    for (ir_value value = 0; value < p->body.count; value++) {
        if (!pattern_of(ir_at(&p->body, value)->op))
            continue;
        print_instruction(p, value);
        if (has_loaded_all(p))
            print_stores(p, value);
    }
    fputs(p->lines == ALONE ? "    return BRIM_OK;\n}\n" : "}\n", p->file);
    if (p->lines != ALONE)
        fprintf(p->file, "\n%s_KERNEL(%s_%d, %s_body_%d, %d, %d)\n", p->lines == IN_PAIRS ? "PAIRS" : "ROWS", kind,
                p->n, kind, p->n, p->kind, p->n);
}

static bool print_transforms(FILE *file, grouping lines)
{
    bool built = true;

    for (brim_kind kind = BRIM_C2C; kind < BRIM_R2R; kind++) {
        for (int n = 0; n <= LONGEST_SHORT_ROW && built; n++) {
            printer p = {.file = file, .kind = kind, .n = n, .lines = lines};

            built = !is_wanted(kind, n, lines) || build(&p) == BRIM_OK;
            if (built && is_wanted(kind, n, lines))
                print_transform(&p);
            ir_release(&p.body);
        }
    }
    return built;
}

typedef struct family {
    const char *header;
    const char *table;
    const char *is_built;
    const char *has_kernel; /* NULL, or a macro of the kind and the length; the compiler drops the others */
} family;

static const family FAMILIES[] = {
    [ALONE] = {"tiny_io", "direct_kernel *const tiny_codelets[BRIM_R2R][LONGEST_TINY_CODELET + 1]", "1", "HAS_CODELET"},
    [IN_PAIRS] = {"tiny_pairs", "direct_kernel *const pair_codelets[BRIM_R2R][LONGEST_PAIRED_LINE + 1]",
                  "VECTOR_BYTES == 32", NULL},
    [IN_ROWS] = {"short_rows", "tile_kernel *const row_codelets[BRIM_R2R][LONGEST_SHORT_ROW + 1]", "1",
                 "HAS_ROWS_KERNEL"}};

/* The kernels, and a table of them by kind and length. */
static bool print_family(FILE *file, grouping lines)
{
    const family *f = &FAMILIES[lines];

    fprintf(file, "\n#if %s\n#include \"cpu/kernels/%s.h\"\n", f->is_built, f->header);
    if (!print_transforms(file, lines))
        return false;
    fprintf(file, "\nstatic %s = {\n", f->table);
    for (brim_kind kind = BRIM_C2C; kind < BRIM_R2R; kind++) {
        for (int n = 0; n <= LONGEST_SHORT_ROW; n++) {
            if (!is_wanted(kind, n, lines))
                continue;
            fprintf(file, "    [%d][%d] = ", kind, n);
            if (f->has_kernel)
                fprintf(file, "!%s(%d, %d) ? NULL : ", f->has_kernel, kind, n);
            fprintf(file, "%s_%d,\n", name_of(kind, lines), n);
        }
    }
    fprintf(file, "};\n#else\nstatic %s;\n#endif\n", f->table);
    return true;
}

static bool print_codelets(FILE *file)
{
    fputs("/* Printed by print_tiny. */\n", file);
    return print_family(file, ALONE) && print_family(file, IN_PAIRS) && print_family(file, IN_ROWS);
}

int main(int argc, char **argv)
{
    FILE *file = argc == 2 ? fopen(argv[1], "w") : NULL;
    const bool printed = file && print_codelets(file);

    if (file && fclose(file) == 0 && printed)
        return EXIT_SUCCESS;
    fputs("print_tiny: could not print; usage: print_tiny OUTPUT\n", stderr);
    return EXIT_FAILURE;
}
