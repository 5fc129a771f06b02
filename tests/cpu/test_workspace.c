/* Where a call puts its scratch. */
#include "cpu/plan/workspace.h"

#include <setjmp.h>
#include <stdalign.h>
#include <stdarg.h>

#include <cmocka.h>

static int64_t distance_in_page(const char *a, const char *b)
{
    const int64_t ahead = (int64_t)(((uintptr_t)a - (uintptr_t)b) % PAGE_BYTES);

    return min64(ahead, PAGE_BYTES - ahead);
}

static void scratch_starts_far_from_both_arrays_places_in_a_page(void **state)
{
    static alignas(PAGE_BYTES) char pages[3 * PAGE_BYTES];

    (void)state;
    for (char *memory = pages; memory < pages + PAGE_BYTES; memory += (ptrdiff_t)7 * CACHE_LINE_BYTES) {
        for (const char *in = pages; in < pages + PAGE_BYTES; in += 200) {
            for (const char *out = pages; out < pages + sizeof pages; out += 100) {
                const char *start = workspace_start(memory, in, out);

                assert_in_range(start - memory, 0, PAGE_BYTES - 1);
                assert_int_equal((uintptr_t)start % CACHE_LINE_BYTES, 0);
                assert_true(min64(distance_in_page(start, in), distance_in_page(start, out)) >=
                            PAGE_BYTES / 4 - CACHE_LINE_BYTES);
            }
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(scratch_starts_far_from_both_arrays_places_in_a_page)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
