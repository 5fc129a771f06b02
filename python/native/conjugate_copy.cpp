#include "conjugate_copy.h"

#include <cstring>
#include <utility>

namespace
{

// A complex number as two words, so that conjugating it is one load, one exclusive or and one store.
template <typename Word> struct Complex {
    using Pair [[gnu::vector_size(2 * sizeof(Word))]] = Word;
    Word parts[2];

    void set_to_conjugate(const Complex &other)
    {
        Pair pair;
        std::memcpy(&pair, &other, sizeof pair);
        pair ^= Pair{0, Word{1} << (8 * sizeof(Word) - 1)};
        std::memcpy(this, &pair, sizeof pair);
    }
};

using Axis = ConjugateCopy::Axis;

template <typename T> void copy_line(const Axis &axis, T *to, const T *from)
{
    for (const auto [count, to_offset, to_stride, from_offset, from_stride] : axis) {
#pragma GCC unroll 4
        for (int64_t i = 0; i < count; i++)
            to[to_offset + i * to_stride].set_to_conjugate(from[from_offset + i * from_stride]);
    }
}

template <typename T> void copy_axes(const Axis *axis, const Axis *last, T *to, const T *from)
{
    for (const auto [count, to_offset, to_stride, from_offset, from_stride] : *axis) {
        for (int64_t i = 0; i < count; i++) {
            T *inner_to = to + to_offset + i * to_stride;
            const T *inner_from = from + from_offset + i * from_stride;
            if (axis + 1 == last)
                copy_line(*last, inner_to, inner_from);
            else
                copy_axes(axis + 1, last, inner_to, inner_from);
        }
    }
}

template <typename Word> void copy_region(const ConjugateCopy::Region &region, void *array)
{
    auto *origin = static_cast<Complex<Word> *>(array);
    if (region.size() == 1)
        copy_line(region.front(), origin, origin);
    else
        copy_axes(&region.front(), &region.back(), origin, origin);
}

} // namespace

ConjugateCopy::ConjugateCopy(size_t element_bytes, std::vector<Region> to_fill)
    : copy(element_bytes == 16  ? copy_region<uint64_t>
           : element_bytes == 8 ? copy_region<uint32_t>
                                : copy_region<uint16_t>),
      regions(std::move(to_fill))
{
}

void ConjugateCopy::execute(void *array) const
{
    for (const Region &region : regions)
        copy(region, array);
}
