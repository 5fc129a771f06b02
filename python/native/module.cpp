// The public C interface as Python objects. Arrays and streams are passed as addresses: the package around this module
// has checked every array's type, shape and strides, and keeps it alive.
#include "conjugate_copy.h"
#include "descriptor.h"
#include "failure.h"
#include "gil.h"
#include "numpy_arrays.h"

#include <nanobind/stl/array.h>
#include <nanobind/stl/complex.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <cstring>

namespace nb = nanobind;

// threadpoolctl tells this module from others of the same name by this symbol.
extern "C" BRIM_API void brimstone_python_module()
{
}

namespace
{

using Unlocked = nb::call_guard<WithoutGil>;

void raise_in_python(const std::exception_ptr &thrown, void * /*payload*/)
{
    try {
        std::rethrow_exception(thrown);
    } catch (const Failure &failure) {
        PyErr_SetString(exception_for(failure.status), brim_last_error());
    }
}

void *pointer_to(uintptr_t address)
{
    return reinterpret_cast<void *>(address);
}

struct Device {
    Device(const std::string &name, int threads)
    {
        if (name != "cpu")
            WithoutGil::wait_at_exit();

        const WithoutGil unlocked;
        check(brim_device_open(&handle.pointer, name.c_str()));
        check(brim_device_set_threads(handle.pointer, threads));
        info.size = sizeof info;
        check(brim_device_describe(handle.pointer, &info));
        handle.gpu_process = info.type == BRIM_DEVICE_CPU ? 0 : getpid();
    }

    void scale(brim_scaling_kind kind, brim_precision precision, int64_t count, int64_t increment,
               std::complex<double> alpha, uintptr_t x, uintptr_t stream) const
    {
        const brim_scaling scaling = {sizeof scaling, kind, precision, count, increment, {alpha.real(), alpha.imag()}};
        check(brim_scale(handle.pointer, &scaling, pointer_to(x), pointer_to(stream)));
    }

    Handle<brim_device, brim_device_close> handle;
    brim_device_info info{};
};

struct Plan {
    template <typename Fields>
    Plan(const Device &device, brim_status (*create)(brim_plan **, brim_device *, const Fields *), const Fields *fields)
    {
        const WithoutGil unlocked;
        handle.gpu_process = device.handle.gpu_process;
        check(create(&handle.pointer, device.handle.pointer, fields));
    }

    Plan(const Device &device, nb::handle descriptor) : Plan(device, brim_plan_fft, Descriptor(descriptor).get())
    {
    }

    brim_run run_on(uintptr_t stream, uintptr_t workspace) const
    {
        brim_run run{};
        run.size = sizeof run;
        run.stream = pointer_to(stream);
        run.workspace = pointer_to(workspace);
        run.workspace_bytes = workspace ? brim_plan_workspace_size(handle.pointer) : 0;
        return run;
    }

    void prepare_filter(uintptr_t taps, uintptr_t filter, uintptr_t stream, uintptr_t workspace) const
    {
        const brim_run run = run_on(stream, workspace);
        check(brim_prepare_filter(handle.pointer, pointer_to(taps), pointer_to(filter), &run));
    }

    void convolve(uintptr_t in, uintptr_t out, uintptr_t filter, uintptr_t stream, uintptr_t workspace) const
    {
        brim_run run = run_on(stream, workspace);
        run.filter = pointer_to(filter);
        check(brim_execute(handle.pointer, pointer_to(in), pointer_to(out), &run));
    }

    void execute(uintptr_t in, uintptr_t out, uintptr_t stream, uintptr_t workspace) const
    {
        convolve(in, out, 0, stream, workspace);
    }

    void execute_with_factors(uintptr_t in, uintptr_t out, const std::vector<uintptr_t> &before,
                              const std::vector<uintptr_t> &after, uintptr_t stream, uintptr_t workspace) const
    {
        const auto pointers_to = [](const std::vector<uintptr_t> &addresses) {
            std::array<const void *, BRIM_MAX_FACTORS> pointers{};
            for (size_t i = 0; i < addresses.size(); i++)
                pointers.at(i) = pointer_to(addresses[i]);
            return pointers;
        };
        const auto of_input = pointers_to(before), of_output = pointers_to(after);
        brim_run run = run_on(stream, workspace);
        run.before = before.empty() ? nullptr : of_input.data();
        run.after = after.empty() ? nullptr : of_output.data();
        check(brim_execute(handle.pointer, pointer_to(in), pointer_to(out), &run));
    }

    void execute_split(uintptr_t in_real, uintptr_t in_imaginary, uintptr_t out, uintptr_t stream) const
    {
        const brim_run run = run_on(stream, 0);
        check(brim_execute_split(handle.pointer, pointer_to(in_real), pointer_to(in_imaginary), pointer_to(out),
                                 nullptr, &run));
    }

