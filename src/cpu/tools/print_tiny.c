/* Prints whole tiny transforms as straight-line C, on scalars of either precision.
 * Usage: print_tiny OUTPUT */
#include "core/factor.h"
#include "cpu/kernels/tiny.h"
#include "ir/butterfly.h"

#include <stdio.h>
#include <stdlib.h>

/* Beyond these, vectors are faster: in a pass, or in a direct sum. */
enum { LONGEST_OF_ANY_FACTORS = 15, LARGEST_PRIME = 11 };

static const char *name_of(brim_kind kind, bool on_rows)
{
    static const char *const names[][2] = {
        [BRIM_C2C] = {"c2c", "c2c_rows"}, [BRIM_R2C] = {"r2c", "r2c_rows"}, [BRIM_C2R] = {"c2r", "c2r_rows"}};

    return names[kind][on_rows];
}

typedef struct printer {
    FILE *file;
    brim_kind kind;
    int n;
    bool on_rows; /* each value is a vector, with one from each of several rows */
    ir_builder body;
    ir_complex out[MAX_BUTTERFLY];
} printer;

static bool is_wanted(brim_kind kind, int n, bool on_rows)
{
    if (on_rows)
        return n >= 2 && is_short_row(n);
    return n >= 2 && largest_prime_factor(n) <= LARGEST_PRIME &&
           (n <= LONGEST_OF_ANY_FACTORS || (kind != BRIM_C2C && n % 4 == 0));
}

/* Parameter j is input j. A complex transform is the real one on whole complex numbers, whose sums of cosines and of
 * sines give outputs k and n - k together. Every kind has the sign +1 here, and takes its own from the plan's scale. */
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
    build_dft(b, p->out, p->n, 1);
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

static void print_instruction(const printer *p, ir_value value)
{
    const ir_instruction *at = ir_at(&p->body, value);
    const ir_value *operand = at->arg;

    if (at->op != IR_PARAMETER && !pattern_of(at->op))
        return;
    fprintf(p->file, "    const %s t%d = ", p->on_rows ? "vector" : p->kind == BRIM_C2C ? "number" : "real", value);
    if (at->op == IR_PARAMETER)
        fprintf(p->file, "%s_input(&io, %d)", name_of(p->kind, p->on_rows), (int)at->integer);
    for (const char *c = at->op == IR_PARAMETER ? "" : pattern_of(at->op); *c; c++) {
        if (*c != '@')
            fputc(*c, p->file);
        else if (ir_at(&p->body, *operand++)->op == IR_CONSTANT)
            fprintf(p->file, "(real)%a", ir_at(&p->body, operand[-1])->real);
        else
            fprintf(p->file, "t%d", operand[-1]);
    }
    fputs(";\n", p->file);
}

/* Every input is read before any output is written, so the two may be one array. */
static void print_transform(const printer *p)
{
    const char *kind = name_of(p->kind, p->on_rows);

    if (p->on_rows) {
        fprintf(p->file, "\nINLINE void %s_body_%d(rows_io io)\n{\n", kind, p->n);
    } else {
        fprintf(p->file, "\nstatic void %s_%d(const device_plan *plan, const void *in, void *out)\n{\n", kind, p->n);
        fputs("    const tiny_io io = tiny_io_of(plan, in, out);\n", p->file);
    }
    for (ir_value value = 0; value < p->body.count; value++)
        print_instruction(p, value);
    for (int k = 0; p->kind == BRIM_C2R ? k < p->n : 2 * k <= p->n; k++) {
        if (p->kind == BRIM_C2R || k == 0 || 2 * k == p->n)
            fprintf(p->file, "    %s_output(&io, %d, t%d);\n", kind, k, p->out[k].re);
        else
            fprintf(p->file, "    %s_pair(&io, %d, %d, t%d, t%d);\n", kind, p->n, k, p->out[k].re, p->out[k].im);
    }
    fputs("}\n", p->file);
    if (p->on_rows)
        fprintf(p->file, "\nROWS_KERNEL(%s_%d, %s_body_%d, %d, %d)\n", kind, p->n, kind, p->n, p->kind, p->n);
}

static bool print_transforms(FILE *file, bool on_rows)
{
    bool built = true;

    for (brim_kind kind = BRIM_C2C; kind < BRIM_R2R; kind++) {
        for (int n = 0; n <= (on_rows ? LONGEST_SHORT_ROW : LONGEST_TINY_CODELET) && built; n++) {
            printer p = {.file = file, .kind = kind, .n = n, .on_rows = on_rows};

            built = !is_wanted(kind, n, on_rows) || build(&p) == BRIM_OK;
            if (built && is_wanted(kind, n, on_rows))
                print_transform(&p);
            ir_release(&p.body);
        }
    }
    return built;
}

static bool print_codelets(FILE *file)
{
    fputs("/* Printed by print_tiny. */\n#include \"cpu/kernels/short_rows.h\"\n#include \"cpu/kernels/tiny_io.h\"\n",
          file);
    if (!print_transforms(file, false) || !print_transforms(file, true))
        return false;
    fputs("\nstatic direct_kernel *const tiny_codelets[BRIM_R2R][LONGEST_TINY_CODELET + 1] = {\n", file);
    for (brim_kind kind = BRIM_C2C; kind < BRIM_R2R; kind++)
        for (int n = 0; n <= LONGEST_TINY_CODELET; n++)
            if (is_wanted(kind, n, false))
                fprintf(file, "    [%d][%d] = %s_%d,\n", kind, n, name_of(kind, false), n);
    fputs("};\n\nstatic tile_kernel *const row_codelets[BRIM_R2R][LONGEST_SHORT_ROW + 1] = {\n", file);
    for (brim_kind kind = BRIM_C2C; kind < BRIM_R2R; kind++)
        for (int n = 0; n <= LONGEST_SHORT_ROW; n++)
            if (is_wanted(kind, n, true))
                fprintf(file, "    [%d][%d] = HAS_ROWS_KERNEL(%d, %d) ? %s_%d : NULL,\n", kind, n, kind, n,
                        name_of(kind, true), n);
    fputs("};\n", file);
    return true;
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
