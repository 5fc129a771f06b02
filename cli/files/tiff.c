#include "files/image.h"

#include "base/report.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <tiffio.h>
#include <unistd.h>

enum { RGB = 3, CAUSE_BYTES = 256 };

/* Of the first error, since libtiff may follow it with others. */
static char cause[CAUSE_BYTES];

static void on_error(const char *module, const char *format, va_list arguments)
{
    (void)module;
    if (!*cause)
        (void)vsnprintf(cause, sizeof cause, format, arguments);
}

static bool fail(const char *name)
{
    return FAIL("%s: TIFF error: %s", name, *cause ? cause : "its data is damaged");
}

static uint16_t short_field(TIFF *tiff, uint32_t tag, uint16_t otherwise)
{
    TIFFGetField(tiff, tag, &otherwise);
    return otherwise;
}

static uint32_t long_field(TIFF *tiff, uint32_t tag, uint32_t otherwise)
{
    TIFFGetField(tiff, tag, &otherwise);
    return otherwise;
}

static uint16_t photometric(TIFF *tiff)
{
    return short_field(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
}

static bool is_grey(TIFF *tiff)
{
    return photometric(tiff) == PHOTOMETRIC_MINISBLACK || photometric(tiff) == PHOTOMETRIC_MINISWHITE;
}

/* Whether the stored samples mean nothing on their own, so that libtiff must turn them into colours. */
static bool needs_rendering(TIFF *tiff)
{
    return short_field(tiff, TIFFTAG_BITSPERSAMPLE, 1) < 8 || photometric(tiff) == PHOTOMETRIC_PALETTE ||
           photometric(tiff) == PHOTOMETRIC_YCBCR;
}

static bool has_alpha(TIFF *tiff)
{
    uint16_t count = 0, *kinds = NULL;

    return TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &count, &kinds) && count == 1 && *kinds != EXTRASAMPLE_UNSPECIFIED;
}

static bool describe_page(TIFF *tiff, const char *name, image *page)
{
    const int bits = short_field(tiff, TIFFTAG_BITSPERSAMPLE, 1), colours = is_grey(tiff) ? 1 : RGB;
    const int format = short_field(tiff, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT);
    const bool is_complex = format == SAMPLEFORMAT_COMPLEXINT || format == SAMPLEFORMAT_COMPLEXIEEEFP;
    const bool is_float = format == SAMPLEFORMAT_IEEEFP || format == SAMPLEFORMAT_COMPLEXIEEEFP;
    const int part_bits = is_complex ? bits / 2 : bits;

    *page = image_plain(long_field(tiff, TIFFTAG_IMAGEWIDTH, 0), long_field(tiff, TIFFTAG_IMAGELENGTH, 0), colours, 8);
    if (needs_rendering(tiff))
        return true;
    if (part_bits != 16 && part_bits != 32 && part_bits != 64 && (part_bits != 8 || is_float))
        return FAIL("%s has samples of %d bits; save it with 8, 16, 32 or 64", name, bits);
    page->channels = short_field(tiff, TIFFTAG_SAMPLESPERPIXEL, 1);
    page->type = (element_type){NUMBER_UNSIGNED, part_bits / 8, is_complex, HOST_IS_BIG_ENDIAN};
    if (is_float || is_complex || format == SAMPLEFORMAT_INT)
        page->type.kind = is_float ? NUMBER_FLOAT : NUMBER_SIGNED;
    page->is_plain = page->type.kind == NUMBER_UNSIGNED && bits <= 16 && page->channels == colours + has_alpha(tiff) &&
                     (is_grey(tiff) || photometric(tiff) == PHOTOMETRIC_RGB);
    return true;
}

static bool render_page(TIFF *tiff, const char *name, const image *page)
{
    const int64_t pixels = page->width * page->height;
    uint32_t *colours = allocate((size_t)pixels, sizeof *colours);

    if (!colours)
        return false;

    /* Asking for the file's own orientation leaves the rows as stored. */
    const bool done = TIFFReadRGBAImageOriented(tiff, (uint32_t)page->width, (uint32_t)page->height, colours,
                                                short_field(tiff, TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT), 1);

    for (int64_t i = 0; done && i < pixels; i++)
        for (int channel = 0; channel < page->channels; channel++)
            page->samples[i * page->channels + channel] = (uint8_t)(colours[i] >> 8 * channel);
    free(colours);
    return done || fail(name);
}

