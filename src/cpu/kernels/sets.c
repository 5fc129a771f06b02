#include "cpu/kernels/sets.h"

#include "core/integers.h"
#include "core/status.h"
#include "cpu/kernels/tiny.h"

#include <stdlib.h>
#include <string.h>

extern const kernel_set kernels_baseline_float, kernels_baseline_double;
extern const kernel_set kernels_avx2_float, kernels_avx2_double;
extern const kernel_set kernels_avx512_float, kernels_avx512_double;
extern const tiny_kernels tiny_baseline_float, tiny_baseline_double;
extern const tiny_kernels tiny_avx2_float, tiny_avx2_double;
extern const tiny_kernels tiny_avx512_float, tiny_avx512_double;

static bool always(void)
{
    return true;
}

#ifdef WITH_AVX2
#include <cpuid.h>

/* Clang has no name for F16C. */
static bool has_avx2(void)
{
    unsigned eax, ebx, ecx, edx;

    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __get_cpuid(1, &eax, &ebx, &ecx, &edx) &&
           (ecx & bit_F16C);
}
#endif

#ifdef WITH_AVX512
static bool has_avx512(void)
{
    return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
           __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
}
#endif

/* Narrowest first. */
static const isa isas[] = {
    {"baseline",
     always,
     {&kernels_baseline_float, &kernels_baseline_double},
     {&tiny_baseline_float, &tiny_baseline_double}},
#ifdef WITH_AVX2
    {"avx2", has_avx2, {&kernels_avx2_float, &kernels_avx2_double}, {&tiny_avx2_float, &tiny_avx2_double}},
#endif
#ifdef WITH_AVX512
    {"avx512", has_avx512, {&kernels_avx512_float, &kernels_avx512_double}, {&tiny_avx512_float, &tiny_avx512_double}},
#endif
};

static brim_status choose_named(const char *name, const isa **chosen)
{
    for (int i = 0; i < COUNT_OF(isas); i++) {
        if (strcmp(name, isas[i].name) != 0)
            continue;
        if (!isas[i].runs_here())
            return FAIL(BRIM_ERROR_NO_DEVICE, "BRIMSTONE_ISA is \"%s\", which this processor lacks", name);
        *chosen = &isas[i];
        return BRIM_OK;
    }
    if (strcmp(name, "avx2") == 0 || strcmp(name, "avx512") == 0)
        return FAIL(BRIM_ERROR_NO_DEVICE, "BRIMSTONE_ISA is \"%s\", which this build of the library lacks", name);
    return FAIL(BRIM_ERROR_ARGUMENT, "BRIMSTONE_ISA is \"%.64s\"; it must be baseline, avx2 or avx512", name);
}

brim_status isa_choose(const isa **chosen)
{
    const char *name = getenv("BRIMSTONE_ISA");

    if (name && *name)
        return choose_named(name, chosen);
    for (int i = 0; i < COUNT_OF(isas); i++)
        if (isas[i].runs_here())
            *chosen = &isas[i];
    return BRIM_OK;
}

const isa *isa_baseline(void)
{
    return isas;
}

const isa *isa_narrower(const isa *wide)
{
    return wide == isas ? NULL : wide - 1;
}

const kernel_set *kernels_filled_by(const isa *set, brim_precision precision, ptrdiff_t bytes)
{
    while (set != isas && vector_bytes(set->kernels[precision]) > bytes)
        set--;
    return set->kernels[precision];
}
