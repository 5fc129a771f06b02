#ifndef BRIMSTONE_PYTHON_DESCRIPTOR_H
#define BRIMSTONE_PYTHON_DESCRIPTOR_H

#include <brimstone.h>
#include <nanobind/nanobind.h>

#include <complex>
#include <list>
#include <vector>

// Keeps the brim_factors that it has read, from lists of brimstone._descriptor.Factor.
class Factors
{
  public:
    // `target` has room for so many.
    void read_list(nanobind::handle source, const brim_factor **target, size_t room);

  private:
    struct Factor {
        brim_factor descriptor{};
        std::vector<int64_t> stride;
        nanobind::bytes values;
    };

    std::list<Factor> factors;
};

// The same for the brim_steps of a Steps, or of None.
class Steps
{
  public:
    const brim_steps *read_from(nanobind::handle source, brim_precision precision);

  private:
    brim_steps steps{};
    std::vector<double> window;
    std::vector<std::complex<float>> float_spectrum;
    std::vector<std::complex<double>> double_spectrum;
    Factors factors;
};

// A brim_fft with all that it points at, read from a brimstone._descriptor.Descriptor.
class Descriptor
{
  public:
    explicit Descriptor(nanobind::handle source);
    Descriptor(const Descriptor &) = delete;
    Descriptor &operator=(const Descriptor &) = delete;

    const brim_fft *get() const
    {
        return &fft;
    }

  private:
    brim_fft fft{};
    brim_layout layout{};
    Steps steps;
};

// The same for a brim_convolution, from a ConvolutionDescriptor.
class ConvolutionDescriptor
{
  public:
    explicit ConvolutionDescriptor(nanobind::handle source);
    ConvolutionDescriptor(const ConvolutionDescriptor &) = delete;
    ConvolutionDescriptor &operator=(const ConvolutionDescriptor &) = delete;

    const brim_convolution *get() const
    {
        return &convolution;
    }

  private:
    brim_convolution convolution{};
    brim_layout layout{}, taps_layout{};
};

// The same for a brim_stft, from an StftDescriptor.
class StftDescriptor
{
  public:
    explicit StftDescriptor(nanobind::handle source);
    StftDescriptor(const StftDescriptor &) = delete;
    StftDescriptor &operator=(const StftDescriptor &) = delete;

    const brim_stft *get() const
    {
        return &stft;
    }

  private:
    brim_stft stft{};
    brim_layout layout{};
    Steps steps;
};

// The same for a brim_istft, from an IstftDescriptor.
class IstftDescriptor
{
  public:
    explicit IstftDescriptor(nanobind::handle source);
    IstftDescriptor(const IstftDescriptor &) = delete;
    IstftDescriptor &operator=(const IstftDescriptor &) = delete;

    const brim_istft *get() const
    {
        return &istft;
    }

  private:
    brim_istft istft{};
    brim_layout layout{};
    std::vector<double> window;
    Factors factors;
};

#endif