    Handle<brim_plan, brim_plan_destroy> handle;
};

struct Pipeline {
    Pipeline(const Device &device, nb::handle descriptor, brim_fold fold, int64_t fold_frames)
    {
        const Descriptor fft(descriptor);
        const brim_pipeline_options options = {sizeof options, 0, fold, fold_frames};
        const WithoutGil unlocked;
        handle.gpu_process = device.handle.gpu_process;
        check(brim_pipeline_create(&handle.pointer, device.handle.pointer, fft.get(), &options));
    }

    using Rows = std::tuple<int64_t, int64_t, int64_t>;

    Rows process(uintptr_t samples, int64_t count, uintptr_t out, size_t out_bytes) const
    {
        brim_block rows{};
        rows.size = sizeof rows;
        check(brim_pipeline_process(handle.pointer, pointer_to(samples), count, pointer_to(out), out_bytes, &rows,
                                    BRIM_WAIT));
        return {rows.count, rows.first_sample, rows.frames};
    }

    Rows finish(uintptr_t out, size_t out_bytes) const
    {
        brim_block row{};
        row.size = sizeof row;
        check(brim_pipeline_finish(handle.pointer));
        const brim_status status = brim_pipeline_receive(handle.pointer, &row, BRIM_WAIT);
        if (status == BRIM_END)
            return {};
        check(status);
        if (row.bytes > out_bytes)
            throw nb::value_error("out has no room for the last row");
        std::memcpy(pointer_to(out), row.data, row.bytes);
        return {row.count, row.first_sample, row.frames};
    }

    Handle<brim_pipeline, brim_pipeline_destroy> handle;
};

nb::tuple describe_device(int index)
{
    brim_device_info info{};
    info.size = sizeof info;
    {
        const WithoutGil unlocked;
        check(brim_device_list(index, &info));
    }
    return nb::make_tuple(+info.name, +info.model, +info.architecture, info.memory_bytes);
}

template <typename Enum>
void define_enum(nb::module_ &m, const char *name, std::initializer_list<std::pair<const char *, Enum>> members)
{
    nb::enum_<Enum> type(m, name, nb::is_arithmetic());
    for (const auto &[member, value] : members)
        type.value(member, value);
}

void define_constants(nb::module_ &m)
{
#define MEMBER(prefix, name) {#name, prefix##name}
    define_enum<brim_kind>(m, "Kind", {MEMBER(BRIM_, C2C), MEMBER(BRIM_, R2C), MEMBER(BRIM_, C2R), MEMBER(BRIM_, R2R)});
    define_enum<brim_r2r>(m, "R2r",
                          {MEMBER(BRIM_, DCT1), MEMBER(BRIM_, DCT2), MEMBER(BRIM_, DCT3), MEMBER(BRIM_, DCT4),
                           MEMBER(BRIM_, DST1), MEMBER(BRIM_, DST2), MEMBER(BRIM_, DST3), MEMBER(BRIM_, DST4)});
    define_enum<brim_precision>(m, "Precision", {MEMBER(BRIM_, FLOAT), MEMBER(BRIM_, DOUBLE)});
    define_enum<brim_direction>(m, "Direction", {MEMBER(BRIM_, FORWARD), MEMBER(BRIM_, INVERSE)});
    define_enum<brim_input>(m, "Input",
                            {MEMBER(BRIM_INPUT_, FLOATING), MEMBER(BRIM_INPUT_, INT8), MEMBER(BRIM_INPUT_, UINT8),
                             MEMBER(BRIM_INPUT_, INT16), MEMBER(BRIM_INPUT_, UINT16), MEMBER(BRIM_INPUT_, INT32),
                             MEMBER(BRIM_INPUT_, HALF), MEMBER(BRIM_INPUT_, BFLOAT16)});
    define_enum<brim_storage>(
        m, "Storage", {MEMBER(BRIM_STORE_, FLOATING), MEMBER(BRIM_STORE_, HALF), MEMBER(BRIM_STORE_, BFLOAT16)});
    define_enum<brim_output>(
        m, "Output", {MEMBER(BRIM_OUTPUT_, VALUES), MEMBER(BRIM_OUTPUT_, POWER), MEMBER(BRIM_OUTPUT_, DECIBELS)});
    define_enum<brim_mode>(m, "Mode",
                           {MEMBER(BRIM_, FULL), MEMBER(BRIM_, SAME), MEMBER(BRIM_, VALID), MEMBER(BRIM_, CAUSAL),
                            MEMBER(BRIM_, CIRCULAR)});
    define_enum<brim_pad>(m, "Pad",
                          {MEMBER(BRIM_PAD_, ZEROS), MEMBER(BRIM_PAD_, REFLECT), MEMBER(BRIM_PAD_, REPLICATE),
                           MEMBER(BRIM_PAD_, CIRCULAR)});
    define_enum<brim_fold>(m, "Fold", {MEMBER(BRIM_FOLD_, NONE), MEMBER(BRIM_FOLD_, MEAN), MEMBER(BRIM_FOLD_, MAX)});
    define_enum<brim_scaling_kind>(
        m, "ScalingKind",
        {MEMBER(BRIM_, REAL_BY_REAL), MEMBER(BRIM_, COMPLEX_BY_REAL), MEMBER(BRIM_, COMPLEX_BY_COMPLEX)});
#undef MEMBER
    m.attr("MAX_RANK") = BRIM_MAX_RANK;
    m.attr("MAX_FACTORS") = BRIM_MAX_FACTORS;
    m.attr("MAX_LENGTH") = BRIM_MAX_LENGTH;
    m.attr("MAX_ELEMENTS") = BRIM_MAX_ELEMENTS;
}

} // namespace

