/* A test case, and the one line that names it: a problem string (see problem_string.h) with any of these words.
 *
 *     splitin splitout   separate real and imaginary arrays
 *     layout=SEED        random strides and extra batch dimensions; the problem's batch is the first dimension
 *     steps=SEED         random fused steps
 *     spectrum=SEED      a random spectrum
 *     window=SEED        a random window along the last axis
 *     in=i16 power       16-bit integers in, and the power out
 *     cin cout           a centred input, or output
 *     modesin=SEED       random low modes of the input; likewise modesout
 *     before=SEED        random factors of the input, with random shapes and strides; likewise after
 *     in=f16 out=bf16    either type for either array alone
 *     direct             the oracle sums a real-to-real transform directly, in O(n^2)
 *     scale=X            the plan's scale
 *     cap=BYTES          the plan's max_workspace
 *     sliced             a max_workspace of half what the plan would take, where the batch can be cut that far
 *     leanest            the least max_workspace that planning accepts
 *     part=N             run only N items
 *     threads=N          the CPU's thread count
 *     core=N             plan with the Nth profile of cpu/plan/costs.c, from 1, in place of this processor's
 *     misaligned         pointers with no more than their scalar's alignment
 *     skew=BYTES         or else arrays that start this far past a cache line
 *     tight              no guard bytes, so that a sanitizer or the simulator sees a stray read
 *     workspace          the caller's workspace, full of NaNs, and a stream of the caller's
 *     twice              a second run must give the same bits
 */
#ifndef BRIM_TESTS_SCENARIO_H
#define BRIM_TESTS_SCENARIO_H

#include "support.h"

enum { SCENARIO_TEXT_BYTES = 256, R2R_KINDS = 11 };

extern const char *const R2R_NAMES[R2R_KINDS];

/* Where one array's elements lie: the batch dimensions, then the axes. */
typedef struct shape {
    int rank;
    int64_t count[2 * BRIM_MAX_RANK];
    int64_t stride[2 * BRIM_MAX_RANK]; /* elements */
} shape;

/* A factor of an array, whose counts its shape has. It must not be moved. */
typedef struct scenario_factor {
    brim_factor descriptor;
    shape shape;
} scenario_factor;

typedef struct scenario_factors {
    int count;
    scenario_factor factor[BRIM_MAX_FACTORS];
} scenario_factors;

typedef struct scenario {
    brim_fft fft; /* points at the two below where they apply, so a scenario must not be moved */
    brim_layout layout;
    brim_steps steps;
    shape in;
    shape out;
    scenario_factors before;
    scenario_factors after;
    int64_t part;
    int threads;
    int core;
    size_t skew;
    bool sliced;
    bool leanest;
    bool misaligned;
    bool tight;
    bool workspace;
    bool twice;
    bool direct;
} scenario;

/* Release it afterwards, whatever the answer. */
bool scenario_parse(scenario *s, const char *line, verdict *v);
void scenario_release(scenario *s);

/* Writes a line with a transform of at most about `points` points, batch included. */
void scenario_random(char line[SCENARIO_TEXT_BYTES], uint64_t seed, int64_t points, bool with_steps);

/* Each changes such a line: to real-to-real kinds, to half precision on one side or both, and to some of centring,
 * modes and factors. */
void scenario_make_r2r(char line[SCENARIO_TEXT_BYTES], uint64_t seed);
void scenario_make_narrow(char line[SCENARIO_TEXT_BYTES], uint64_t seed);
void scenario_make_spectral(char line[SCENARIO_TEXT_BYTES], uint64_t seed);

/* Makes a scenario's descriptor use the strides in its two shapes. */
void scenario_use_shapes(scenario *s);

/* Nests the dimensions in some order, with some gaps and some reversed. */
void shape_draw_strides(generator *g, shape *a);

/* For scenario_parse(): the random parts. */
void scenario_draw_layout(scenario *s, uint64_t seed);
void scenario_draw_steps(scenario *s, uint64_t seed, bool packed);
void scenario_draw_spectrum(scenario *s, uint64_t seed);
void scenario_draw_window(scenario *s, uint64_t seed);
void scenario_draw_modes(const brim_fft *fft, uint64_t seed, int64_t *modes);
void scenario_draw_factors(scenario *s, uint64_t seed, bool after);

/* One part of the number at `offset` in a factor, from 0.5 to 1.5 in size, and exact in either precision. */
double factor_number(int64_t offset, int part);

int64_t shape_elements(const shape *a);

/* In elements, of number `index` in row-major order. */
int64_t shape_offset(const shape *a, int64_t index);

static inline bool has_real_input(const brim_fft *fft)
{
    return fft->kind == BRIM_R2C || fft->kind == BRIM_R2R;
}

static inline bool has_real_result(const brim_fft *fft)
{
    return fft->kind == BRIM_C2R || fft->kind == BRIM_R2R;
}

static inline bool has_modes(const scenario *s)
{
    bool any = false;

    for (int i = 0; i < s->fft.rank; i++)
        any |= s->steps.input_modes[i] || s->steps.output_modes[i];
    return any;
}

/* Elements along an axis on the frequency side. */
static inline int64_t bins_along(const brim_fft *fft, int axis)
{
    return (fft->kind == BRIM_R2C || fft->kind == BRIM_C2R) && axis == fft->rank - 1 ? fft->n[axis] / 2 + 1
                                                                                     : fft->n[axis];
}

static inline int64_t inputs_along(const brim_fft *fft, int axis)
{
    return fft->kind == BRIM_C2R ? bins_along(fft, axis) : fft->n[axis];
}

static inline int64_t outputs_along(const brim_fft *fft, int axis)
{
    return fft->kind == BRIM_R2C ? bins_along(fft, axis) : fft->n[axis];
}

/* Elements along an axis of an array that has `modes` modes there, or else `all` elements. */
static inline int64_t modes_along(const brim_fft *fft, int axis, int64_t modes, int64_t all)
{
    const bool halved = (fft->kind == BRIM_R2C || fft->kind == BRIM_C2R) && axis == fft->rank - 1;

    return modes == 0 ? all : halved ? modes / 2 + 1 : modes;
}

#endif
