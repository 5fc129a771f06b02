#include "descriptor.h"

#include <nanobind/stl/complex.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <string>

namespace nb = nanobind;

namespace
{

template <typename T> T read(nb::handle source, const char *field)
{
    return nb::cast<T>(source.attr(field));
}

// Returns how many there were.
template <typename T, size_t room> int read_axes(nb::handle source, const char *field, T (&target)[room])
{
    const auto values = read<std::vector<T>>(source, field);
    if (values.size() > room)
        throw nb::value_error("more than 16 axes are transformed, or more than 16 are not");
    std::copy(values.begin(), values.end(), target);
    return static_cast<int>(values.size());
}

const brim_layout *read_layout(nb::handle source, brim_layout &layout)
{
    layout.size = sizeof layout;
    read_axes(source, "in_stride", layout.in_stride);
    read_axes(source, "out_stride", layout.out_stride);
    layout.batch_rank = read_axes(source, "batch", layout.batch);
    read_axes(source, "batch_in_stride", layout.batch_in_stride);
    read_axes(source, "batch_out_stride", layout.batch_out_stride);
    return &layout;
}

} // namespace

Descriptor::Descriptor(nb::handle source)
{
    fft.size = sizeof fft;
    fft.kind = read<brim_kind>(source, "kind");
    fft.direction = read<brim_direction>(source, "direction");
    fft.precision = read<brim_precision>(source, "precision");
    fft.rank = read_axes(source, "n", fft.n);
    fft.batch = read<int64_t>(source, "batch");
    fft.scale = read<double>(source, "scale");
    fft.flags = read<bool>(source, "in_place") ? BRIM_IN_PLACE : 0;
    fft.flags |= read<bool>(source, "split_input") ? BRIM_SPLIT_INPUT : 0;
    fft.flags |= read<bool>(source, "orthogonal") ? BRIM_ORTHOGONAL : 0;
    read_axes(source, "r2r", fft.r2r);
    if (!source.attr("layout").is_none())
        fft.layout = read_layout(source.attr("layout"), layout);
    fft.steps = steps.read_from(source.attr("steps"), fft.precision);
}

const brim_steps *Steps::read_from(nb::handle source, brim_precision precision)
{
    if (source.is_none())
        return nullptr;
    steps.size = sizeof steps;
    steps.input = read<brim_input>(source, "input");
    steps.input_zero = read<double>(source, "input_zero");
    read_axes(source, "input_length", steps.input_length);
    steps.hop = read<int64_t>(source, "hop");
    window = read<std::vector<double>>(source, "window");
    steps.window[0] = window.empty() ? nullptr : window.data();
    double_spectrum = read<std::vector<std::complex<double>>>(source, "spectrum");
    float_spectrum = read<std::vector<std::complex<float>>>(source, "spectrum");
    if (!double_spectrum.empty())
        steps.spectrum = precision == BRIM_DOUBLE ? static_cast<void *>(double_spectrum.data()) : float_spectrum.data();
    steps.output = read<brim_output>(source, "output");
    steps.centered = read<bool>(source, "centered");
    steps.storage = read<brim_storage>(source, "storage");
    steps.centered_input = read<bool>(source, "centered_input");
    read_axes(source, "input_modes", steps.input_modes);
    read_axes(source, "output_modes", steps.output_modes);
    factors.read_list(source.attr("before"), steps.before, BRIM_MAX_FACTORS);
    factors.read_list(source.attr("after"), steps.after, BRIM_MAX_FACTORS);
    return &steps;
}

void Factors::read_list(nb::handle source, const brim_factor **target, size_t room)
{
    if (nb::len(source) > room)
        throw nb::value_error(("an array has more than " + std::to_string(room) + " factors").c_str());
    for (size_t i = 0; i < nb::len(source); i++) {
        const nb::object given = source[i];
        Factor &factor = factors.emplace_back();
        brim_factor &descriptor = factor.descriptor;

        factor.stride = read<std::vector<int64_t>>(given, "stride");
        factor.values = read<nb::bytes>(given, "values");
        descriptor.size = sizeof descriptor;
        descriptor.flags = read<bool>(given, "complex") ? BRIM_COMPLEX : 0;
        descriptor.rank = read_axes(given, "shape", descriptor.shape);
        descriptor.stride = factor.stride.empty() ? nullptr : factor.stride.data();
        descriptor.values = factor.values.size() ? factor.values.data() : nullptr;
        target[i] = &descriptor;
    }
}

ConvolutionDescriptor::ConvolutionDescriptor(nb::handle source)
{
    convolution.size = sizeof convolution;
    convolution.mode = read<brim_mode>(source, "mode");
    convolution.precision = read<brim_precision>(source, "precision");
    convolution.flags = read<bool>(source, "complex") ? BRIM_COMPLEX : 0;
    convolution.flags |= read<bool>(source, "correlate") ? BRIM_CORRELATE : 0;
    convolution.flags |= read<bool>(source, "sum_batch") ? BRIM_SUM_BATCH : 0;
    convolution.rank = read_axes(source, "n", convolution.n);
    read_axes(source, "taps", convolution.taps);
    convolution.input = read<brim_input>(source, "input");
    convolution.storage = read<brim_storage>(source, "storage");
    convolution.layout = read_layout(source.attr("layout"), layout);
    convolution.taps_layout = read_layout(source.attr("taps_layout"), taps_layout);
    read_axes(source, "start", convolution.start);
    read_axes(source, "length", convolution.length);
}

StftDescriptor::StftDescriptor(nb::handle source)
{
    stft.size = sizeof stft;
    stft.precision = read<brim_precision>(source, "precision");
    stft.flags = read<bool>(source, "complex") ? BRIM_COMPLEX : 0;
    stft.n = read<int64_t>(source, "n");
    stft.hop = read<int64_t>(source, "hop");
    stft.length = read<int64_t>(source, "length");
    stft.padding = read<int64_t>(source, "padding");
    stft.pad = read<brim_pad>(source, "pad");
    stft.scale = read<double>(source, "scale");
    stft.steps = steps.read_from(source.attr("steps"), stft.precision);
    stft.layout = read_layout(source.attr("layout"), layout);
}

IstftDescriptor::IstftDescriptor(nb::handle source) : window(read<std::vector<double>>(source, "window"))
{
    istft.size = sizeof istft;
    istft.precision = read<brim_precision>(source, "precision");
    istft.flags = read<bool>(source, "complex") ? BRIM_COMPLEX : 0;
    istft.flags |= read<bool>(source, "overlap_add") ? BRIM_OVERLAP_ADD : 0;
    istft.n = static_cast<int64_t>(window.size());
    istft.hop = read<int64_t>(source, "hop");
    istft.frames = read<int64_t>(source, "frames");
    istft.start = read<int64_t>(source, "start");
    istft.length = read<int64_t>(source, "length");
    istft.scale = read<double>(source, "scale");
    istft.window = window.data();
    istft.layout = read_layout(source.attr("layout"), layout);
    factors.read_list(source.attr("before"), &istft.before, 1);
    factors.read_list(source.attr("after"), &istft.after, 1);
}
