#ifndef BRIMSTONE_PYTHON_FAILURE_H
#define BRIMSTONE_PYTHON_FAILURE_H

#include <brimstone.h>

#include <exception>

// A status whose message is still this thread's latest.
struct Failure : std::exception {
    explicit Failure(brim_status failed) : status(failed)
    {
    }
    brim_status status;
};

inline void check(brim_status status)
{
    if (status != BRIM_OK)
        throw Failure(status);
}

#endif
