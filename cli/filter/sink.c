#include "filter/sink.h"

#include "base/parse.h"
#include "base/report.h"
#include "files/npy.h"
#include "recording/sigmf.h"
#include "recording/tuning.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef struct sink_format {
    const char *extension;
    bool (*begin)(sink *s); /* these two, and the next, may be NULL */
    bool (*end)(sink *s);
    bool (*write)(sink *s, const void *data, int64_t bytes);
    int raw_bytes; /* of each number, for a raw type */
    bool raw_is_complex;
} sink_format;

static bool require_file(const sink *s)
{
    return s->out.is_file || FAIL("%s is not a regular file, so it can take only raw samples", s->path);
}

/* ---- .npy ---- */

static bool write_npy_header(sink *s)
{
    return npy_write_header(&s->out, s->stored, 1, &s->samples);
}

static bool begin_npy(sink *s)
{
    return require_file(s) && write_npy_header(s);
}

static bool end_npy(sink *s)
{
    return (fseeko(s->out.stream, 0, SEEK_SET) == 0 || output_fail(&s->out)) && write_npy_header(s) &&
           (fseeko(s->out.stream, 0, SEEK_END) == 0 || output_fail(&s->out));
}

/* ---- WAV, which becomes RF64 beyond 4 GiB ---- */

static bool fail_for_sound(const sink *s)
{
    return FAIL("cannot write %s: %s", s->path, sf_strerror(s->sound));
}

static bool begin_wav(sink *s)
{
    const int encoding = s->stored.number_bytes == sizeof(double) ? SF_FORMAT_DOUBLE : SF_FORMAT_FLOAT;
    uint8_t auxi[AUXI_WHOLE_BYTES];

    if (s->rate == 0)
        return FAIL("WAV needs a sample rate; give --rate");
    if (s->rate != floor(s->rate) || s->rate > INT_MAX)
        return FAIL("WAV cannot hold a rate of %.12g; choose a --decimate that gives a whole number, or write SigMF",
                    s->rate);
    if (!require_file(s))
        return false;

    SF_INFO info = {
        .samplerate = (int)s->rate, .channels = 1 + s->stored.is_complex, .format = SF_FORMAT_RF64 | encoding};

    s->sound = sf_open_fd(fileno(s->out.stream), SFM_WRITE, &info, SF_FALSE);
    if (!s->sound)
        return fail_for_sound(s);
    sf_command(s->sound, SFC_RF64_AUTO_DOWNGRADE, NULL, SF_TRUE);
    if (s->stored.is_complex && tuning_to_auxi((tuning){.rate = s->rate, .center = s->center}, auxi))
        sf_set_chunk(s->sound, &(SF_CHUNK_INFO){.id = "auxi", .id_size = 4, .datalen = sizeof auxi, .data = auxi});
    else if (s->center != 0)
        NOTE("%s has no room for its centre, which is %.15g Hz", s->path, s->center);
    return true;
}

static bool write_wav(sink *s, const void *data, int64_t bytes)
{
    const int64_t count = bytes / s->stored.number_bytes;

    return count == (s->stored.number_bytes == sizeof(double) ? sf_write_double(s->sound, data, count)
                                                              : sf_write_float(s->sound, data, count)) ||
           fail_for_sound(s);
}

static bool end_wav(sink *s)
{
    const int status = sf_close(s->sound);

    s->sound = NULL;
    return (status == 0 || FAIL("cannot write %s: %s", s->path, sf_error_number(status))) &&
           (fseeko(s->out.stream, 0, SEEK_END) == 0 || output_fail(&s->out));
}

/* ---- SigMF ---- */

/* The samples are published first, so that no metadata describes what is not there. */
static bool end_pair(sink *s)
{
    char *path = sigmf_partner_of(s->path, SIGMF_META), *metadata = sigmf_compose(s->stored, s->rate, s->center);
    bool done = path && metadata && output_publish(&s->out);

    output_close(&s->out);
    done = done && output_open(&s->out, path) && output_write(&s->out, metadata, strlen(metadata)) &&
           output_publish(&s->out);
    output_close(&s->out);
    free(metadata);
    free(path);
    return done;
}

static bool fail_for_archive(const sink *s)
{
    return FAIL("cannot write %s: %s", s->path, strerror(archive_errno(s->archive)));
}

/* libarchive fills an unfinished member with zeros as it is freed, which a closed output cuts short. */
static la_ssize_t take_block(struct archive *archive, void *self, const void *data, size_t bytes)
{
    FILE *stream = ((sink *)self)->out.stream;

    if (stream && fwrite(data, 1, bytes, stream) == bytes)
        return (la_ssize_t)bytes;
    archive_set_error(archive, errno, "write failed");
    return -1;
}

static bool write_member(sink *s, const void *data, int64_t bytes)
{
    return archive_write_data(s->archive, data, (size_t)bytes) == bytes || fail_for_archive(s);
}

