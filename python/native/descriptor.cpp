#include "descriptor.h"

#include <nanobind/stl/vector.h>

#include <algorithm>

namespace nb = nanobind;

namespace
{

template <typename Enum> Enum constant(nb::handle source, const char *field)
{
    return static_cast<Enum>(nb::cast<int>(source.attr(field)));
}

// Returns how many there were.
int read_axes(nb::handle source, const char *field, int64_t (&target)[BRIM_MAX_RANK])
{
    std::vector<int64_t> values;
    if (!nb::try_cast(source.attr(field), values))
        throw nb::value_error("a length is too large");
    if (values.size() > BRIM_MAX_RANK)
        throw nb::value_error("at most 16 axes can be transformed, with at most 16 others longer than 1");
    std::copy(values.begin(), values.end(), target);
    return static_cast<int>(values.size());
}

} // namespace

Descriptor::Descriptor(nb::handle source)
{
    fft.size = sizeof fft;
    fft.kind = constant<brim_kind>(source, "kind");
    fft.direction = constant<brim_direction>(source, "direction");
    fft.precision = nb::cast<bool>(source.attr("double")) ? BRIM_DOUBLE : BRIM_FLOAT;
    fft.rank = read_axes(source, "n", fft.n);
    fft.batch = nb::cast<int64_t>(source.attr("batch"));
    fft.scale = nb::cast<double>(source.attr("scale"));
    fft.flags = nb::cast<bool>(source.attr("in_place")) ? BRIM_IN_PLACE : 0;
    if (!source.attr("layout").is_none())
        read_layout(source.attr("layout"));
    if (!source.attr("steps").is_none())
        read_steps(source.attr("steps"));
}

void Descriptor::read_layout(nb::handle source)
{
    layout.size = sizeof layout;
    read_axes(source, "in_stride", layout.in_stride);
    read_axes(source, "out_stride", layout.out_stride);
    layout.batch_rank = read_axes(source, "batch", layout.batch);
    read_axes(source, "batch_in_stride", layout.batch_in_stride);
    read_axes(source, "batch_out_stride", layout.batch_out_stride);
    fft.layout = &layout;
}

void Descriptor::read_steps(nb::handle source)
{
    steps.size = sizeof steps;
    steps.input = constant<brim_input>(source, "input");
    steps.input_zero = nb::cast<double>(source.attr("input_zero"));
    read_axes(source, "input_length", steps.input_length);
    steps.hop = nb::cast<int64_t>(source.attr("hop"));
    window = nb::cast<std::vector<double>>(source.attr("window"));
    steps.window[0] = window.empty() ? nullptr : window.data();
    steps.output = constant<brim_output>(source, "output");
    steps.centered = nb::cast<bool>(source.attr("centered"));
    fft.steps = &steps;
}
