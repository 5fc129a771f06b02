/* Separates a few packed channels into a row for each, or interleaves them again.
 *
 * Either is a transposition. Zipping the two halves of an array doubles each index, modulo one less than its length,
 * and unzipping halves it. A block of 2^m pixels is therefore separated by m zips, however many channels it has; and
 * one of 2^m channels by m unzips, however many pixels. */
#ifndef BRIM_CPU_KERNELS_CHANNELS_H
#define BRIM_CPU_KERNELS_CHANNELS_H

#include "cpu/kernels/bundles.h"
#include "cpu/kernels/prefetch.h"
#include "cpu/kernels/tile_kernels.h"

/* How far ahead a far array is prefetched: further hides more waiting, and takes more of the first cache level. */
enum { PIXELS_AHEAD_BYTES = 4096, ROW_AHEAD_BYTES = 512 };

/* The same patterns as for reals, on complex numbers. */
#define EVEN_NUMBERS(i) (2 * (i) - (i) % 2)
#define ODD_NUMBERS(i) (EVEN_NUMBERS(i) + 2)
#define WOVEN_NUMBERS_LOW(i) ((i) / 4 * 2 + (i) % 2 + (i) / 2 % 2 * PARTS)
#define WOVEN_NUMBERS_HIGH(i) (WOVEN_NUMBERS_LOW((i) + PARTS) % (2 * PARTS))

INLINE void zip_vectors(vector *x, int count, bool reals, bool unzips)
{
    vector y[2 * MOST_SHUFFLED_CHANNELS];

    UNROLLED_LATE
    for (int i = 0; i < count / 2; i++) {
        const vector a = x[unzips ? 2 * i : i];
        const vector b = x[unzips ? 2 * i + 1 : count / 2 + i];

        if (unzips) {
            y[i] = reals ? SHUFFLE(a, b, EVENS) : SHUFFLE(a, b, EVEN_NUMBERS);
            y[count / 2 + i] = reals ? SHUFFLE(a, b, ODDS) : SHUFFLE(a, b, ODD_NUMBERS);
        } else {
            y[2 * i] = reals ? SHUFFLE(a, b, WOVEN_LOW) : SHUFFLE(a, b, WOVEN_NUMBERS_LOW);
            y[2 * i + 1] = reals ? SHUFFLE(a, b, WOVEN_HIGH) : SHUFFLE(a, b, WOVEN_NUMBERS_HIGH);
        }
    }
    UNROLLED_LATE
    for (int i = 0; i < count; i++)
        x[i] = y[i];
}

/* Of a later block than that `at` bytes into each row. */
INLINE void prefetch_block(const patch *p, ptrdiff_t at, int channels, int bytes)
{
    prefetch_run((uintptr_t)p->data + (uintptr_t)(at * channels + PIXELS_AHEAD_BYTES), channels * bytes);
    UNROLLED_LATE
    for (int c = 0; c < channels; c++)
        prefetch_run((uintptr_t)p->staging + (uintptr_t)(c * p->staging_pitch + at + ROW_AHEAD_BYTES), bytes);
}

/* The last block steps back. */
INLINE void shuffle_blocks(const patch p, int channels, bool reals, bool separates, bool far)
{
    const int depth = channel_block_vectors(channels);
    const int pixels = depth * (reals ? PARTS : LANES);
    const bool by_channels = (channels & (channels - 1)) == 0 && channels < pixels;
    const int rounds = __builtin_ctz((unsigned)(by_channels ? channels : pixels));
    const ptrdiff_t last = (p.count - pixels) * (reals ? REAL_BYTES : COMPLEX_BYTES);

    for (ptrdiff_t next = 0; next < last + depth * VECTOR_BYTES; next += depth * VECTOR_BYTES) {
        const ptrdiff_t at = next < last ? next : last;
        char *place[2][2 * MOST_SHUFFLED_CHANNELS];
        vector x[2 * MOST_SHUFFLED_CHANNELS];

        if (far)
            prefetch_block(&p, at, channels, depth * VECTOR_BYTES);
        UNROLLED_LATE
        for (ptrdiff_t i = 0; i < channels * depth; i++) {
            place[true][i] = p.data + at * channels + i * VECTOR_BYTES;
            place[false][i] = p.staging + i / depth * p.staging_pitch + at + i % depth * VECTOR_BYTES;
            x[i] = loaded_once(load_vector(place[separates][i]));
        }
        UNROLLED_LATE
        for (int round = 0; round < rounds; round++)
            zip_vectors(x, channels * depth, reals, by_channels == separates);
        UNROLLED_LATE
        for (int i = 0; i < channels * depth; i++)
            store_vector(place[!separates][i], x[i]);
    }
}

/* If the patch has that many. */
INLINE void shuffle_if(const patch *p, int channels, bool reals, bool separates, bool far)
{
    if (p->rows != channels)
        return;
    if (reals)
        separates ? shuffle_blocks(*p, channels, true, true, far) : shuffle_blocks(*p, channels, true, false, far);
    else
        separates ? shuffle_blocks(*p, channels, false, true, far) : shuffle_blocks(*p, channels, false, false, far);
}

static void shuffle_channels(const patch *p, bool reals, bool separates, bool far)
{
    _Static_assert(MOST_SHUFFLED_CHANNELS == 8, "each count is listed");
    shuffle_if(p, 2, reals, separates, far);
    shuffle_if(p, 3, reals, separates, far);
    shuffle_if(p, 4, reals, separates, far);
    shuffle_if(p, 5, reals, separates, far);
    shuffle_if(p, 6, reals, separates, far);
    shuffle_if(p, 7, reals, separates, far);
    shuffle_if(p, 8, reals, separates, far);
}

#endif
