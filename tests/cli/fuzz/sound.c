/* What lies around a sound file's samples, and libsndfile's log. */
#include "fuzz.h"
#include "recording/sound_log.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const chunk_layout layouts[] = {{0}, {4, 4, false, false}, {4, 8, true, false}, {16, 8, false, true}};
    const chunk_layout layout = layouts[size % (sizeof layouts / sizeof *layouts)];
    char *text = strndup((const char *)data, size);
    int64_t start = 0;
    input in;

    if (!text || !input_open(&in, fuzz_file(data, size)) || !tags_skip(&in, &start))
        abort();
    sound_log_parse(text);

    const int64_t found = trailer_find(&in, start, layout);

    if (found > in.bytes || trailer_examine(&in, found, layout) != TRAILER_METADATA ||
        trailer_examine(&in, 0, layout) != trailer_classify(data, size, layout))
        abort();
    input_close(&in);
    free(text);
    return 0;
}
