// What the module does with NumPy arrays themselves.
#ifndef BRIMSTONE_PYTHON_NUMPY_ARRAYS_H
#define BRIMSTONE_PYTHON_NUMPY_ARRAYS_H

#include "conjugate_copy.h"

#include <brimstone.h>
#include <nanobind/nanobind.h>

#include <optional>

// Runs a CPU plan on packed NumPy arrays of one shape and dtype. It is for transforms that take less time than checking
// the arrays would in Python, and so it keeps the GIL.
class SmallCall
{
  public:
    // `to_run` must outlive this, and suit packed arrays with the shapes and dtypes of `x` and `out`.
    SmallCall(const brim_plan *to_run, std::optional<ConjugateCopy> afterwards, nanobind::handle x,
              nanobind::handle out);

    // Returns `out`, or a new array if that is None. For any other arrays it does nothing, and returns None.
    nanobind::object run(nanobind::handle x, nanobind::handle out) const;

  private:
    void execute(nanobind::handle x, nanobind::handle out) const;

    const brim_plan *plan;
    std::optional<ConjugateCopy> conjugate_copy;
    nanobind::object x_like, out_like;
};

// The address of a NumPy array's first element.
uintptr_t address_of(nanobind::handle array);

// Call this before any of the above.
void import_numpy();

#endif
