/* The cuFFT layer on the simulated GPU, against direct sums at the addresses that cuFFT's manual gives. */
#ifdef HAS_NVIDIA_HEADERS
#include <cufftXt.h>
#else
#include "../interface.h"
#endif

#include "current_context.h"
#include "simulator/simulator.h"
#include "support.h"

#include <complex.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define assert_success(call) assert_int_equal(call, CUFFT_SUCCESS)

enum { BYTES = 1 << 18, LONG = 3 << 13 /* takes several passes on the tiny GPU */ };

static brim_device *gpu;
static void *in_memory, *out_memory;

typedef struct format {
    cudaDataType real, complex_type;
    brim_precision precision;
    brim_input narrow;
    double bound;
} format;

static const format formats[] = {{CUDA_R_32F, CUDA_C_32F, BRIM_FLOAT, 0, 4e-7},
                                 {CUDA_R_64F, CUDA_C_64F, BRIM_DOUBLE, 0, 2e-15},
                                 {CUDA_R_16F, CUDA_C_16F, BRIM_FLOAT, BRIM_INPUT_HALF, 5e-4},
                                 {CUDA_R_16BF, CUDA_C_16BF, BRIM_FLOAT, BRIM_INPUT_BFLOAT16, 4e-3}};

/* Lengths have three entries, with 1 for the leading axes that the rank leaves out. */
typedef struct side {
    bool is_real;
    long long length[3], embed[3], stride, distance;
} side;

typedef struct problem {
    const format *format;
    int rank;
    long long n[3], batch;
    side in, out;
} problem;

static double number_at(const format *f, const void *array, int64_t index)
{
    return f->narrow ? narrow_value(f->narrow, ((const uint16_t *)array)[index]) : real_at(f->precision, array, index);
}

static long double complex element_at(const format *f, const side *s, const void *array, int64_t item,
                                      const int64_t *index)
{
    const int64_t at = item * s->distance + ((index[0] * s->embed[1] + index[1]) * s->embed[2] + index[2]) * s->stride;

    return s->is_real ? number_at(f, array, at) : number_at(f, array, 2 * at) + I * number_at(f, array, 2 * at + 1);
}

static int64_t elements_of(const side *s)
{
    return s->length[0] * s->length[1] * s->length[2];
}

static void unravel(const side *s, int64_t element, int64_t *index)
{
    for (int axis = 2; axis >= 0; element /= s->length[axis--])
        index[axis] = element % s->length[axis];
}

static long double complex direct_sum(const problem *p, const void *in, int64_t item, const int64_t *k, int sign)
{
    long double complex sum = 0;
    int64_t j[3];

    for (int64_t element = 0; element < elements_of(&p->in); element++) {
        long double turns = 0;

        unravel(&p->in, element, j);
        for (int axis = 0; axis < 3; axis++)
            turns += (long double)(j[axis] * k[axis] % p->n[axis]) / p->n[axis];

        const bool has_mirror = p->out.is_real && j[2] > 0 && 2 * j[2] < p->n[2];

        sum += (1 + has_mirror) * element_at(p->format, &p->in, in, item, j) * cexpl(sign * 2 * M_PIl * I * turns);
    }
    return p->out.is_real ? creall(sum) : sum;
}

static void *upload_noise(const format *f)
{
    void *noise = must_allocate(BYTES, 1);

    for (int64_t i = 0; i < BYTES / (f->narrow ? 2 : (int64_t)real_bytes(f->precision)); i++) {
        if (f->narrow)
            ((uint16_t *)noise)[i] = narrow_bits(f->narrow, random_real_at(i));
        else
            set_real(f->precision, noise, i, random_real_at(i));
    }
    assert_int_equal(brim_copy(gpu, in_memory, noise, BYTES), BRIM_OK);
    return noise;
}

/* Compares some outputs, spread over the whole batch, and frees `in`. */
static void assert_transformed(const problem *p, void *in, const void *result, int sign)
{
    const int64_t elements = elements_of(&p->out), all = elements * p->batch;
    void *out = must_allocate(BYTES, 1);
    long double error = 0, norm = 0;
    int64_t k[3];

    assert_int_equal(brim_copy(gpu, out, result, BYTES), BRIM_OK);
    for (int64_t i = all - 1; i >= 0; i -= 1 + all / 17) {
        unravel(&p->out, i % elements, k);

        const long double complex expected = direct_sum(p, in, i / elements, k, sign);

        error += powl(cabsl(element_at(p->format, &p->out, out, i / elements, k) - expected), 2);
        norm += powl(cabsl(expected), 2);
    }
    assert_true(sqrtl(error / norm) <= p->format->bound);
    free(out);
    free(in);
}

