#include "files/image.h"

#include "base/report.h"

#include <inttypes.h>
#include <png.h>

enum { COMPRESSION_LEVEL = 3 }; /* spectra are noisy: zlib's higher levels take several times as long to save little */

enum { DEFLATE_GREATEST_RATIO = 1032 };

static void on_error(png_structp png, png_const_charp message)
{
    report("", "%s: PNG error: %s", (const char *)png_get_error_ptr(png), message);
    png_longjmp(png, 1);
}

/* libpng warns about colour profiles and other chunks that do not touch the samples. */
static void on_warning(png_structp png, png_const_charp message)
{
    (void)png;
    (void)message;
}

static void read_bytes(png_structp png, png_bytep to, size_t bytes)
{
    if (!input_read_all(png_get_io_ptr(png), to, (int64_t)bytes, "PNG data"))
        png_longjmp(png, 1);
}

static void write_bytes(png_structp png, png_bytep from, size_t bytes)
{
    if (!output_write(png_get_io_ptr(png), from, bytes))
        png_longjmp(png, 1);
}

static bool check_size(png_structp png, png_infop info, const input *in)
{
    const int64_t width = png_get_image_width(png, info), height = png_get_image_height(png, info);

    if (!image_check_size(&(image){1, width, height, .channels = 1}, in->name))
        return false;
    return (int64_t)png_get_rowbytes(png, info) * height / DEFLATE_GREATEST_RATIO <= in->bytes ||
           FAIL("%s is truncated: %" PRId64 " bytes cannot hold %" PRId64 " by %" PRId64 " pixels", in->name, in->bytes,
                width, height);
}

static bool decode(png_structp png, png_infop info, const input *in, image *picture)
{
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1); /* text and profiles may unpack to any size */
    png_read_info(png, info);
    if (!check_size(png, info, in))
        return false;
    if (png_get_color_type(png, info) == PNG_COLOR_TYPE_PALETTE)
        png_set_palette_to_rgb(png);
    else
        png_set_expand_gray_1_2_4_to_8(png);

    const int passes = png_set_interlace_handling(png);

    png_read_update_info(png, info);
    *picture = image_plain(png_get_image_width(png, info), png_get_image_height(png, info), png_get_channels(png, info),
                           png_get_bit_depth(png, info));
    if (!image_allocate(picture))
        return false;
    for (int64_t row = 0; row < passes * picture->height; row++)
        png_read_row(png, picture->samples + (size_t)(row % picture->height) * image_row_bytes(picture), NULL);
    png_read_end(png, NULL);
    return true;
}

bool image_read_png(const input *in, image *picture)
{
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, in->name, on_error, on_warning);
    png_infop info = png_create_info_struct(png);

    png_set_read_fn(png, (void *)in, read_bytes);

    const bool done = info ? decode(png, info, in, picture) : FAIL("out of memory");

    png_destroy_read_struct(&png, &info, NULL);
    return done;
}

static bool encode(png_structp png, png_infop info, const image *picture)
{
    static const int colour_types[IMAGE_MAX_CHANNELS] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA,
                                                         PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGB_ALPHA};

    if (setjmp(png_jmpbuf(png)))
        return false;
    png_set_user_limits(png, IMAGE_MAX_SIDE, IMAGE_MAX_SIDE);
    png_set_compression_level(png, COMPRESSION_LEVEL);
    png_set_IHDR(png, info, (png_uint_32)picture->width, (png_uint_32)picture->height, 8 * picture->type.number_bytes,
                 colour_types[picture->channels - 1], PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                 PNG_FILTER_TYPE_DEFAULT);
    png_write_info(png, info);
    for (int64_t row = 0; row < picture->height; row++)
        png_write_row(png, picture->samples + (size_t)row * image_row_bytes(picture));
    png_write_end(png, NULL);
    return true;
}

/* Publishing the output flushes it. */
static void skip_flush(png_structp png)
{
    (void)png;
}

bool image_write_png(output *out, const image *picture)
{
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, (void *)out->name, on_error, on_warning);
    png_infop info = png_create_info_struct(png);

    png_set_write_fn(png, out, write_bytes, skip_flush);

    const bool done = info ? encode(png, info, picture) : FAIL("out of memory");

    png_destroy_write_struct(&png, &info);
    return done;
}
