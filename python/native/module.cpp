// The public C interface as Python objects. The package around it has checked every array's type, shape and strides.
#include "descriptor.h"

#include <nanobind/ndarray.h>
#include <nanobind/stl/complex.h>
#include <nanobind/stl/string.h>

#include <algorithm>
#include <cstring>
#include <memory>

namespace nb = nanobind;
using namespace nb::literals;

namespace
{

using Readable = nb::ndarray<nb::ro>;
using Writable = nb::ndarray<>;
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;
template <typename T> using Owned = std::unique_ptr<T, void (*)(T *)>;

// A status whose message is still this thread's latest.
struct Failure : std::exception {
    explicit Failure(brim_status failed) : status(failed)
    {
    }
    brim_status status;
};

void check(brim_status status)
{
    if (status != BRIM_OK)
        throw Failure(status);
}

void raise_in_python(const std::exception_ptr &thrown, void * /*payload*/)
{
    try {
        std::rethrow_exception(thrown);
    } catch (const Failure &failure) {
        PyObject *type = failure.status == BRIM_ERROR_MEMORY ? PyExc_MemoryError : PyExc_RuntimeError;
        if (failure.status == BRIM_ERROR_ARGUMENT || failure.status == BRIM_ERROR_LIMIT)
            type = PyExc_ValueError;
        PyErr_SetString(type, brim_last_error());
    }
}

brim_stream stream_from(uintptr_t handle)
{
    return reinterpret_cast<brim_stream>(handle);
}

struct Device {
    Device(const std::string &name, int threads)
    {
        brim_device *opened;
        check(brim_device_open(&opened, name.c_str()));
        handle.reset(opened);
        check(brim_device_set_threads(opened, threads));
    }

    void scale(const Writable &x, int64_t offset, int64_t count, int64_t increment, int kind,
               std::complex<double> alpha, uintptr_t stream) const
    {
        const size_t number_bytes = kind == BRIM_REAL_BY_REAL ? x.itemsize() : x.itemsize() / 2;
        const brim_precision precision = number_bytes == sizeof(double) ? BRIM_DOUBLE : BRIM_FLOAT;
        const brim_scaling scaling = {sizeof scaling, static_cast<brim_scaling_kind>(kind), precision, count,
                                      increment,      {alpha.real(), alpha.imag()}};
        char *first = static_cast<char *>(x.data()) + offset * static_cast<int64_t>(x.itemsize());
        check(brim_scale(handle.get(), &scaling, first, stream_from(stream)));
    }

    Owned<brim_device> handle{nullptr, brim_device_close};
};

struct Transform {
    Transform(const Device &device, nb::handle descriptor)
    {
        const Descriptor fft(descriptor);
        const nb::gil_scoped_release unlocked;
        brim_plan *plan;
        check(brim_plan_fft(&plan, device.handle.get(), fft.get()));
        handle.reset(plan);
    }

    void execute(const Readable &in, const Writable &out, uintptr_t stream, const Writable &workspace) const
    {
        const brim_run run = {sizeof run, stream_from(stream), workspace.is_valid() ? workspace.data() : nullptr,
                              workspace.is_valid() ? workspace.nbytes() : 0, 0};
        check(brim_execute(handle.get(), in.data(), out.data(), &run));
    }

    Owned<brim_plan> handle{nullptr, brim_plan_destroy};
};

struct Pipeline {
    Pipeline(const Device &device, nb::handle descriptor, int fold, int64_t fold_frames)
    {
        const Descriptor fft(descriptor);
        const brim_pipeline_options options = {sizeof options, 0, static_cast<brim_fold>(fold), fold_frames};
        const nb::gil_scoped_release unlocked;
        brim_pipeline *pipeline;
        check(brim_pipeline_create(&pipeline, device.handle.get(), fft.get(), &options));
        handle.reset(pipeline);
    }

    size_t feed(const nb::ndarray<const uint8_t, nb::ndim<1>, nb::c_contig, nb::device::cpu> &bytes) const
    {
        brim_block block{};
        block.size = sizeof block;
        check(brim_pipeline_acquire(handle.get(), &block, BRIM_NO_WAIT));
        const size_t taken = std::min(block.bytes, bytes.size());
        std::memcpy(block.data, bytes.data(), taken);
        check(brim_pipeline_submit(handle.get(), static_cast<int64_t>(taken / (block.bytes / block.count))));
        return taken;
    }

    nb::object receive() const
    {
        brim_block block{};
        block.size = sizeof block;
        brim_status status;
        {
            const nb::gil_scoped_release unlocked;
            status = brim_pipeline_receive(handle.get(), &block, BRIM_WAIT_IF_FULL);
        }
        if (status == BRIM_NOT_READY || status == BRIM_END)
            return nb::none();
        check(status);
        return nb::make_tuple(nb::bytearray(block.data, block.bytes), block.count, block.first_sample, block.frames);
    }

    Owned<brim_pipeline> handle{nullptr, brim_pipeline_destroy};
};

nb::list list_devices()
{
    nb::list devices;
    for (int index = 0; index < brim_device_count(); index++) {
        brim_device_info info{};
        info.size = sizeof info;
        check(brim_device_list(index, &info));
        devices.append(nb::make_tuple(+info.name, +info.model, +info.architecture, info.memory_bytes));
    }
    return devices;
}

} // namespace

NB_MODULE(_native, m)
{
    nb::set_leak_warnings(false); // the plan cache lives as long as the interpreter
    nb::register_exception_translator(raise_in_python);
    m.def("version", brim_version);
    m.def("devices", list_devices);
    m.def("next_fast_length",
          [](int64_t n, int kind) { return brim_next_fast_length(n, static_cast<brim_kind>(kind)); });

    nb::class_<Device>(m, "Device")
        .def(nb::init<const std::string &, int>())
        .def("scale", &Device::scale, "x"_a.noconvert(), "offset"_a, "count"_a, "increment"_a, "kind"_a, "alpha"_a,
             "stream"_a, WithoutGil());

    nb::class_<Transform>(m, "Transform")
        .def(nb::init<const Device &, nb::handle>())
        .def("execute", &Transform::execute, "x"_a.noconvert(), "out"_a.noconvert(), "stream"_a,
             "workspace"_a.noconvert().none(), WithoutGil())
        .def_prop_ro("workspace_bytes", [](const Transform &t) { return brim_plan_workspace_size(t.handle.get()); })
        .def_prop_ro("memory_bytes", [](const Transform &t) { return brim_plan_memory_size(t.handle.get()); })
        .def_prop_ro("description", [](const Transform &t) { return brim_plan_describe(t.handle.get()); });

    nb::class_<Pipeline>(m, "Pipeline")
        .def(nb::init<const Device &, nb::handle, int, int64_t>())
        .def("feed", &Pipeline::feed, WithoutGil())
        .def(
            "finish", [](const Pipeline &p) { check(brim_pipeline_finish(p.handle.get())); }, WithoutGil())
        .def("receive", &Pipeline::receive);
}
