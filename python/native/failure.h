#ifndef BRIMSTONE_PYTHON_FAILURE_H
#define BRIMSTONE_PYTHON_FAILURE_H

#include <Python.h>
#include <brimstone.h>

#include <exception>

// A status whose message is still this thread's latest.
struct Failure : std::exception {
    explicit Failure(brim_status failed) : status(failed)
    {
    }
    brim_status status;
};

inline PyObject *exception_for(brim_status status)
{
    if (status == BRIM_ERROR_ARGUMENT || status == BRIM_ERROR_LIMIT)
        return PyExc_ValueError;
    return status == BRIM_ERROR_MEMORY ? PyExc_MemoryError : PyExc_RuntimeError;
}

inline void check(brim_status status)
{
    if (status != BRIM_OK)
        throw Failure(status);
}

#endif
