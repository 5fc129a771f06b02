/* What a plan says about itself. */
#include "handle.h"

#include <math.h>
#include <stdlib.h>

/* Not a count, but the usual estimate: a radix-2 FFT's 3 additions and 2 multiplications for each point and level,
 * and half of that for real data. */
void FFTW(flops)(handle p, double *add, double *mul, double *fmas)
{
    double work = p && p->foreign ? p->foreign->points * p->foreign->levels : 0;

    for (; p && !p->foreign; p = p->leading) {
        const problem *part = &p->shared->problem;
        double points = part->kind == BRIM_C2C ? 1 : 0.5;
        double levels = 0;

        for (int i = 0; i < part->count; i++) {
            points *= (double)part->dimensions[i].n;
            levels += i < part->rank ? log2((double)part->dimensions[i].n) : 0;
        }
        work += points * levels;
    }
    *add = round(3 * work);
    *mul = round(2 * work);
    *fmas = 0;
}

double FFTW(estimate_cost)(handle p)
{
    double add, mul, fmas;

    FFTW(flops)(p, &add, &mul, &fmas);
    return add + mul + 2 * fmas;
}

double FFTW(cost)(handle p)
{
    return FFTW(estimate_cost)(p);
}

void FFTW(fprint_plan)(handle p, FILE *output_file)
{
    for (; p; p = p->leading)
        (void)fputs(p->foreign ? p->foreign->description : brim_plan_describe(p->shared->plan), output_file);
}

void FFTW(print_plan)(handle p)
{
    FFTW(fprint_plan)(p, stdout);
}

char *FFTW(sprint_plan)(handle p)
{
    char *text = NULL;
    size_t length;
    FILE *stream = open_memstream(&text, &length);

    if (stream) {
        FFTW(fprint_plan)(p, stream);
        (void)fclose(stream);
    }
    return text;
}
