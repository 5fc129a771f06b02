/* The hint that a thread is spinning. */
#ifndef BRIM_CPU_ISA_PAUSE_H
#define BRIM_CPU_ISA_PAUSE_H

static inline void spin_pause(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

#endif
