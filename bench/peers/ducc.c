/* ducc is C++ that is published as a Python package, so this module embeds the Python that has it. */
#include <Python.h>

#include "contender.h"

#include <dlfcn.h>
#include <err.h>

static PyObject *check(PyObject *result)
{
    if (!result) {
        PyErr_Print();
        errx(EXIT_FAILURE, "ducc failed");
    }
    return result;
}

/* What ducc.py defines under `name`. */
static PyObject *from_script(const char *name)
{
    static PyObject *names;
    if (!names) {
        PyConfig config;
        /* Extension modules look for Python's symbols among the global ones. */
        if (!dlopen(PYTHON_LIBRARY, RTLD_NOW | RTLD_GLOBAL))
            errx(EXIT_FAILURE, "%s", dlerror());
        PyConfig_InitIsolatedConfig(&config);
        PyConfig_SetBytesString(&config, &config.program_name, PYTHON_PROGRAM);
        const PyStatus status = Py_InitializeFromConfig(&config);
        PyConfig_Clear(&config);
        if (PyStatus_Exception(status))
            Py_ExitStatusException(status);
        names = check(PyObject_CallMethod(check(PyImport_ImportModule("runpy")), "run_path", "s", DUCC_SCRIPT));
    }
    return check(PyDict_GetItemString(names, name));
}

static const char *version(void)
{
    return PyUnicode_AsUTF8(from_script("VERSION"));
}

/* ducc has one real-to-real kind for all axes, and no padded rows. */
static bool can_do(const bench_case *c)
{
    for (int axis = 1; axis < c->fft.rank; axis++)
        if (c->fft.r2r[axis] != c->fft.r2r[0])
            return false;
    return is_usual_transform(c) && !is_narrow(c) &&
           (!c->in_place || c->fft.kind == BRIM_C2C || c->fft.kind == BRIM_R2R);
}

static void *prepare(const bench_job *job)
{
    const bench_case *c = job->c;
    if (!can_do(c))
        return NULL;
    PyObject *bind = from_script("bind");
    PyObject *shape = check(PyList_New(1 + c->fft.rank));
    for (int axis = -1; axis < c->fft.rank; axis++)
        PyList_SetItem(shape, 1 + axis, PyLong_FromLongLong(axis < 0 ? c->fft.batch : c->fft.n[axis]));
    return check(PyObject_CallFunction(bind, "iiNiiNNN", c->fft.kind, c->fft.r2r[0],
                                       PyBool_FromLong(c->fft.direction == BRIM_FORWARD), (int)number_size(c->numbers),
                                       job->threads, shape,
                                       PyMemoryView_FromMemory(job->in, (Py_ssize_t)c->in_bytes, PyBUF_WRITE),
                                       PyMemoryView_FromMemory(job->out, (Py_ssize_t)c->out_bytes, PyBUF_WRITE)));
}

static void run(const bench_job *job, void *call)
{
    (void)job;
    Py_DecRef(check(PyObject_CallNoArgs(call)));
}

static void release(const bench_job *job, void *call)
{
    (void)job;
    Py_DecRef(call);
}

const contender bench_peer = {"ducc", prepare, run, release, version};
