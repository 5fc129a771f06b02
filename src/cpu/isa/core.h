/* What a core says about itself. */
#ifndef BRIM_CPU_ISA_CORE_H
#define BRIM_CPU_ISA_CORE_H

#include <stdint.h>

typedef struct core_traits {
    enum { MAKER_OTHER, MAKER_INTEL, MAKER_AMD } maker;
    int64_t second_cache_bytes; /* 0 if it does not say */
    int family;                 /* of an AMD core */
} core_traits;

#ifdef __x86_64__
#include <cpuid.h>

/* The sum of a basic and an extended field. */
static inline int amd_family(void)
{
    unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;

    return __get_cpuid(1, &eax, &ebx, &ecx, &edx) ? (int)((eax >> 8 & 0xf) + (eax >> 20 & 0xff)) : 0;
}

/* Its KiB are the upper half of ECX. */
static inline int64_t amd_second_cache_bytes(void)
{
    unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;

    return __get_cpuid(0x80000006, &eax, &ebx, &ecx, &edx) ? (int64_t)(ecx >> 16) << 10 : 0;
}

/* Intel's cores have that leaf too, but an Ice Lake gives 256 KiB there for its 1280. Leaf 4 lists the caches, each
 * with its level, and with its ways, partitions, line size and sets, all less 1. */
static inline int64_t intel_second_cache_bytes(void)
{
    enum { MOST_CACHES = 8 };
    unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;

    for (unsigned cache = 0; cache < MOST_CACHES && __get_cpuid_count(4, cache, &eax, &ebx, &ecx, &edx); cache++)
        if ((eax >> 5 & 7) == 2)
            return ((int64_t)ecx + 1) * ((ebx >> 22) + 1) * ((ebx >> 12 & 0x3ff) + 1) * ((ebx & 0xfff) + 1);
    return 0;
}

static inline core_traits this_core(void)
{
    __builtin_cpu_init();
    if (__builtin_cpu_is("amd"))
        return (core_traits){MAKER_AMD, amd_second_cache_bytes(), amd_family()};
    if (__builtin_cpu_is("intel"))
        return (core_traits){MAKER_INTEL, intel_second_cache_bytes(), 0};
    return (core_traits){MAKER_OTHER, 0, 0};
}
#else
static inline core_traits this_core(void)
{
    return (core_traits){MAKER_OTHER, 0, 0};
}
#endif

#endif