static void pack(side *s, const problem *p, bool is_halved, bool in_place)
{
    for (int axis = 0; axis < 3; axis++)
        s->embed[axis] = s->length[axis] = axis == 2 && is_halved ? p->n[axis] / 2 + 1 : p->n[axis];
    if (s->is_real && in_place)
        s->embed[2] = 2 * (p->n[2] / 2 + 1);
    s->stride = 1;
    s->distance = s->embed[0] * s->embed[1] * s->embed[2];
}

static problem packed(problem p, bool in_place)
{
    pack(&p.in, &p, p.out.is_real, in_place);
    pack(&p.out, &p, p.in.is_real, in_place);
    return p;
}

static problem complex_line(int length)
{
    return packed((problem){formats, .rank = 1, .n = {1, 1, length}, .batch = 1}, false);
}

static void assert_runs(cufftHandle handle, const problem *p, bool in_place, int sign)
{
    void *in = upload_noise(p->format), *out = in_place ? in_memory : out_memory;

    if (p->in.is_real || p->out.is_real) {
        sign = p->in.is_real ? CUFFT_FORWARD : CUFFT_INVERSE;
        assert_int_equal(cufftXtExec(handle, in_memory, out, -sign), CUFFT_INVALID_VALUE);
    }
    assert_success(cufftXtExec(handle, in_memory, out, sign));
    assert_transformed(p, in, out, sign);
}

static problem random_problem(generator *g)
{
    const int64_t kind = random_between(g, BRIM_C2C, BRIM_C2R);
    problem p = {&formats[random_between(g, 0, COUNT_OF(formats) - 1)],
                 .rank = (int)random_between(g, 1, 3),
                 .n = {1, 1, 1},
                 .batch = random_between(g, 1, 3),
                 .in.is_real = kind == BRIM_R2C,
                 .out.is_real = kind == BRIM_C2R};

    for (int axis = 3 - p.rank; axis < 3; axis++)
        p.n[axis] = random_between(g, 1, 24 / p.rank);
    return p;
}

static cufftHandle plan_xt(problem p, bool is_advanced)
{
    const format *f = p.format;
    const int first = 3 - p.rank;
    cufftHandle handle;
    size_t bytes;

    assert_success(cufftCreate(&handle));
    assert_success(cufftXtMakePlanMany(handle, p.rank, p.n + first, is_advanced ? p.in.embed + first : NULL,
                                       p.in.stride, p.in.distance, p.in.is_real ? f->real : f->complex_type,
                                       is_advanced ? p.out.embed + first : NULL, p.out.stride, p.out.distance,
                                       p.out.is_real ? f->real : f->complex_type, p.batch, &bytes, f->complex_type));
    return handle;
}

static void one_basic_plan_serves_both_directions_and_placements(void **state)
{
    generator g = generator_from(1);

    (void)state;
    for (int round = 0; round < 16; round++) {
        const problem p = random_problem(&g), apart = packed(p, false), in_place = packed(p, true);
        const cufftHandle handle = plan_xt(p, false); /* with strides of 0, which it must ignore */

        for (int sign = -1; sign <= 1; sign += 2) {
            assert_runs(handle, &apart, false, sign);
            assert_runs(handle, &in_place, true, sign);
        }
        assert_success(cufftDestroy(handle));
    }
}

static void spread(side *s, const problem *p, generator *g)
{
    const bool is_interleaved = one_in(g, 3);

    for (int axis = 3 - p->rank; axis < 3; axis++)
        s->embed[axis] += random_between(g, 0, 2);
    s->stride = is_interleaved ? p->batch : random_between(g, 1, 3);
    s->distance = is_interleaved ? 1 : s->embed[0] * s->embed[1] * s->embed[2] * s->stride + random_between(g, 0, 3);
}

static void advanced_layouts_are_literal(void **state)
{
    generator g = generator_from(2);

    (void)state;
    for (int round = 0; round < 32; round++) {
        problem p = packed(random_problem(&g), false);

        spread(&p.in, &p, &g);
        spread(&p.out, &p, &g);

        const cufftHandle handle = plan_xt(p, true);

        assert_runs(handle, &p, one_in(&g, 3), one_in(&g, 2) ? CUFFT_FORWARD : CUFFT_INVERSE);
        assert_success(cufftDestroy(handle));
    }
}

