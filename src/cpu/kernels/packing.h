/* A real-to-real transform is a complex FFT between two sparse linear maps: one packs the line's reals into complex
 * numbers, and the other unpacks the result. An unpacking is the transpose of a packing, so one form describes both. */
#ifndef BRIM_CPU_KERNELS_PACKING_H
#define BRIM_CPU_KERNELS_PACKING_H

#include <stdbool.h>
#include <stddef.h>

/* Group g links two numbers, p = z[low + g] and q = z[high - g], with up to four reals. Those are x[...] below, less an
 * offset for some sine transforms. The line has n reals and m numbers. */
typedef enum pattern_name {
    PATTERN_SINGLES,   /* p from x[g], and q from x[n - g] */
    PATTERN_EVEN_ODD,  /* p from x[2g], and q from x[2g + 1] */
    PATTERN_PAIRS,     /* each number is two adjacent reals */
    PATTERN_FOURS,     /* p is x[4g] and x[4g + 2], and q is x[4g + 3] and x[4g + 1] */
    PATTERN_EXTENSION, /* p is x[2g] and x[2g + 1], and q is x[2g + 2] and x[2g + 1] */
    PATTERN_ROTATED,   /* p is a multiple of x[2g] + i x[n - 1 - 2g], and q likewise from the other end */
    PATTERN_REFLECTED, /* the same with -i */
    PATTERN_BINS,      /* bins g and m - g of a real FFT, as x[g] + i x[n - g] and x[m - g] + i x[m + g] */
    PATTERN_COSINES,   /* only their real parts, as x[g] and x[m - g] */
    PATTERN_SINES,     /* only their imaginary parts */
    PATTERN_COUNT
} pattern_name;

enum { GROUP_PARTS = 4, GROUP_REALS = 4, MAX_WEIGHTS = 8, MAX_LONERS = 4 };

typedef struct pattern {
    int bundles;           /* of adjacent reals */
    int width;             /* reals in each */
    int step[GROUP_REALS]; /* by which each bundle moves from one group to the next: its width, up or down */
    int weights;
    /* For each part of p and then q, and each real: which weight links them, from 1, negated or not; 0 for none. */
    int term[GROUP_PARTS][GROUP_REALS];
} pattern;

static const pattern PATTERNS[PATTERN_COUNT] = {
    [PATTERN_SINGLES] = {2, 1, {1, -1}, 4, {{1, 0}, {2, 0}, {0, 3}, {0, 4}}},
    [PATTERN_EVEN_ODD] = {1, 2, {2}, 4, {{1, 0}, {2, 0}, {0, 3}, {0, 4}}},
    [PATTERN_PAIRS] = {2, 2, {2, -2}, 1, {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}},
    [PATTERN_FOURS] = {1, 4, {4}, 2, {{1, 0, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 2}, {0, 2, 0, 0}}},
    [PATTERN_EXTENSION] = {2, 2, {2, 2}, 2, {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 0, 2}, {0, 0, 2, 0}}},
    [PATTERN_ROTATED] = {2, 2, {2, -2}, 4, {{1, 0, 0, -2}, {2, 0, 0, 1}, {0, -4, 3, 0}, {0, 3, 4, 0}}},
    [PATTERN_REFLECTED] = {2, 2, {2, -2}, 4, {{1, 0, 0, 2}, {2, 0, 0, -1}, {0, 4, 3, 0}, {0, -3, 4, 0}}},
    [PATTERN_BINS] = {4, 1, {1, -1, -1, 1}, 8, {{1, -2, 3, 4}, {2, 1, 4, -3}, {5, 6, 7, -8}, {6, -5, 8, 7}}},
    [PATTERN_COSINES] = {2, 1, {1, -1}, 3, {{1, 3}, {2, -2}, {3, 1}, {2, -2}}},
    [PATTERN_SINES] = {2, 1, {1, -1}, 3, {{1, 1}, {2, 3}, {-1, -1}, {3, 2}}},
};

/* A number at an end or in the middle that fits no group. Where it has only one real, that is listed twice. */
typedef struct loner {
    ptrdiff_t number;
    ptrdiff_t real[2];
    double weight[2][2]; /* for each of the two that come out, and each that goes in */
} loner;

static inline double loner_output(const loner *l, int which, double a, double b)
{
    return l->weight[which][0] * a + l->weight[which][1] * b;
}

typedef struct packing {
    pattern_name pattern;
    ptrdiff_t groups;
    ptrdiff_t low;
    ptrdiff_t high;
    ptrdiff_t first[GROUP_REALS]; /* where each bundle of group 0 starts */

    /* Each group's weights in turn. Along a line, each of them is a vector for that many groups, of which the last
     * overlaps the one before. */
    const char *weights;
    bool uniform; /* there are only the first, and they serve for all */

    int loner_count;
    loner loners[MAX_LONERS];
} packing;

/* Some groups of one or more lines: at least a vector of them, from a multiple of that. */
typedef struct line_groups {
    const packing *packing;
    ptrdiff_t first;
    ptrdiff_t count;
    char *bundle[GROUP_REALS]; /* of the first */
    char *p;
    char *q;

    ptrdiff_t lines;
    ptrdiff_t real_pitch; /* between those */
    ptrdiff_t number_pitch;
    char *reals; /* NULL, or the first line's, if it is to have its loners done too */
} line_groups;

#endif