static bool begin_member(sink *s, const char *extension, int64_t bytes)
{
    const char *name = file_name_of(s->path);
    const int stem = (int)(strlen(name) - strlen(s->format->extension));
    char *path = allocate_text("%.*s/%.*s%s", stem, name, stem, name, extension);
    struct archive_entry *entry = path ? archive_entry_new() : NULL;

    if (entry) {
        archive_entry_set_pathname(entry, path);
        archive_entry_set_mode(entry, AE_IFREG | 0644);
        archive_entry_set_size(entry, bytes);
        archive_entry_set_mtime(entry, time(NULL), 0);
    }

    const bool begun = entry && (archive_write_header(s->archive, entry) >= ARCHIVE_WARN || fail_for_archive(s));

    archive_entry_free(entry);
    free(path);
    return begun;
}

static bool begin_archive(sink *s)
{
    if (s->expected == UNKNOWN_LENGTH)
        return FAIL("an archive states its length first, and that of the input is unknown; write a " SIGMF_META
                    " file");
    if (!(s->archive = archive_write_new()))
        return FAIL("out of memory");
    archive_write_set_format_pax_restricted(s->archive);

    char *metadata = sigmf_compose(s->stored, s->rate, s->center);
    const bool begun =
        metadata && (archive_write_open(s->archive, s, NULL, take_block, NULL) == ARCHIVE_OK || fail_for_archive(s)) &&
        begin_member(s, SIGMF_META, (int64_t)strlen(metadata)) &&
        write_member(s, metadata, (int64_t)strlen(metadata)) &&
        begin_member(s, SIGMF_DATA, s->expected * element_bytes(s->stored));

    free(metadata);
    return begun;
}

static bool end_archive(sink *s)
{
    if (s->samples != s->expected)
        return FAIL("the input ended early, so %s cannot be completed", s->path);
    return archive_write_close(s->archive) == ARCHIVE_OK || fail_for_archive(s);
}

/* ---- Any format ---- */

/* Raw floats come first, for standard output. */
static const sink_format formats[] = {
    {".f32", .raw_bytes = 4},
    {".cf32", .raw_bytes = 4, .raw_is_complex = true},
    {".cfile", .raw_bytes = 4, .raw_is_complex = true},
    {".f64", .raw_bytes = 8},
    {".cf64", .raw_bytes = 8, .raw_is_complex = true},
    {".npy", begin_npy, .end = end_npy},
    {".wav", begin_wav, end_wav, .write = write_wav},
    {".sigmf", begin_archive, end_archive, .write = write_member},
    {SIGMF_META, .end = end_pair},
    {SIGMF_DATA, .end = end_pair},
};

static bool choose_format(sink *s)
{
    const bool is_complex = s->given.is_complex;

    s->format = strcmp(s->path, "-") == 0 ? &formats[is_complex] : NULL;
    for (const sink_format *f = formats; f < formats + COUNT_OF(formats); f++)
        if (has_extension(s->path, f->extension) && (f->raw_bytes == 0 || f->raw_is_complex == is_complex))
            s->format = f;
    if (!s->format)
        return FAIL("cannot tell what to write to %s: name it .npy, .wav, .sigmf or " SIGMF_META
                    ", or for raw %s samples %s, or - for standard output",
                    s->path, is_complex ? "complex" : "real", is_complex ? ".cf32 or .cf64" : ".f32 or .f64");
    s->stored = s->given;
    if (s->format->raw_bytes > 0)
        s->stored.number_bytes = s->format->raw_bytes;
    return true;
}

bool sink_open(sink *s, const input *source)
{
    if (!choose_format(s) || (s->format->end == end_pair && !(s->data_path = sigmf_partner_of(s->path, SIGMF_DATA))))
        return false;
    if (s->data_path && input_is_at(source, s->data_path))
        return FAIL("%s is the recording itself; write to another file", s->data_path);
    if (!output_open(&s->out, s->data_path ? s->data_path : s->path) || (s->format->begin && !s->format->begin(s)))
        return false;
    if (s->rate > 0 && (s->format->raw_bytes > 0 || s->format->begin == begin_npy))
        NOTE("to read %s, give --rate %.15g --center %.15g", s->out.name, s->rate, s->center);
    return true;
}

bool sink_write(sink *s, const void *samples, int64_t count)
{
    enum { PIECE = 4096 };
    const int64_t numbers = count * (1 + s->given.is_complex);
    double converted[PIECE];

    s->samples += count;
    if (s->format->write)
        return s->format->write(s, samples, count * element_bytes(s->stored));
    if (s->stored.number_bytes == s->given.number_bytes)
        return output_write(&s->out, samples, (size_t)(count * element_bytes(s->stored))) &&
               (s->out.is_file || output_publish(&s->out));
    for (int64_t done = 0; done < numbers; done += PIECE) {
        const number_run piece = {(const char *)samples + done * s->given.number_bytes, s->given.number_bytes,
                                  numbers - done < PIECE ? numbers - done : PIECE, s->given};

        numbers_convert(converted, element_precision(s->stored), 1, piece, 0);
        if (!output_write(&s->out, converted, (size_t)(piece.count * s->stored.number_bytes)))
            return false;
    }
    return s->out.is_file || output_publish(&s->out);
}

bool sink_publish(sink *s)
{
    return (!s->format->end || s->format->end(s)) && (s->data_path || output_publish(&s->out));
}

void sink_close(sink *s)
{
    if (s->sound)
        sf_close(s->sound);
    output_close(&s->out);
    archive_write_free(s->archive);
    free(s->data_path);
}
