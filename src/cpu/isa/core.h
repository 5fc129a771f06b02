/* What a core says about itself. */
#ifndef BRIM_CPU_ISA_CORE_H
#define BRIM_CPU_ISA_CORE_H

#include <stdint.h>

typedef struct core_traits {
    enum { MAKER_OTHER, MAKER_INTEL, MAKER_AMD } maker;
    int64_t second_cache_bytes; /* 0 if it does not say */
} core_traits;

#ifdef __x86_64__
#include <cpuid.h>

static inline core_traits this_core(void)
{
    const unsigned second_cache_leaf = 0x80000006; /* both makers have its KiB in the upper half of ECX */
    unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
    core_traits core = {MAKER_OTHER, 0};

    __builtin_cpu_init();
    core.maker = __builtin_cpu_is("amd") ? MAKER_AMD : __builtin_cpu_is("intel") ? MAKER_INTEL : MAKER_OTHER;
    if (__get_cpuid(second_cache_leaf, &eax, &ebx, &ecx, &edx))
        core.second_cache_bytes = (int64_t)(ecx >> 16) << 10;
    return core;
}
#else
static inline core_traits this_core(void)
{
    return (core_traits){MAKER_OTHER, 0};
}
#endif

#endif
