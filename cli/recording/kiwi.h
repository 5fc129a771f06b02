/* KiwiSDR's WAV, which libsndfile cannot read: every few hundred samples have a time stamp and a data chunk of their
 * own. */
#ifndef CLI_KIWI_H
#define CLI_KIWI_H

#include "recording/recording.h"

bool kiwi_is_format(const input *in);

/* Fills in a recording whose file is open, and of that format. */
bool kiwi_describe(recording *r);

#endif
