/* IN as a signal, for the commands that read recordings. */
#ifndef CLI_SOURCE_H
#define CLI_SOURCE_H

#include "commands/options.h"
#include "recording/signal_reader.h"

/* Applies every option that says what IN holds and which part of it to read. Close both even after a failure. */
bool source_open(recording *r, signal_reader *source, const options *o);

#endif
