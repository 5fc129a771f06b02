// <brimstone_mpi.h> as Python objects. As in the main module, arrays and streams are addresses that have been checked.
#include "descriptor.h"
#include "failure.h"
#include "gil.h"

#include <brimstone_mpi.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <array>

namespace nb = nanobind;

namespace
{

// For each axis: the start, the count and the stride.
using Box = std::vector<std::array<int64_t, 3>>;

template <typename Call> void call_unlocked(Call call)
{
    brim_status status;
    {
        const WithoutGil unlocked;
        status = call();
    }
    if (status == BRIM_OK)
        return;
    PyErr_SetString(exception_for(status), brim_mpi_last_error());
    throw nb::python_error();
}

brim_mpi_box from_python(const Box &axes)
{
    brim_mpi_box box{};

    for (size_t i = 0; i < axes.size() && i < BRIM_MAX_RANK; i++) {
        box.start[i] = axes[i][0];
        box.count[i] = axes[i][1];
        box.stride[i] = axes[i][2];
    }
    return box;
}

Box suggest(nb::handle descriptor, int split, int rank, int ranks, bool of_spectrum)
{
    const Descriptor fft(descriptor);
    brim_mpi_box boxes[2];
    Box axes;

    call_unlocked([&] { return brim_mpi_suggest(fft.get(), brim_mpi_split(split), rank, ranks, boxes, boxes + 1); });
    axes.reserve(fft.get()->rank);
    for (int i = 0; i < fft.get()->rank; i++)
        axes.push_back({boxes[of_spectrum].start[i], boxes[of_spectrum].count[i], 0});
    return axes;
}

struct DistributedPlan {
    DistributedPlan(MPI_Fint comm, const std::string &device_name, int threads, nb::handle descriptor, const Box &in,
                    const Box &out, unsigned skipped_axes)
    {
        const Descriptor fft(descriptor);
        const brim_mpi_layout layout{sizeof layout, from_python(in), from_python(out), skipped_axes, {}};
        Handle<brim_device, brim_device_close> device;

        handle.gpu_process = getpid(); // MPI is of no use to a forked child either
        call_unlocked([&] {
            // Without a device, planning fails on every rank.
            if (brim_device_open(&device.pointer, device_name.c_str()) == BRIM_OK)
                brim_device_set_threads(device.pointer, threads);
            return brim_mpi_plan_fft(&handle.pointer, MPI_Comm_f2c(comm), device.pointer, fft.get(), &layout);
        });
    }

    void execute(uintptr_t in, uintptr_t out, uintptr_t stream) const
    {
        call_unlocked([&] {
            return brim_mpi_execute(handle.pointer, reinterpret_cast<void *>(in), reinterpret_cast<void *>(out),
                                    reinterpret_cast<void *>(stream));
        });
    }

    std::array<int64_t, 5> counts() const
    {
        brim_mpi_counts c{};

        c.size = sizeof c;
        brim_mpi_plan_counts(handle.pointer, &c);
        return {c.reshapes, c.messages, c.bytes, c.workspace_bytes, c.pinned_bytes};
    }

    Handle<brim_mpi_plan, brim_mpi_plan_destroy> handle;
};

bool is_running()
{
    int has_begun = 0, has_ended = 0;

    MPI_Initialized(&has_begun);
    MPI_Finalized(&has_ended);
    return has_begun && !has_ended;
}

} // namespace

NB_MODULE(_native_mpi, m)
{
    m.def("is_running", is_running);
    m.def("suggest", suggest);
    nb::class_<DistributedPlan>(m, "Plan")
        .def(nb::init<MPI_Fint, const std::string &, int, nb::handle, const Box &, const Box &, unsigned>())
        .def("execute", &DistributedPlan::execute)
        .def_prop_ro("counts", &DistributedPlan::counts)
        .def_prop_ro("description",
                     [](const DistributedPlan &plan) { return brim_mpi_plan_describe(plan.handle.pointer); });
}
