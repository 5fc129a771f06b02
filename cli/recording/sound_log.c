#include "recording/sound_log.h"

#include "base/parse.h"

#include <stdlib.h>
#include <string.h>

enum { LOG_BYTES = 1 << 14, FULL_LOG_BYTES = 1900 /* libsndfile keeps 2048, and a line must still fit */ };

/* Most lines are "LABEL : VALUE". Returns the value if this line has that label, and otherwise NULL. */
static const char *value_of(const char *line, const char *label)
{
    line += strspn(line, " ");
    if (strncmp(line, label, strlen(label)) != 0)
        return NULL;
    line += strlen(label);
    line += strspn(line, " ");
    return *line == ':' ? line + 1 : NULL;
}

static void read_number(const char *line, const char *label, int64_t *number)
{
    const char *value = value_of(line, label);

    if (value && *number == 0)
        *number = strtoll(value, NULL, 10);
}

/* Such as "SSND : 9000 (should be 6000)". The length of the whole file comes first, so it is there even when long
 * comments have filled the log. */
static void read_missed_length(const char *line, int64_t *missed)
{
    /* Some writers count padding that they leave out, and in the whole file's length its header too. */
    static const struct {
        const char *label;
        int slack;
    } lengths[] = {{"RIFF", 8}, {"RIFX", 8}, {"Riff size", 8}, {"riff", 8},     {"FORM", 8},
                   {"data", 1}, {"SSND", 1}, {"BODY", 1},      {"Data Size", 0}};
    static const char correction[] = " (should be ";

    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        const char *value = value_of(line, lengths[i].label);
        char *end;

        if (!value)
            continue;

        const int64_t stated = strtoll(value, &end, 10);

        if (strncmp(end, correction, strlen(correction)) == 0 && stated > 0 &&
            stated - lengths[i].slack > strtoll(end + strlen(correction), NULL, 10))
            *missed = stated;
    }
}

static int occurrences(const char *text, const char *phrase)
{
    int count = 0;

    for (; (text = strstr(text, phrase)); text++)
        count++;
    return count;
}

sound_log sound_log_parse(const char *text)
{
    sound_log log = {.losses = occurrences(text, "File ended unexpectedly") + occurrences(text, "reports a hole"),
                     .short_read = strstr(text, "Warning : short read") != NULL,
                     .is_full = strlen(text) >= FULL_LOG_BYTES};

    if (strstr(text, "File seems to be truncated")) /* MAT4 gives no length */
        log.missed_length = 1;
    if (strstr(text, "\n    format : IEEE float"))
        log.extensible_encoding = SF_FORMAT_FLOAT;
    else if (strstr(text, "\n    format : u-law"))
        log.extensible_encoding = SF_FORMAT_ULAW;
    else if (strstr(text, "\n    format : A-law"))
        log.extensible_encoding = SF_FORMAT_ALAW;
    for (const char *line = text; *line; line += strspn(line, "\n")) {
        read_number(line, "Block Align", &log.block_bytes);
        read_number(line, "Bit Width", &log.sample_bits);
        read_number(line, "data", &log.data_chunk_bytes);
        read_number(line, "Extended II", &log.voc_block_bytes);
        read_number(line, "RIFF", &log.whole_length);
        read_number(line, "FORM", &log.whole_length);
        read_number(line, "riff", &log.whole_length);
        read_missed_length(line, &log.missed_length);
        line += strcspn(line, "\n");
    }
    return log;
}

sound_log sound_log_read(SNDFILE *sound)
{
    char text[LOG_BYTES] = "";

    sf_command(sound, SFC_GET_LOG_INFO, text, sizeof text - 1);
    return sound_log_parse(text);
}
