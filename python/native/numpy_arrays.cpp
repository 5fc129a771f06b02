#include "numpy_arrays.h"

#include "failure.h"

#define NPY_NO_DEPRECATED_API NPY_1_7_API_VERSION
#include <numpy/arrayobject.h>

#include <cstring>
#include <functional>
#include <utility>

namespace nb = nanobind;

namespace
{

PyArrayObject *as_array(nb::handle object)
{
    return reinterpret_cast<PyArrayObject *>(object.ptr());
}

PyArrayObject *checked_array(nb::handle object)
{
    if (!PyArray_Check(object.ptr()))
        throw nb::type_error("a NumPy array is needed");
    return as_array(object);
}

nb::object packed_like(nb::handle model)
{
    PyArrayObject *like = checked_array(model);
    Py_INCREF(PyArray_DESCR(like)); // the new array takes this reference
    PyObject *array = PyArray_NewFromDescr(&PyArray_Type, PyArray_DESCR(like), PyArray_NDIM(like), PyArray_DIMS(like),
                                           nullptr, nullptr, 0, nullptr);
    if (!array)
        throw nb::python_error();
    return nb::steal(array);
}

bool is_packed_like(nb::handle object, nb::handle model, int flags)
{
    PyArrayObject *array = as_array(object), *like = as_array(model);
    return PyArray_CheckExact(object.ptr()) && PyArray_CHKFLAGS(array, flags) && PyArray_SAMESHAPE(array, like) &&
           PyArray_EquivTypes(PyArray_DESCR(array), PyArray_DESCR(like));
}

bool are_apart(PyArrayObject *a, PyArrayObject *b)
{
    const auto ends_before = [](PyArrayObject *first, PyArrayObject *second) {
        return std::less_equal<>()(PyArray_BYTES(first) + PyArray_NBYTES(first), PyArray_BYTES(second));
    };
    return ends_before(a, b) || ends_before(b, a);
}

} // namespace

SmallCall::SmallCall(const brim_plan *to_run, std::optional<ConjugateCopy> afterwards, nb::handle x, nb::handle out)
    : plan(to_run), conjugate_copy(std::move(afterwards)), x_like(packed_like(x)), out_like(packed_like(out))
{
}

void SmallCall::execute(nb::handle x, nb::handle out) const
{
    check(brim_execute(plan, PyArray_DATA(as_array(x)), PyArray_DATA(as_array(out)), nullptr));
    if (conjugate_copy)
        conjugate_copy->execute(PyArray_DATA(as_array(out)));
}

nb::object SmallCall::run(nb::handle x, nb::handle out) const
{
    if (!is_packed_like(x, x_like, NPY_ARRAY_CARRAY_RO))
        return nb::none();
    if (!out.is_none() && !is_packed_like(out, out_like, NPY_ARRAY_CARRAY))
        return nb::none();
    if (!out.is_none() && are_apart(as_array(x), as_array(out))) {
        execute(x, out);
        return nb::borrow(out);
    }
    nb::object result = packed_like(out_like);
    execute(x, result);
    if (out.is_none())
        return result;
    std::memcpy(PyArray_DATA(as_array(out)), PyArray_DATA(as_array(result)), PyArray_NBYTES(as_array(out)));
    return nb::borrow(out);
}

uintptr_t address_of(nb::handle array)
{
    return reinterpret_cast<uintptr_t>(PyArray_DATA(checked_array(array)));
}

void import_numpy()
{
    if (_import_array() < 0)
        throw nb::python_error();
}