static cufftResult execute_typed(cufftType type, cufftHandle handle)
{
    switch (type) {
    case CUFFT_C2C:
        return cufftExecC2C(handle, in_memory, out_memory, CUFFT_FORWARD);
    case CUFFT_R2C:
        return cufftExecR2C(handle, in_memory, out_memory);
    case CUFFT_C2R:
        return cufftExecC2R(handle, in_memory, out_memory);
    case CUFFT_Z2Z:
        return cufftExecZ2Z(handle, in_memory, out_memory, CUFFT_FORWARD);
    case CUFFT_D2Z:
        return cufftExecD2Z(handle, in_memory, out_memory);
    default:
        return cufftExecZ2D(handle, in_memory, out_memory);
    }
}

static void each_plain_planner_and_type_runs(void **state)
{
    static const cufftType types[] = {CUFFT_C2C, CUFFT_R2C, CUFFT_C2R, CUFFT_Z2Z, CUFFT_D2Z, CUFFT_Z2D};
    cufftHandle handles[4];

    (void)state;
    for (int i = 0; i < COUNT_OF(types); i++) {
        const problem shapes[] = {{.n = {1, 1, 6}, .batch = 2},
                                  {.n = {1, 5, 6}, .batch = 1},
                                  {.n = {4, 5, 6}, .batch = 1},
                                  {.n = {1, 5, 6}, .batch = 3}};

        assert_success(cufftPlan1d(&handles[0], 6, types[i], 2));
        assert_success(cufftPlan2d(&handles[1], 5, 6, types[i]));
        assert_success(cufftPlan3d(&handles[2], 4, 5, 6, types[i]));
        assert_success(cufftPlanMany(&handles[3], 2, (int[]){5, 6}, NULL, 9, 9, NULL, 9, 9, types[i], 3));
        for (int j = 0; j < COUNT_OF(handles); j++) {
            problem p = shapes[j];

            p.format = &formats[i / 3];
            p.in.is_real = i % 3 == BRIM_R2C;
            p.out.is_real = i % 3 == BRIM_C2R;
            p = packed(p, false);

            void *in = upload_noise(p.format);

            assert_success(execute_typed(types[i], handles[j]));
            assert_transformed(&p, in, out_memory, p.out.is_real ? 1 : -1);
            assert_success(cufftDestroy(handles[j]));
        }
    }
}

static cufftHandle plan_without_work_area(int length, size_t *bytes)
{
    cufftHandle handle;

    assert_success(cufftCreate(&handle));
    assert_success(cufftSetAutoAllocation(handle, 0));
    assert_success(cufftMakePlan1d(handle, length, CUFFT_C2C, 1, bytes));
    return handle;
}

static void the_callers_work_area_serves_every_variant(void **state)
{
    const problem p = complex_line(LONG);
    size_t bytes, others[3];
    const cufftHandle handle = plan_without_work_area(LONG, &bytes);
    void *work_area;

    (void)state;
    assert_true(bytes > 0);
    assert_success(cufftEstimate1d(LONG, CUFFT_C2C, 1, &others[0]));
    assert_success(cufftGetSize(handle, &others[1]));
    assert_success(
        cufftGetSizeMany64(handle, 1, (long long[]){LONG}, NULL, 0, 0, NULL, 0, 0, CUFFT_C2C, 1, &others[2]));
    for (int i = 0; i < COUNT_OF(others); i++)
        assert_int_equal(others[i], bytes);
    assert_int_equal(execute_typed(CUFFT_C2C, handle), CUFFT_NO_WORKSPACE);
    assert_int_equal(brim_alloc(gpu, &work_area, bytes), BRIM_OK);
    assert_success(cufftSetWorkArea(handle, work_area));
    for (int variant = 0; variant < 4; variant++)
        assert_runs(handle, &p, variant & 1, variant & 2 ? CUFFT_INVERSE : CUFFT_FORWARD);
    assert_success(cufftDestroy(handle));
    brim_free(gpu, work_area);
}

static void the_minimal_policy_frees_the_work_area(void **state)
{
    const problem p = complex_line(LONG);
    const size_t before = simulator_live_bytes();
    cufftHandle handle;
    size_t bytes;

    (void)state;
    assert_success(cufftPlan1d(&handle, LONG, CUFFT_C2C, 1));
    assert_true(simulator_live_bytes() > before);
    assert_success(cufftXtSetWorkAreaPolicy(handle, CUFFT_WORKAREA_MINIMAL, NULL));
    assert_true(simulator_live_bytes() <= before);
    assert_success(cufftGetSize(handle, &bytes));
    assert_int_equal(bytes, 0);
    assert_runs(handle, &p, true, CUFFT_FORWARD);
    assert_success(cufftDestroy(handle));
}