/* `b` is room for a tile, or for a strip as a tile of the whole width, with every channel or one. */
static bool copy_block(TIFF *tiff, const image *b, const image *page, uint32_t x, uint32_t y, uint16_t channel)
{
    const int64_t sample = element_bytes(page->type), pixel = b->channels * sample;
    const int64_t rows = MIN(b->height, page->height - y), columns = MIN(b->width, page->width - x);
    const int64_t bytes = rows * b->width * pixel;

    if ((TIFFIsTiled(tiff)
             ? TIFFReadEncodedTile(tiff, TIFFComputeTile(tiff, x, y, 0, channel), b->samples, bytes)
             : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, y, channel), b->samples, bytes)) != bytes)
        return false;
    for (int64_t row = 0; row < rows; row++) {
        uint8_t *to = page->samples + (((y + row) * page->width + x) * page->channels + channel) * sample;

        for (int64_t column = 0; column < columns; column++, to += page->channels * sample)
            memcpy(to, b->samples + (row * b->width + column) * pixel, (size_t)pixel);
    }
    return true;
}

static bool copy_page(TIFF *tiff, const char *name, const image *page)
{
    const bool is_planar = short_field(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG) == PLANARCONFIG_SEPARATE;
    const int64_t height = long_field(tiff, TIFFIsTiled(tiff) ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, UINT32_MAX);
    image block = *page;

    block.width = TIFFIsTiled(tiff) ? long_field(tiff, TIFFTAG_TILEWIDTH, 0) : page->width;
    block.height = MIN(height, page->height);
    block.channels = is_planar ? 1 : page->channels;
    if (!image_check_size(&block, name) || !image_allocate(&block))
        return false;

    bool done = block.width > 0 && block.height > 0;

    for (int channel = 0; done && channel < page->channels; channel += block.channels)
        for (int64_t y = 0; done && y < page->height; y += block.height)
            for (int64_t x = 0; done && x < page->width; x += block.width)
                done = copy_block(tiff, &block, page, (uint32_t)x, (uint32_t)y, (uint16_t)channel);
    free(block.samples);
    return done || fail(name);
}

/* Passes over thumbnails and masks. */
static bool next_page(TIFF *tiff)
{
    while (TIFFReadDirectory(tiff))
        if (!(long_field(tiff, TIFFTAG_SUBFILETYPE, 0) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)))
            return true;
    return false;
}

static bool are_alike(const image *a, const image *b)
{
    return a->width == b->width && a->height == b->height && a->channels == b->channels &&
           a->type.kind == b->type.kind && a->type.number_bytes == b->type.number_bytes &&
           a->type.is_complex == b->type.is_complex;
}

static bool describe_pages(TIFF *tiff, const char *name, image *picture)
{
    image page;

    if (!describe_page(tiff, name, picture))
        return false;
    for (; next_page(tiff); picture->pages++) {
        if (!describe_page(tiff, name, &page))
            return false;
        if (!are_alike(picture, &page))
            return FAIL("%s has pages of different sizes or types; split it with tiffsplit", name);
    }
    picture->is_plain &= picture->pages == 1;
    return (!*cause && TIFFSetDirectory(tiff, 0)) || fail(name);
}

static bool read_pages(TIFF *tiff, const char *name, const image *picture)
{
    image page = *picture;

    page.pages = 1;
    for (int64_t i = 0; i < picture->pages; i++, page.samples += image_row_bytes(&page) * (size_t)page.height) {
        if (i > 0 && !next_page(tiff))
            return fail(name);
        if (!(needs_rendering(tiff) ? render_page : copy_page)(tiff, name, &page))
            return false;
    }
    return true;
}

bool image_read_tiff(const input *in, image *picture)
{
    const int descriptor = dup(in->descriptor);

    TIFFSetErrorHandler(on_error);
    TIFFSetWarningHandler(NULL); /* about tags that it does not know */

    TIFF *tiff = TIFFFdOpen(descriptor, in->name, "r");

    if (!tiff) {
        close(descriptor);
        return fail(in->name);
    }

    const bool done = describe_pages(tiff, in->name, picture) && image_check_size(picture, in->name) &&
                      image_allocate(picture) && read_pages(tiff, in->name, picture);

    TIFFClose(tiff);
    return done;
}
