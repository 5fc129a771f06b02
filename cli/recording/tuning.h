/* What radio programs say about a recording outside its samples' own header: in its name, or in a chunk of WAV. */
#ifndef CLI_TUNING_H
#define CLI_TUNING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Of I/Q samples. A frequency that is not given is 0. */
typedef struct tuning {
    const char *source; /* for messages; NULL if nothing is known */
    const char *format; /* of raw samples, where the extension does not tell */
    double rate, center;
} tuning;

/* Follows Gqrx, rtl_433 and Universal Radio Hacker. A frequency without a rate beside it may be anything's, and does
 * not count. */
tuning tuning_of_raw_name(const char *path);

/* Follows SDR#, HDSDR, SDR++, SDRuno and KiwiSDR. Most names with a frequency in them are those of plain sound. */
tuning tuning_of_sound_name(const char *path);

/* The start of an auxi chunk, as SpectraVue defined it. */
enum { AUXI_BYTES = 36, AUXI_WHOLE_BYTES = 68 };
tuning tuning_of_auxi(const uint8_t chunk[AUXI_BYTES]);

/* False if the centre is no whole number that the chunk can hold. */
bool tuning_to_auxi(tuning t, uint8_t chunk[AUXI_WHOLE_BYTES]);

#endif