static void a_call_compiles_only_its_own_variant(void **state)
{
    const problem p = complex_line(98);
    size_t bytes;
    cufftHandle handle;

    (void)state;
    assert_success(cufftEstimate1d(2, CUFFT_C2C, 1, &bytes)); /* opens the GPU */

    const long before = simulator_compilations();

    assert_success(cufftPlan1d(&handle, 98, CUFFT_C2C, 1));
    assert_int_equal(simulator_compilations(), before);
    for (int call = 0; call < 2; call++) {
        assert_runs(handle, &p, false, CUFFT_INVERSE);
        assert_int_equal(simulator_compilations(), before + 1);
    }
    assert_success(cufftDestroy(handle));
}

static void a_program_that_plans_for_every_transform_reuses_plans_in_bounded_memory(void **state)
{
    long objects[3]; /* the first still counts kernels that other tests left, until a compilation evicts them */
    cufftHandle handle;

    (void)state;
    for (int round = 0; round < 3; round++) {
        for (int batch = 1; batch <= 20; batch++) {
            assert_success(cufftPlan1d(&handle, 512, CUFFT_C2C, 20 * round + batch));
            assert_success(execute_typed(CUFFT_C2C, handle));
            assert_success(cufftDestroy(handle));
        }
        assert_int_equal(brim_device_synchronize(gpu), BRIM_OK);
        objects[round] = simulator_live_objects();
    }
    assert_int_equal(objects[2], objects[1]);

    const problem p = complex_line(512);

    for (int round = 0; round < 2; round++) {
        assert_success(cufftPlan1d(&handle, 512, CUFFT_C2C, 1));
        assert_runs(handle, &p, false, CUFFT_FORWARD);
        assert_success(cufftDestroy(handle));
    }
}

static void a_first_call_can_be_captured(void **state)
{
    const problem p = complex_line(LONG / 2);
    brim_stream stream;
    cufftHandle handle;

    (void)state;
    assert_int_equal(brim_stream_create(gpu, &stream), BRIM_OK);
    assert_success(cufftPlan1d(&handle, LONG / 2, CUFFT_C2C, 1));
    assert_success(cufftSetStream(handle, stream));
    simulator_begin_capture();
    simulator_graph_begin(stream);
    assert_success(cufftExecC2C(handle, in_memory, in_memory, CUFFT_INVERSE));

    simulator_graph *graph = simulator_graph_end(stream);

    assert_true(simulator_end_capture());

    void *in = upload_noise(p.format);

    simulator_graph_launch(graph, stream);
    assert_int_equal(brim_stream_synchronize(gpu, stream), BRIM_OK);
    assert_transformed(&p, in, in_memory, CUFFT_INVERSE);
    simulator_graph_destroy(graph);
    assert_success(cufftDestroy(handle));
    brim_stream_destroy(gpu, stream);
}

/* Only opening a GPU compiles while planning. */
static bool planning_opens_a_gpu(void)
{
    const long before = simulator_compilations();
    cufftHandle handle;

    assert_success(cufftPlan1d(&handle, 8, CUFFT_C2C, 1));
    assert_success(cufftDestroy(handle));
    return simulator_compilations() > before;
}

static void plans_are_for_the_current_gpu(void **state)
{
    cufftHandle handle;

    (void)state;
    planning_opens_a_gpu();
    current.ordinal = NO_CONTEXT;
    assert_false(planning_opens_a_gpu());
    current.ordinal = 1;
    assert_true(planning_opens_a_gpu());
    assert_false(planning_opens_a_gpu());
    current.is_foreign = true;
    assert_int_equal(cufftPlan1d(&handle, 8, CUFFT_C2C, 1), CUFFT_NOT_SUPPORTED);
    current = (current_context){.resets = current.resets};
}

static void a_reset_ends_old_plans_and_allows_new_ones(void **state)
{
    cufftHandle handle;

    (void)state;
    assert_success(cufftPlan1d(&handle, 8, CUFFT_C2C, 1));
    current.resets++;
    assert_int_equal(execute_typed(CUFFT_C2C, handle), CUFFT_INVALID_PLAN);
    assert_success(cufftDestroy(handle));
    assert_true(planning_opens_a_gpu());
}

