#include "files/image.h"

#include "base/report.h"

#include <setjmp.h>
#include <unistd.h>

#include <jpeglib.h> /* needs <stdio.h> first */

#include <jerror.h>

typedef struct jpeg_reading {
    struct jpeg_decompress_struct decoder;
    struct jpeg_error_mgr errors;
    jmp_buf failure;
    const char *name;
} jpeg_reading;

static void on_error(j_common_ptr decoder)
{
    jpeg_reading *reading = (jpeg_reading *)decoder;
    char message[JMSG_LENGTH_MAX];

    decoder->err->format_message(decoder, message);
    report("", "%s: JPEG error: %s", reading->name, message);
    longjmp(reading->failure, 1);
}

/* libjpeg only warns of data that is missing or corrupt, and makes up grey in its place. Cameras and editors cause
 * these other warnings, and the pixels are whole. */
static void on_message(j_common_ptr decoder, int level)
{
    const int code = decoder->err->msg_code;

    if (level < 0 && code != JWRN_EXTRANEOUS_DATA && code != JWRN_JFIF_MAJOR && code != JWRN_NOT_SEQUENTIAL)
        on_error(decoder);
}

static bool decode(jpeg_reading *reading, FILE *file, image *picture)
{
    j_decompress_ptr decoder = &reading->decoder;

    if (setjmp(reading->failure))
        return false;
    jpeg_create_decompress(decoder);
    jpeg_stdio_src(decoder, file);
    jpeg_read_header(decoder, TRUE);
    *picture = image_plain(decoder->image_width, decoder->image_height, decoder->num_components, 8);
    picture->is_plain = decoder->out_color_space == JCS_GRAYSCALE || decoder->out_color_space == JCS_RGB;
    if (!image_check_size(picture, reading->name) || !image_allocate(picture))
        return false;
    jpeg_start_decompress(decoder);
    for (uint8_t *row = picture->samples; decoder->output_scanline < decoder->output_height;
         row += image_row_bytes(picture))
        jpeg_read_scanlines(decoder, &row, 1);
    return true;
}

bool image_read_jpeg(const input *in, image *picture)
{
    jpeg_reading reading = {.name = in->name};
    FILE *file = fdopen(dup(in->descriptor), "rb");

    if (!file)
        return FAIL("cannot read %s: %m", in->name);
    reading.decoder.err = jpeg_std_error(&reading.errors);
    reading.errors.error_exit = on_error;
    reading.errors.emit_message = on_message;

    const bool done = decode(&reading, file, picture);

    jpeg_destroy_decompress(&reading.decoder);
    (void)fclose(file);
    return done;
}