NB_MODULE(_native, m)
{
    nb::set_leak_warnings(false); // the plan cache lives as long as the interpreter
    nb::register_exception_translator(raise_in_python);
    import_numpy();
    define_constants(m);
    m.def("version", brim_version);
    m.def("device_count", brim_device_count, Unlocked());
    m.def("describe_device", describe_device);
    m.def("gpu_failure", brim_gpu_failure, Unlocked());
    m.def("next_fast_length", brim_next_fast_length);
    m.def("address", address_of);

    nb::class_<Device>(m, "Device")
        .def(nb::init<const std::string &, int>())
        .def_prop_ro("name", [](const Device &d) { return +d.info.name; })
        .def_prop_ro("threads", [](const Device &d) { return d.info.threads; })
        .def("scale", &Device::scale, Unlocked())
        .def(
            "synchronize",
            [](const Device &d, uintptr_t stream) {
                check(brim_stream_synchronize(d.handle.pointer, pointer_to(stream)));
            },
            Unlocked())
        .def(
            "register_host",
            [](const Device &d, uintptr_t memory, size_t bytes) {
                check(brim_register_host(d.handle.pointer, pointer_to(memory), bytes));
            },
            Unlocked())
        .def(
            "unregister_host",
            [](const Device &d, uintptr_t memory) { brim_unregister_host(d.handle.pointer, pointer_to(memory)); },
            Unlocked())
        .def(
            "trim", [](const Device &d) { brim_device_trim(d.handle.pointer); }, Unlocked());

    nb::class_<Plan>(m, "Plan")
        .def(nb::init<const Device &, nb::handle>())
        .def_static("convolution",
                    [](const Device &device, nb::handle descriptor) {
                        return new Plan(device, brim_plan_convolution, ConvolutionDescriptor(descriptor).get());
                    })
        .def_static("stft",
                    [](const Device &device, nb::handle descriptor) {
                        return new Plan(device, brim_plan_stft, StftDescriptor(descriptor).get());
                    })
        .def_static("istft",
                    [](const Device &device, nb::handle descriptor) {
                        return new Plan(device, brim_plan_istft, IstftDescriptor(descriptor).get());
                    })
        .def("prepare_filter", &Plan::prepare_filter, Unlocked())
        .def("convolve", &Plan::convolve, Unlocked())
        .def("execute", &Plan::execute, Unlocked())
        .def(
            "small_call",
            [](const Plan &p, nb::handle x, nb::handle out, std::optional<ConjugateCopy> afterwards) {
                return SmallCall(p.handle.pointer, std::move(afterwards), x, out);
            },
            nb::arg(), nb::arg(), nb::arg("afterwards") = nb::none(), nb::keep_alive<0, 1>())
        .def("execute_with_factors", &Plan::execute_with_factors, Unlocked())
        .def("execute_split", &Plan::execute_split, Unlocked())
        .def_prop_ro("workspace_bytes", [](const Plan &p) { return brim_plan_workspace_size(p.handle.pointer); })
        .def_prop_ro("filter_bytes", [](const Plan &p) { return brim_plan_filter_size(p.handle.pointer); })
        .def_prop_ro("memory_bytes", [](const Plan &p) { return brim_plan_memory_size(p.handle.pointer); })
        .def_prop_ro("description", [](const Plan &p) { return brim_plan_describe(p.handle.pointer); });

    nb::class_<SmallCall>(m, "SmallCall").def("run", &SmallCall::run, nb::arg().none(), nb::arg().none());

    nb::class_<Pipeline>(m, "Pipeline")
        .def(nb::init<const Device &, nb::handle, brim_fold, int64_t>())
        .def("process", &Pipeline::process, Unlocked())
        .def("finish", &Pipeline::finish, Unlocked());

    nb::class_<ConjugateCopy>(m, "ConjugateCopy")
        .def(nb::init<size_t, std::vector<ConjugateCopy::Region>>())
        .def(
            "execute", [](const ConjugateCopy &copy, uintptr_t array) { copy.execute(pointer_to(array)); }, Unlocked());
}