static void mistakes_get_their_statuses(void **state)
{
    int n[] = {4, 4, 4, 4};
    long long wide[] = {4}, value;
    cufftHandle handle;
    size_t bytes;

    (void)state;
    assert_int_equal(cufftPlan1d(NULL, 8, CUFFT_C2C, 1), CUFFT_INVALID_VALUE);
    assert_int_equal(cufftPlan1d(&handle, 0, CUFFT_C2C, 1), CUFFT_INVALID_SIZE);
    assert_int_equal(cufftPlan1d(&handle, 8, CUFFT_C2C, 0), CUFFT_INVALID_SIZE);
    assert_int_equal(cufftPlan1d(&handle, 8, 0, 1), CUFFT_INVALID_TYPE);
    assert_int_equal(cufftPlanMany(&handle, 4, n, NULL, 1, 0, NULL, 1, 0, CUFFT_C2C, 1), CUFFT_INVALID_VALUE);
    assert_int_equal(cufftPlanMany(&handle, 1, n, n, 1, 4, NULL, 1, 4, CUFFT_C2C, 2), CUFFT_INVALID_VALUE);
    assert_int_equal(cufftPlanMany(&handle, 1, n, n, 1, 4, n, 1, 1, CUFFT_C2C, 2), CUFFT_INVALID_VALUE);
    assert_int_equal(cufftDestroy(handle), CUFFT_INVALID_PLAN);
    assert_success(cufftDestroy(CUFFT_PLAN_NULL));

    assert_success(cufftCreate(&handle));
    assert_int_equal(execute_typed(CUFFT_C2C, handle), CUFFT_INVALID_PLAN);
    assert_success(cufftSetPlanPropertyInt64(handle, NVFFT_PLAN_PROPERTY_INT64_PATIENT_JIT, 1));
    assert_success(cufftGetPlanPropertyInt64(handle, NVFFT_PLAN_PROPERTY_INT64_PATIENT_JIT, &value));
    assert_int_equal(value, 1);
    assert_int_equal(cufftXtSetGPUs(handle, 2, (int[]){0, 1}), CUFFT_NOT_SUPPORTED);
    assert_int_equal(
        cufftXtMakePlanMany(handle, 1, wide, NULL, 1, 4, CUDA_C_32F, NULL, 1, 4, CUDA_C_64F, 1, &bytes, CUDA_C_32F),
        CUFFT_INVALID_TYPE);
    assert_int_equal(cufftMakePlan1d(handle, 1 << 30, CUFFT_Z2Z, 1, &bytes), CUFFT_ALLOC_FAILED);
    assert_success(cufftMakePlan1d(handle, 8, CUFFT_C2C, 1, &bytes));
    assert_int_equal(cufftMakePlan1d(handle, 8, CUFFT_C2C, 1, &bytes), CUFFT_INVALID_PLAN);
    assert_int_equal(cufftXtSetCallback(handle, &in_memory, 0, NULL), CUFFT_NOT_IMPLEMENTED);
    assert_int_equal(cufftExecC2C(handle, in_memory, out_memory, 0), CUFFT_INVALID_VALUE);
    assert_int_equal(cufftExecC2C(handle, NULL, out_memory, CUFFT_FORWARD), CUFFT_INVALID_VALUE);
    assert_success(cufftDestroy(handle));
    assert_int_equal(execute_typed(CUFFT_C2C, handle), CUFFT_INVALID_PLAN);
}

static int open_gpu(void **state)
{
    simulator_model model = SIMULATOR_TINY;

    (void)state;
    model.gpus = 2;
    simulator_install(&model);
    return brim_device_open(&gpu, "cuda") || brim_alloc(gpu, &in_memory, BYTES) ||
           brim_alloc(gpu, &out_memory, BYTES) || brim_fill_async(gpu, out_memory, 0, BYTES, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_reset_ends_old_plans_and_allows_new_ones), /* first, so that it strands no plan */
        cmocka_unit_test(one_basic_plan_serves_both_directions_and_placements),
        cmocka_unit_test(advanced_layouts_are_literal),
        cmocka_unit_test(each_plain_planner_and_type_runs),
        cmocka_unit_test(the_callers_work_area_serves_every_variant),
        cmocka_unit_test(the_minimal_policy_frees_the_work_area),
        cmocka_unit_test(a_call_compiles_only_its_own_variant),
        cmocka_unit_test(a_program_that_plans_for_every_transform_reuses_plans_in_bounded_memory),
        cmocka_unit_test(a_first_call_can_be_captured),
        cmocka_unit_test(plans_are_for_the_current_gpu),
        cmocka_unit_test(mistakes_get_their_statuses),
    };

    return cmocka_run_group_tests(tests, open_gpu, NULL);
}
