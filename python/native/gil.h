// Calling the library without the GIL, and the handles that are destroyed that way.
#ifndef BRIMSTONE_PYTHON_GIL_H
#define BRIMSTONE_PYTHON_GIL_H

#include <Python.h>

#include <atomic>
#include <pthread.h>
#include <unistd.h>
#include <utility>

// Lets other Python threads run while it lives.
class WithoutGil
{
  public:
    WithoutGil()
    {
        running++;
    }
    WithoutGil(const WithoutGil &) = delete;
    WithoutGil &operator=(const WithoutGil &) = delete;

    ~WithoutGil()
    {
        running--;
        take_gil(state);
    }

    // The NVIDIA driver's exit handlers free what its compiler is using in other threads. After this call, which needs
    // the GIL, the interpreter ends by waiting for daemon threads to leave the library.
    static void wait_at_exit()
    {
        static bool registered = false;
        if (std::exchange(registered, true))
            return;
        Py_AtExit(wait_for_calls);
        pthread_atfork(nullptr, nullptr, [] { running = 0; }); // a child inherits the count, but not the threads
    }

  private:
    // A call may be waiting for a Python callback that can no longer run, so the wait has an end.
    static constexpr int MOST_EXIT_MILLISECONDS = 10000;

    static void wait_for_calls()
    {
        for (int i = 0; i < MOST_EXIT_MILLISECONDS && running > 0; i++)
            usleep(1000);
    }

    // Before 3.14, Python ends a daemon thread that asks for the GIL during shutdown by unwinding its stack, which
    // aborts the process at the first noexcept frame. This stops the unwinding, and sleeps until the process ends.
    __attribute__((noinline)) static void take_gil(PyThreadState *saved)
    {
        struct Barrier {
            bool unwinding = true;
            ~Barrier()
            {
                if (unwinding)
                    for (;;)
                        pause();
            }
        } barrier;

        PyEval_RestoreThread(saved);
        barrier.unwinding = false;
    }

    static inline std::atomic<int> running = 0;
    PyThreadState *state = PyEval_SaveThread();
};

// A handle of the library. Destroying one may wait for a GPU, which may itself be waiting for a Python callback.
template <typename T, void (*destroy)(T *)> struct Handle {
    Handle() = default;
    Handle(const Handle &) = delete;
    Handle &operator=(const Handle &) = delete;

    ~Handle()
    {
        // A forked child has no use of its parent's GPU, and may have inherited the driver's locks while they were
        // held.
        if (gpu_process != 0 && gpu_process != getpid())
            return;

        const WithoutGil unlocked;
        destroy(pointer);
    }

    T *pointer = nullptr;
    pid_t gpu_process = 0; // the process that opened its GPU; 0 on the CPU
};

#endif
