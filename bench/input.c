#include "input.h"

#include "support.h"

static inline bool is_edge_bin(const bench_case *c, int64_t index)
{
    if (c->is_scaling || c->fft.kind != BRIM_C2R)
        return false;
    const int64_t bin = index / 2 % row_pitch(&c->fft, false);
    return bin == 0 || 2 * bin == c->fft.n[c->fft.rank - 1];
}

double input_number(const bench_case *c, int64_t index)
{
    const double number = is_edge_bin(c, index) ? 0 : (double)(int64_t)mix_bits((uint64_t)index) * 0x1p-63;
    return round_number(c->numbers, number);
}

typedef struct filling {
    const bench_case *c;
    void *host;
} filling;

static void fill_range(const void *context, int64_t first, int64_t end)
{
    const filling *f = context;
    for (int64_t i = first; i < end; i++)
        set_number(f->host, f->c->numbers, i, input_number(f->c, i));
}

void input_fill(const bench_case *c, void *host)
{
    in_parallel((int64_t)(c->in_bytes / number_size(c->numbers)), fill_range, &(filling){c, host});
}
