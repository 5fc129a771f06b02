#include "recording/sound_file.h"

#include "base/report.h"
#include "recording/recording.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum { MAGIC_BYTES = 4, CHUNK_HEADER_BYTES = 8 };

static sf_count_t part_length(void *self)
{
    const sound_file *sound = self;

    return sound->end - sound->start;
}

static sf_count_t part_tell(void *self)
{
    const sound_file *sound = self;

    return sound->position - sound->start;
}

static sf_count_t part_seek(sf_count_t offset, int whence, void *self)
{
    sound_file *sound = self;
    const int64_t origin = whence == SEEK_SET ? sound->start : whence == SEEK_CUR ? sound->position : sound->end;

    if (offset < sound->start - origin || offset > BRIM_MAX_ELEMENTS - origin)
        return -1;
    sound->position = origin + offset;
    return part_tell(sound);
}

static sf_count_t part_read(void *to, sf_count_t bytes, void *self)
{
    sound_file *sound = self;
    const size_t wanted = (size_t)MAX(MIN(bytes, sound->end - sound->position), 0);
    const ssize_t got = pread(sound->file->descriptor, to, wanted, sound->position);

    if (got < 0) {
        sound->read_error = errno;
        return 0;
    }
    sound->position += got;
    return got;
}

/* libsndfile gives up on meeting a second header among the chunks of WAV or AIFF, and blames the first. */
static bool stopped_at_second_header(const sound_file *sound)
{
    const int64_t last_chunk = sound->position - CHUNK_HEADER_BYTES;
    char first[MAGIC_BYTES], last[MAGIC_BYTES];

    return last_chunk > sound->start && input_peek(sound->file, sound->start, first, MAGIC_BYTES) &&
           input_peek(sound->file, last_chunk, last, MAGIC_BYTES) && memcmp(first, last, MAGIC_BYTES) == 0 &&
           *first != 0;
}

static bool starts_with(const input *in, int64_t offset, const char *magic)
{
    char start[MAGIC_BYTES];

    return input_peek(in, offset, start, sizeof start) && memcmp(start, magic, strlen(magic)) == 0;
}

static bool fail_to_open(const sound_file *sound)
{
    const char *name = sound->file->name, *cause = sound->read_error ? strerror(sound->read_error) : sf_strerror(NULL);
    const sound_log log = sound_log_read(NULL);

    if (stopped_at_second_header(sound))
        return trailer_accept(TRAILER_CHAINED, sound->file, 0);
    if (log.extensible_encoding == SF_FORMAT_FLOAT && strstr(cause, "unimplemented"))
        return FAIL("%s is W64 of doubles under an extensible header, which libsndfile cannot read; convert it to WAV",
                    name);
    if (strstr(cause, "unimplemented") && starts_with(sound->file, sound->start, "fLaC"))
        return FAIL(
            "%s is FLAC of a depth other than 8, 16 or 24 bits, which libsndfile cannot read; convert it to WAV", name);
    /* The second is what it says of bytes that only start like MP3. */
    if (sf_error(NULL) == SF_ERR_UNRECOGNISED_FORMAT || strstr(cause, "File does not exist"))
        return FAIL("%s is no sound that libsndfile recognises; for raw samples give --format " RAW_TYPE_NAMES
                    ", and otherwise npy or sigmf",
                    name);
    return FAIL("cannot read %s as sound: %s", name, cause);
}

static bool read_header(sound_file *sound)
{
    SF_VIRTUAL_IO part = {part_length, part_seek, part_read, NULL, part_tell};

    sound->info = (SF_INFO){0};
    sound->position = sound->start;
    sound->handle = input_is_pipe(sound->file) ? sf_open_fd(sound->file->descriptor, SFM_READ, &sound->info, SF_FALSE)
                                               : sf_open_virtual(&part, SFM_READ, &sound->info, sound);
    if (!sound->handle)
        return fail_to_open(sound);
    sound->log = sound_log_read(sound->handle);
    sound->container = sound->info.format & SF_FORMAT_TYPEMASK;
    sound->encoding = sound->info.format & SF_FORMAT_SUBMASK;
    if (sound->container == SF_FORMAT_W64 && sound->log.extensible_encoding != 0)
        sound->encoding = sound->log.extensible_encoding;
    return true;
}

/* In a pipe, libsndfile would look for the end of a MIDI sample dump for ever, and loses the start of FLAC. */
static bool check_pipe(const input *in)
{
    const char *format = starts_with(in, 0, "\xf0\x7e") ? "SDS" : starts_with(in, 0, "fLaC") ? "FLAC" : NULL;

    return !format || FAIL("%s is %s, which cannot be read from a pipe; name the file", in->name, format);
}

sound_file *sound_file_open(const input *in)
{
    sound_file *sound = allocate(1, sizeof *sound);

    if (!sound)
        return NULL;
    *sound = (sound_file){.file = in, .start = input_position(in), .end = in->bytes};
    if (tags_skip(in, &sound->start) && (!input_is_pipe(in) || check_pipe(in)) && read_header(sound))
        return sound;
    free(sound);
    return NULL;
}

bool sound_file_shorten(sound_file *sound, int64_t end)
{
    sf_close(sound->handle);
    sound->end = end;
    return read_header(sound);
}

void sound_file_close(sound_file *sound)
{
    if (sound && sound->handle)
        sf_close(sound->handle);
    free(sound);
}

bool sound_file_check_whole(const sound_file *sound)
{
    const int64_t length = sound->log.missed_length;
    const bool has_wide_lengths = sound->container == SF_FORMAT_W64 || sound->container == SF_FORMAT_CAF;

    return length == 0 || length >= (has_wide_lengths ? BRIM_MAX_ELEMENTS : LEAST_PLACEHOLDER_BYTES) ||
           FAIL("%s is truncated: it is shorter than its header states", sound->file->name);
}
