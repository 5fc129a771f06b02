#include "recording/tuning.h"

#include "base/parse.h"

#include <ctype.h>
#include <endian.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

enum { MONTH_AT = 2, CENTER_AT = 32 }; /* in an auxi chunk */

static bool matches(const char *text, const char *pattern)
{
    return fnmatch(pattern, text, FNM_CASEFOLD) == 0;
}

/* The first word of the name that fits one of the patterns and is a number above 0, or else 0. */
static double find_quantity(const char *name, const char *const *patterns)
{
    char words[NAME_MAX + 1], *rest = words, *dot;
    double value;

    (void)snprintf(words, sizeof words, "%s", name);
    if ((dot = strrchr(words, '.')))
        *dot = '\0';
    /* Universal Radio Hacker writes 433.92MHz as -433_92MHz-. */
    for (char *dash = words; matches(name, "*Hz-*Sps*") && (dash = strchr(dash, '-'));) {
        dash += 1 + strspn(dash + 1, "0123456789");
        if (*dash == '_')
            *dash = '.';
    }
    for (const char *word; (word = strsep(&rest, "_- ,"));)
        for (const char *const *pattern = patterns; *pattern && isdigit((unsigned char)*word); pattern++)
            if (matches(word, *pattern) && parse_quantities(word, &value, 1) && value > 0)
                return value;
    return 0;
}

/* The word after the `index`th underscore, as a number above 0, or else 0. */
static double field_of(const char *name, int index)
{
    char word[NAME_MAX + 1];
    double value;

    for (; index > 0; index--)
        name = strchr(name, '_') + 1;
    (void)snprintf(word, sizeof word, "%.*s", (int)strcspn(name, "_"), name);
    return parse_quantities(word, &value, 1) && value > 0 ? value : 0;
}

tuning tuning_of_raw_name(const char *path)
{
    const char *name = file_name_of(path);
    tuning t = {.source = "name"};

    if (matches(name, "gqrx_*_*_*_*_fc.raw")) {
        t.format = "cf32";
        t.center = field_of(name, 3);
        t.rate = field_of(name, 4);
        return t;
    }
    t.center = find_quantity(name, (const char *[]){"*M", "*Hz", NULL});
    t.rate = find_quantity(name, (const char *[]){"*k", "*sps", NULL});
    return t.center > 0 && t.rate > 0 ? t : (tuning){0};
}

tuning tuning_of_sound_name(const char *path)
{
    const char *name = file_name_of(path);
    tuning t = {.source = "name"};

    if (matches(name, "*Hz_IQ[._]*") || matches(name, "*Hz_RF[._]*") || matches(name, "baseband_*Hz_*") ||
        matches(name, "SDRuno_*Hz*"))
        t.center = find_quantity(name, (const char *[]){"*Hz", NULL});
    else if (matches(name, "????????T??????Z_*_iq.wav"))
        t.center = field_of(name, 1);
    return t.center > 0 ? t : (tuning){0};
}

/* Two times of eight 16-bit fields each, from the year and the month on, come before the centre. Some programs put
 * XML under the same name, where no pair of characters is as small as a month. */
tuning tuning_of_auxi(const uint8_t chunk[AUXI_BYTES])
{
    uint32_t center;

    memcpy(&center, chunk + CENTER_AT, sizeof center);
    if (chunk[MONTH_AT] > 12 || chunk[MONTH_AT + 1] != 0 || center == 0)
        return (tuning){0};
    return (tuning){.source = "auxi chunk", .center = le32toh(center)};
}

bool tuning_to_auxi(tuning t, uint8_t chunk[AUXI_WHOLE_BYTES])
{
    if (t.center < 1 || t.center > UINT32_MAX || t.center != (uint32_t)t.center)
        return false;

    const uint32_t center_and_rate[] = {htole32((uint32_t)t.center), htole32((uint32_t)t.rate)};

    memset(chunk, 0, AUXI_WHOLE_BYTES);
    memcpy(chunk + CENTER_AT, center_and_rate, sizeof center_and_rate);
    return true;
}
