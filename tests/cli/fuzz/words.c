/* The values of options and operands: numbers, windows, sample types, radios' file names and problem strings. */
#include "base/parse.h"
#include "fuzz.h"
#include "problem_string.h"
#include "spectra/window.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    integer_list list;
    double pair[2];
    bool is_complex;
    element_type type;
    brim_fft fft;

    if (!text)
        abort();
    parse_integers(text, &list);
    parse_quantities(text, pair, 2);
    parse_time(text, pair);
    parse_portion(text, &(portion){0});
    tuning_of_raw_name(text);
    tuning_of_sound_name(text);
    parse_complex(text, pair, &is_complex);
    free(window_create(text, 5));
    if (recording_parse_type(text, &type))
        number_read(&(uint64_t){0}, type);
    if (problem_parse(text, &fft, NULL) && problem_input_bytes(&fft) == 0)
        abort();
    free(text);
    return 0;
}
