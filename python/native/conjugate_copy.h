#ifndef BRIMSTONE_PYTHON_CONJUGATE_COPY_H
#define BRIMSTONE_PYTHON_CONJUGATE_COPY_H

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

// Sets some elements of a complex array in host memory to the conjugates of others.
class ConjugateCopy
{
  public:
    // Evenly spaced indices along one axis, in elements: their count, then the offset and stride of the targets, then
    // those of the sources.
    using Run = std::array<int64_t, 5>;
    using Axis = std::vector<Run>;
    // Every combination of one index from each axis. The last axis is the innermost loop.
    using Region = std::vector<Axis>;

    // An element has 4, 8 or 16 bytes.
    ConjugateCopy(size_t element_bytes, std::vector<Region> to_fill);
    void execute(void *array) const;

  private:
    void (*copy)(const Region &, void *array);
    std::vector<Region> regions;
};

#endif
