#include "gpu/codegen/half_length.h"

#include "ir/functions.h"

/* With s = a + conj(b) and t = i w^k (a - conj(b)), pre-processing makes s + t and conj(s - t) of bins a and
 * b. Post-processing is the same with -t, halved. */
void convert_pair(ir_builder *b, brim_kind kind, ir_complex root, ir_complex *v)
{
    const bool preprocessing = kind == BRIM_C2R;
    const ir_complex partner = ir_conjugate(b, v[1]);
    const ir_value factor = ir_real(b, ir_at(b, root.re)->type, preprocessing ? 1 : 0.5);
    const ir_complex sum = ir_cscale(b, ir_cadd(b, v[0], partner), factor);
    const ir_complex rotated =
        ir_rotate(b, ir_cmul(b, ir_csub(b, v[0], partner), ir_cscale(b, root, factor)), preprocessing ? 1 : -1, 4);

    v[0] = ir_cadd(b, sum, rotated);
    v[1] = ir_conjugate(b, ir_csub(b, sum, rotated));
}

static void convert_all(ir_builder *b, brim_kind kind, ir_complex *v, int n)
{
    for (int k = 0; k <= n / 4; k++) {
        ir_complex pair[2] = {v[k], v[n / 2 - k]};

        convert_pair(b, kind, ir_root(b, ir_at(b, v[0].re)->type, ir_int(b, IR_I32, k), n, -1), pair);
        v[n / 2 - k] = pair[1];
        v[k] = pair[0];
    }
}

void build_half_length_dft(ir_builder *b, brim_kind kind, ir_complex *v, int n)
{
    const ir_value zero = ir_real(b, ir_at(b, v[0].re)->type, 0);

    if (kind == BRIM_R2C) {
        for (int j = 0; j < n; j += 2)
            v[j / 2] = (ir_complex){v[j].re, v[j + 1].re};
        build_dft(b, v, n / 2, -1);
        v[n / 2] = v[0];
        convert_all(b, kind, v, n);
        return;
    }
    v[0].im = v[n / 2].im = zero;
    convert_all(b, kind, v, n);
    build_dft(b, v, n / 2, -1);
    for (int j = n - 1; j >= 0; j--)
        v[j] = (ir_complex){j % 2 ? v[j / 2].im : v[j / 2].re, zero};
}
