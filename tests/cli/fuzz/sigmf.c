/* SigMF metadata, and the reading of a dataset by it. */
#include "recording/sigmf.h"
#include "fuzz.h"

#include <archive.h>
#include <archive_entry.h>
#include <stdlib.h>

enum { DATA_BYTES = 105, MAX_METADATA_BYTES = 1 << 13, ARCHIVE_BYTES = 1 << 15 };

static void add_member(struct archive *writer, const char *name, const void *data, size_t size)
{
    struct archive_entry *entry = archive_entry_new();

    archive_entry_set_pathname(entry, name);
    archive_entry_set_filetype(entry, AE_IFREG);
    archive_entry_set_size(entry, (int64_t)size);
    if (archive_write_header(writer, entry) != ARCHIVE_OK || archive_write_data(writer, data, size) < 0)
        abort();
    archive_entry_free(entry);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const uint8_t samples[DATA_BYTES];
    static uint8_t packed[ARCHIVE_BYTES];
    recording r = {.channels = 1};
    size_t used;

    if (size > MAX_METADATA_BYTES)
        return -1;

    struct archive *writer = archive_write_new();

    archive_write_set_format_ustar(writer);
    archive_write_open_memory(writer, packed, sizeof packed, &used);
    add_member(writer, "a.sigmf-data", samples, sizeof samples);
    add_member(writer, "a.sigmf-meta", data, size);
    archive_write_free(writer);

    if (sigmf_open_archive(&r, fuzz_file(packed, used)))
        fuzz_read_through(&r);
    recording_close(&r);
    return 0;
}
