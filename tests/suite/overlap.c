/* The overlap search against marking every byte. */
#include "suite.h"

#include "core/footprint.h"

enum { ARENA_BYTES = 2048, MIDDLE = ARENA_BYTES / 2 };

static footprint draw_footprint(generator *g, int64_t unit)
{
    footprint f = {.element_bytes = unit, .rank = (int)random_between(g, 1, 3)};

    for (int i = 0; i < f.rank; i++) {
        f.dimensions[i].count = random_between(g, 1, 5);
        f.dimensions[i].stride = unit * random_between(g, -16, 16);
    }
    return f;
}

/* Whether any of its bytes is marked already. Marks them if asked. */
static bool visit(const footprint *f, int from, bool *at, bool mark)
{
    bool met = false;

    if (from < f->rank)
        for (int64_t i = 0; i < f->dimensions[from].count; i++)
            met |= visit(f, from + 1, at + i * f->dimensions[from].stride, mark);
    else
        for (int64_t i = 0; i < f->element_bytes; i++) {
            met |= at[i];
            at[i] |= mark;
        }
    return met;
}

static void the_search_agrees_with_marking_bytes(void **state)
{
    generator g = generator_from(1);
    int apart = 0;

    (void)state;
    for (int i = 0; i < 5000; i++) {
        const footprint a = draw_footprint(&g, (int64_t)1 << random_between(&g, 0, 2));
        const footprint b = draw_footprint(&g, (int64_t)1 << random_between(&g, 0, 2));
        const int64_t distance = random_between(&g, -40, 40);
        bool arena[ARENA_BYTES] = {false};
        const bool itself = visit(&a, 0, arena + MIDDLE, true);
        const bool other = visit(&b, 0, arena + MIDDLE + distance, false);

        assert_int_equal(footprint_overlaps_itself(&a), itself ? OVERLAP_FOUND : OVERLAP_NONE);
        assert_int_equal(footprints_overlap(&a, &b, distance), other ? OVERLAP_FOUND : OVERLAP_NONE);
        apart += !other;
    }
    assert_in_range(apart, 1000, 4000);
}

static void huge_woven_arrays_are_decided(void **state)
{
    const footprint woven = {8, 2, {{1000003, 8 * 1000001}, {1000001, 8 * 1000003}}};
    const footprint too_long = {8, 2, {{1000004, 8 * 1000001}, {1000002, 8 * 1000003}}};
    const footprint channel = {8, 3, {{5000, 48 * 5000 * 5000}, {5000, 48 * 5000}, {4000, 48}}};
    const footprint sparser = {4, 1, {{(int64_t)1 << 34, 32}}};

    (void)state;
    assert_int_equal(footprint_overlaps_itself(&woven), OVERLAP_NONE);
    assert_int_equal(footprint_overlaps_itself(&too_long), OVERLAP_FOUND);
    assert_int_equal(footprints_overlap(&channel, &channel, 8), OVERLAP_NONE);
    assert_int_equal(footprints_overlap(&channel, &channel, 48 * 4000), OVERLAP_FOUND);
    assert_int_equal(footprints_overlap(&channel, &sparser, 8), OVERLAP_NONE);
    assert_int_equal(footprints_overlap(&channel, &sparser, 4), OVERLAP_FOUND);
}

int run_overlap_tests(void)
{
    const struct CMUnitTest overlap_search[] = {
        TEST(the_search_agrees_with_marking_bytes),
        TEST(huge_woven_arrays_are_decided),
    };

    return cmocka_run_group_tests(overlap_search, NULL, NULL);
}
