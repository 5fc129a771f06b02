#include "twins.h"

#include <stdlib.h>
#include <string.h>

#define HEADING(build) "(fftw-3.3.10 fftw" SUFFIX "_wisdom #x" build " #x2 #x3 #x4\n"
#define ENTRY(name) "  (" name " 0 #x11bdd #x11bdd #x0 #xf7420ae7 #xa243c96a #xd79636b5 #x3df73e33)\n"
#define END ")\n"

static void assert_held(const char *expected)
{
    char *text = FFTW(export_wisdom_to_string)();

    assert_string_equal(text, expected);
    free(text);
}

static int forget(void **state)
{
    (void)state;
    FFTW(forget_wisdom)();
    return 0;
}

static void fftws_own_wisdom_comes_back_byte_for_byte(void **state)
{
    (void)state;
    fftwl_destroy_plan(fftwl_plan_dft_2d(12, 35, (void *)theirs, (void *)theirs, FFTW_FORWARD, FFTW_ESTIMATE));

    char *text = fftwl_export_wisdom_to_string();
    char *tag = strstr(text, "fftwl_wisdom");

    assert_false(FFTW(import_wisdom_from_string)(text));
    memmove(tag + strlen("fftw" SUFFIX), tag + strlen("fftwl"), strlen(tag + strlen("fftw")));
    memcpy(tag, "fftw" SUFFIX "_", sizeof "fftw" SUFFIX);
    assert_true(FFTW(import_wisdom_from_string)(text));
    assert_held(text);
    free(text);
}

static void imports_from_one_build_add_up_and_another_builds_replace_them(void **state)
{
    (void)state;
    assert_true(FFTW(import_wisdom_from_string)(HEADING("1") ENTRY("a") ENTRY("b") END));
    assert_true(FFTW(import_wisdom_from_string)(HEADING("1") ENTRY("b") "\r\n" ENTRY("c\t") END));
    assert_true(FFTW(import_wisdom_from_string)(HEADING("9") END));
    assert_held(HEADING("1") ENTRY("a") ENTRY("b") ENTRY("c") END);
    assert_true(FFTW(import_wisdom_from_string)(HEADING("9") ENTRY("d") END));
    assert_held(HEADING("9") ENTRY("d") END);
}

static void a_failed_import_changes_nothing(void **state)
{
    (void)state;
    static const char *const texts[] = {"",
                                        ")",
                                        "()",
                                        "(fftw-3)",
                                        "wisdom",
                                        HEADING("1") ENTRY("b"),
                                        HEADING("1") "(b",
                                        HEADING("1") "((b))" END,
                                        HEADING("1") ENTRY("b") "x" END};

    assert_true(FFTW(import_wisdom_from_string)(HEADING("1") ENTRY("a") END));
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        assert_false(FFTW(import_wisdom_from_string)(texts[i]));
    assert_false(FFTW(import_wisdom_from_filename)("/dev/zero"));
    assert_false(FFTW(import_wisdom_from_filename)("no such file"));
    assert_false(FFTW(export_wisdom_to_filename)("/dev/full"));
    assert_held(HEADING("1") ENTRY("a") END);
}

static void wisdom_may_be_empty_and_share_its_file(void **state)
{
    (void)state;
    FILE *file = tmpfile();

    FFTW(export_wisdom_to_file)(file);
    (void)fputs(HEADING("1") ENTRY("a") ")!", file);
    rewind(file);
    assert_true(FFTW(import_wisdom_from_file)(file));
    assert_true(FFTW(import_wisdom_from_file)(file));
    assert_int_equal(getc(file), '!');
    assert_held(HEADING("1") ENTRY("a") END);
    (void)fclose(file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(fftws_own_wisdom_comes_back_byte_for_byte, forget),
        cmocka_unit_test_setup(imports_from_one_build_add_up_and_another_builds_replace_them, forget),
        cmocka_unit_test_setup(a_failed_import_changes_nothing, forget),
        cmocka_unit_test_setup(wisdom_may_be_empty_and_share_its_file, forget),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
