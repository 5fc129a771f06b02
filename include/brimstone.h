/* Brimstone: FFTs, convolution and vector scaling on CPUs and NVIDIA GPUs.
 *
 * Errors.      A failing call returns a status and leaves a message for brim_last_error(). The library never prints,
 *              aborts or changes the floating-point mode. After an argument or allocation error nothing has been
 *              written; after a device failure the output is unspecified.
 * Threads.     Any thread may call any function on any handle, except that a handle must outlive the calls that use it.
 * Descriptors. Each starts with its own size, which its BRIM_..._INIT macro sets, so that it can grow. Zero means the
 *              default in every other field. A call keeps no pointer to a descriptor or to what that points at.
 */
#ifndef BRIMSTONE_H
#define BRIMSTONE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__GNUC__)
#define BRIM_API __attribute__((visibility("default")))
#else
#define BRIM_API
#endif

#define BRIM_VERSION_MAJOR 0
#define BRIM_VERSION_MINOR 1
#define BRIM_VERSION_PATCH 0

#define BRIM_MAX_RANK 16                     /* transformed axes, and likewise batch dimensions */
#define BRIM_MAX_FACTORS 4                   /* of a transform's input, and likewise of its output */
#define BRIM_MAX_LENGTH ((int64_t)1 << 36)   /* points along one transformed axis */
#define BRIM_MAX_ELEMENTS ((int64_t)1 << 48) /* elements in one call, and between an array's two ends */

/* ---- Status ---- */

typedef enum brim_status {
    BRIM_OK = 0,
    BRIM_ERROR_ARGUMENT = 1,  /* the caller's mistake */
    BRIM_ERROR_LIMIT = 2,     /* beyond a BRIM_MAX_ limit, or a workspace cap that one batch item cannot meet */
    BRIM_ERROR_MEMORY = 3,    /* out of host or device memory */
    BRIM_ERROR_NO_DEVICE = 4, /* the device is absent, or its driver is missing or too old */
    BRIM_ERROR_DEVICE = 5,    /* the device or its driver failed */
    BRIM_ERROR_INTERNAL = 6,  /* a fault in this library */
    BRIM_ERROR_CANCELLED = 7, /* brim_pipeline_cancel() was called */
    BRIM_NOT_READY = 8,       /* pipelines only, and no error: the call would have had to wait */
    BRIM_END = 9              /* pipelines only, and no error: every result has been received */
} brim_status;

/* The version of the library in use, such as "0.1.0". */
BRIM_API const char *brim_version(void);

/* A few fixed words for `status`. Never NULL. */
BRIM_API const char *brim_status_name(brim_status status);

/* One line on this thread's latest failure, naming the argument and its value; "" before the first. It stays valid
 * until this thread's next failing call. */
BRIM_API const char *brim_last_error(void);

/* ---- Devices ---- */

typedef struct brim_device brim_device;

typedef enum brim_device_type { BRIM_DEVICE_CPU = 0, BRIM_DEVICE_CUDA = 1 } brim_device_type;

typedef struct brim_device_info {
    size_t size;
    brim_device_type type;
    int ordinal;           /* which GPU; 0 for the CPU */
    int threads;           /* CPU: threads that new plans will use. GPU: multiprocessors */
    uint64_t memory_bytes; /* installed, not free */
    char name[32];         /* what brim_device_open() takes: "cpu", "cuda:0" */
    char architecture[32]; /* "avx512", "avx2", "baseline"; "sm_90" */
    char model[128];       /* the maker's name for it */
} brim_device_info;
#define BRIM_DEVICE_INFO_INIT .size = sizeof(brim_device_info)

/* How many devices there are: the CPU, then each GPU that the driver shows. At least 1. */
BRIM_API int brim_device_count(void);

/* Fills `info` for device `index` of that list, without opening it. */
BRIM_API brim_status brim_device_list(int index, brim_device_info *info);

/* Why an NVIDIA driver that is installed offers this process no GPU to open by default: it failed to start, it or the
 * GPU is too old, or the process was forked after starting it. NULL where there is a GPU, no driver, or a driver that
 * sees no GPU. The text stays valid until this thread calls the function again. */
BRIM_API const char *brim_gpu_failure(void);

/* Opens "cpu", "cuda" or "cuda:N". NULL or "" means $BRIMSTONE_DEVICE, else the first GPU, else the CPU. A device that
 * was named and is absent is an error, never a fallback. A GPU is used through its primary context, so memory and
 * streams from the CUDA runtime, PyTorch and CuPy work as they are; no call changes the caller's current context.
 * On failure `*device` is NULL, as with every call that creates a handle. */
BRIM_API brim_status brim_device_open(brim_device **device, const char *name);

/* Gives up the handle; NULL does nothing. Plans, pipelines, queued work and captured graphs keep their device alive,
 * and this waits for none of them, unless brim_transform_host() has kept pinned memory: see brim_device_trim(). Free
 * memory and streams first. */
BRIM_API void brim_device_close(brim_device *device);

BRIM_API brim_status brim_device_describe(const brim_device *device, brim_device_info *info);

/* Sets how many threads later plans and scaling calls on this CPU handle may use. 0 restores the default:
 * $BRIMSTONE_THREADS, else what the process's affinity mask, cgroup quota and $OMP_NUM_THREADS allow. Results do not
 * depend on it. A GPU ignores it. */
BRIM_API brim_status brim_device_set_threads(brim_device *device, int threads);

/* Waits for all work on all of the device's streams. */
BRIM_API brim_status brim_device_synchronize(brim_device *device);

/* Gives back to the system what the device only keeps for later calls: workspace that no call is using, and what
 * destroyed plans and brim_transform_host() have left. It waits for queued work only to free the latter's pinned
 * memory. A GPU's driver unloads code only by waiting too, so that goes at the next brim_device_synchronize() or
 * compilation. NULL does nothing. */
BRIM_API void brim_device_trim(brim_device *device);

/* ---- Streams ---- */

/* An ordered queue of work. On a GPU it is a CUstream (or cudaStream_t), so a caller's own may be passed, and NULL is
 * the default stream. The CPU finishes each call before it returns, whatever the stream. */
typedef void *brim_stream;

BRIM_API brim_status brim_stream_create(brim_device *device, brim_stream *stream);

/* For a stream that brim_stream_create() made on this device. Queued work completes. NULL does nothing. */
BRIM_API void brim_stream_destroy(brim_device *device, brim_stream stream);

/* Waits for the stream's work, and reports a failure of any of it. */
BRIM_API brim_status brim_stream_synchronize(brim_device *device, brim_stream stream);

/* ---- Memory ---- */

/* Allocates device memory, aligned to at least 64 bytes. 0 bytes gives NULL. */
BRIM_API brim_status brim_alloc(brim_device *device, void **memory, size_t bytes);

/* Frees what brim_alloc() gave, after any queued work that uses it. NULL does nothing. */
BRIM_API void brim_free(brim_device *device, void *memory);

/* The same for pinned host memory, which the host can use, and a GPU can copy at full speed or use in a plan. */
BRIM_API brim_status brim_alloc_host(brim_device *device, void **memory, size_t bytes);
BRIM_API void brim_free_host(brim_device *device, void *memory);

/* Pins writable host memory of the caller's own, which then serves as that does. That takes as long as a copy or two,
 * so do it once. Unregister the same address before freeing it; that waits for queued work. The CPU ignores both. */
BRIM_API brim_status brim_register_host(brim_device *device, void *memory, size_t bytes);
BRIM_API void brim_unregister_host(brim_device *device, void *memory);

/* Copies between any two of host and device memory, after the work on the default stream, and waits for the copy.
 * The two ranges do not overlap. */
BRIM_API brim_status brim_copy(brim_device *device, void *to, const void *from, size_t bytes);

/* Queues the same copy. Keep both ranges alive until the stream is synchronised. */
BRIM_API brim_status brim_copy_async(brim_device *device, void *to, const void *from, size_t bytes, brim_stream stream);

/* Queues setting `bytes` bytes of device or pinned memory to `value`. */
BRIM_API brim_status brim_fill_async(brim_device *device, void *to, uint8_t value, size_t bytes, brim_stream stream);

/* ---- Transforms ----
 *
 * Along each transformed axis, out[k] = scale * sum over j of in[j] * exp(direction * 2 pi i j k / n).
 *
 * R2C keeps bins 0 to n/2 of the last axis. C2R takes any input, Hermitian or not, as NumPy does: complex transforms
 * over the leading axes, then a real one that ignores the imaginary parts of bin 0 and, for even n, bin n/2.
 *
 * Batch items are independent of one another, and one plan and one input give the same bits on every run. */

typedef struct brim_plan brim_plan;

typedef enum brim_kind { BRIM_C2C = 0, BRIM_R2C = 1, BRIM_C2R = 2, BRIM_R2R = 3 } brim_kind;

/* What a real-to-real transform does along one axis of n points, unnormalised as in FFTW. Sums are over j. */
typedef enum brim_r2r {
    BRIM_USUAL_R2R = 0, /* BRIM_DCT2 */
    BRIM_DCT1 = 1,      /* 2 in[j] cos(pi j k / (n - 1)), with in[0] and in[n - 1] halved; n is at least 2 */
    BRIM_DCT2 = 2,      /* 2 in[j] cos(pi (j + 1/2) k / n) */
    BRIM_DCT3 = 3,      /* 2 in[j] cos(pi j (k + 1/2) / n), with in[0] halved */
    BRIM_DCT4 = 4,      /* 2 in[j] cos(pi (j + 1/2) (k + 1/2) / n) */
    BRIM_DST1 = 5,      /* 2 in[j] sin(pi (j + 1) (k + 1) / (n + 1)) */
    BRIM_DST2 = 6,      /* 2 in[j] sin(pi (j + 1/2) (k + 1) / n) */
    BRIM_DST3 = 7,      /* 2 in[j] sin(pi (j + 1) (k + 1/2) / n), with in[n - 1] halved */
    BRIM_DST4 = 8,      /* 2 in[j] sin(pi (j + 1/2) (k + 1/2) / n) */
    BRIM_R2HC = 9,      /* forward R2C, with bin k's real part at k and its imaginary part, unless always 0, at n - k */
    BRIM_HC2R = 10,     /* inverse C2R of bins in that order */
    BRIM_DHT = 11       /* Hartley: in[j] (cos + sin)(2 pi j k / n) */
} brim_r2r;

typedef enum brim_precision { BRIM_FLOAT = 0, BRIM_DOUBLE = 1 } brim_precision;

/* The exponent's sign. Every kind takes both. For R2R, the inverse of types II and III is the other one, likewise for
 * R2HC and HC2R, and the rest are their own. */
typedef enum brim_direction {
    BRIM_FORWARD = -1,
    BRIM_USUAL_DIRECTION = 0, /* inverse for C2R, else forward */
    BRIM_INVERSE = 1
} brim_direction;

enum {
    /* The output replaces the input. Packed real rows of R2C and C2R are then padded to 2 * (n/2 + 1) numbers. */
    BRIM_IN_PLACE = 1,
    /* That complex array is two real ones with the same strides. Run the plan with brim_execute_split(). */
    BRIM_SPLIT_INPUT = 2,
    BRIM_SPLIT_OUTPUT = 4,
    /* R2R only: multiplies each input that brim_r2r halves by sqrt(2), and divides each output that the inverse halves
     * by it. With the right `scale`, DCTs and DSTs are then orthonormal. */
    BRIM_ORTHOGONAL = 8
};

/* Where the elements lie, when they are not packed. Everything here is literal: a count of 0 is an empty batch, which
 * succeeds and does nothing, and an input stride of 0 broadcasts. A stride counts elements of its own array (complex
 * or real), may be negative, and is ignored where the length or count is 1. The pointers given to brim_execute()
 * address element (0, 0, ...). Input elements may coincide; a layout whose output elements do is refused. */
typedef struct brim_layout {
    size_t size;
    int64_t in_stride[BRIM_MAX_RANK]; /* for each transformed axis */
    int64_t out_stride[BRIM_MAX_RANK];
    int batch_rank; /* 0: a single transform */
    int64_t batch[BRIM_MAX_RANK];
    int64_t batch_in_stride[BRIM_MAX_RANK];
    int64_t batch_out_stride[BRIM_MAX_RANK];
} brim_layout;
#define BRIM_LAYOUT_INIT .size = sizeof(brim_layout)

/* The type of each input number; a complex element is two of them. */
typedef enum brim_input {
    BRIM_INPUT_FLOATING = 0, /* the plan's precision */
    BRIM_INPUT_INT8 = 1,
    BRIM_INPUT_UINT8 = 2,
    BRIM_INPUT_INT16 = 3,
    BRIM_INPUT_UINT16 = 4,
    BRIM_INPUT_INT32 = 5,
    BRIM_INPUT_HALF = 6, /* IEEE binary16. This and the next need BRIM_FLOAT */
    BRIM_INPUT_BFLOAT16 = 7
} brim_input;

/* The type of each output number. The narrow ones need BRIM_FLOAT: all arithmetic and whatever is kept between passes
 * is float, and a result is rounded once, to the nearest, after `scale`. */
typedef enum brim_storage { BRIM_STORE_FLOATING = 0, BRIM_STORE_HALF = 1, BRIM_STORE_BFLOAT16 = 2 } brim_storage;

typedef enum brim_output {
    BRIM_OUTPUT_VALUES = 0,
    BRIM_OUTPUT_POWER = 1,   /* the real number re^2 + im^2, taken after `scale` and `spectrum` */
    BRIM_OUTPUT_DECIBELS = 2 /* 10 log10 of that; -infinity for 0 */
} brim_output;

/* The shape of an array that each call passes in brim_run, and that multiplies the input or the output element by
 * element. Its numbers have the plan's precision. It broadcasts as in NumPy against the batch dimensions and then the
 * axes: the shapes meet at their ends, and a length of 1 repeats. Packed arrays have one batch dimension. So a vector
 * along the first of three axes has the shape (n, 1, 1). */
typedef struct brim_factor {
    size_t size;
    unsigned flags; /* BRIM_COMPLEX, unless what it multiplies is real */
    int rank;       /* 0: a single number */
    int64_t shape[2 * BRIM_MAX_RANK];
    const int64_t *stride; /* `rank` strides in its own elements, as in brim_layout; default: packed */
    /* NULL, or the packed numbers of a factor that never changes, in host memory. Planning copies them, and calls do
     * not pass it. Such factors come last in their list, and are the same for every batch item. */
    const void *values;
} brim_factor;
#define BRIM_FACTOR_INIT .size = sizeof(brim_factor)

/* Work done while the transform loads and stores, at no extra trip through memory. The order is: `input`, `window` and
 * `before`, `centered_input`, padding, the transform, `output_modes`, the scale, `spectrum`, `centered`, `after`,
 * `output`, `storage`. C2R and R2R refuse `spectrum` and `output`, which need a complex result. An in-place plan
 * refuses `input_length`, `hop`, `output`, and an `input` of another type than `storage`. */
typedef struct brim_steps {
    size_t size;
    brim_input input;
    double input_zero; /* subtracted from each integer: 127.5 suits unsigned 8-bit radio samples */
    /* Input elements along each axis; zeros stand in for the rest. Packed input has this shape. Default: all. */
    int64_t input_length[BRIM_MAX_RANK];
    /* For packed input: elements from the start of one batch item to the next. Less than an item makes frames overlap.
     * With a layout, leave it 0 and use the batch strides. */
    int64_t hop;
    /* For each axis, NULL or one weight per input element, in host memory. */
    const double *window[BRIM_MAX_RANK];
    /* NULL, or a factor for each bin of one batch item: packed complex numbers of the plan's precision, bin 0 first, in
     * host or device memory. Planning copies it. */
    const void *spectrum;
    brim_output output;
    /* Nonzero stores element k of n at (k + n/2) mod n, as fftshift does, on every axis but the halved one of R2C. */
    int centered;
    brim_storage storage;
    /* Nonzero undoes that order in the input array, as ifftshift does, on every axis but the halved one of C2R. */
    int centered_input;
    /* For each axis, 0, or m up to n where that array is a spectrum of only the m lowest frequencies: it is shaped and
     * ordered as for a transform of m points. Lines that are all zero or dropped are never transformed. For even m, as
     * in scipy.signal.resample, input bin m/2 is split evenly between the frequencies m/2 and -m/2, and output bin m/2
     * is their sum. A DCT or DST has its first m coefficients. The real side of R2C or C2R has no modes, nor have R2HC,
     * HC2R and DHT, or an axis with an `input_length`. */
    int64_t input_modes[BRIM_MAX_RANK];
    int64_t output_modes[BRIM_MAX_RANK];
    /* Factors of the input array and of the output array, as those lie in memory; the lists end at the first NULL. */
    const brim_factor *before[BRIM_MAX_FACTORS];
    const brim_factor *after[BRIM_MAX_FACTORS];
} brim_steps;
#define BRIM_STEPS_INIT .size = sizeof(brim_steps)

typedef struct brim_fft {
    size_t size;
    brim_kind kind;
    brim_direction direction;
    brim_precision precision;
    int rank;                 /* default 1 */
    int64_t n[BRIM_MAX_RANK]; /* lengths, slowest axis first; for R2C and C2R, those of the real array */
    int64_t batch;            /* packed items, one after another; default 1. Leave it 0 with a layout */
    double scale;             /* default 1 */
    unsigned flags;           /* BRIM_IN_PLACE and the others above */
    size_t max_workspace;     /* a cap in bytes, met by running the batch in slices; default none */
    const brim_layout *layout;
    const brim_steps *steps;
    brim_r2r r2r[BRIM_MAX_RANK]; /* for each axis of an R2R transform */
} brim_fft;
#define BRIM_FFT_INIT .size = sizeof(brim_fft)

/* What may differ from one call of a plan to the next. */
typedef struct brim_run {
    size_t size;
    brim_stream stream;
    /* Device memory of at least brim_plan_workspace_size() bytes that no concurrent call uses. With it the call
     * allocates nothing. NULL borrows from the device's pool. */
    void *workspace;
    size_t workspace_bytes;
    int64_t batch;      /* run only this many items (with a layout: of its first batch dimension); default all */
    const void *filter; /* for a convolution plan: what brim_prepare_filter() made for it */
    /* The address of each factor that brim_steps.before lists, and likewise for `after`. They are on the plan's device,
     * need only their scalar's alignment, and do not overlap the output. */
    const void *const *before;
    const void *const *after;
} brim_run;
#define BRIM_RUN_INIT .size = sizeof(brim_run)

/* Makes an immutable plan, by rule and without trial runs. Any length works. */
BRIM_API brim_status brim_plan_fft(brim_plan **plan, brim_device *device, const brim_fft *fft);

/* Returns at once. Work that is still queued completes, and a CUDA graph that captured the plan keeps what it needs.
 * NULL does nothing. */
BRIM_API void brim_plan_destroy(brim_plan *plan);

/* Bytes of workspace that one call needs; often 0. */
BRIM_API size_t brim_plan_workspace_size(const brim_plan *plan);

/* The same for a plan that is yet to be made, at a small part of the cost. That is exact on a GPU. On the CPU it is the
 * least max_workspace that leaves the plan's passes as they are, and further threads ask for more. */
BRIM_API brim_status brim_fft_workspace_size(brim_device *device, const brim_fft *fft, size_t *bytes);

/* Bytes that the plan itself holds, on the host and the device together: tables and code. */
BRIM_API size_t brim_plan_memory_size(const brim_plan *plan);

/* Lines for people to read: the problem, each pass and the workspace. The plan owns the text; its wording may change.
 */
BRIM_API const char *brim_plan_describe(const brim_plan *plan);

/* Runs `plan` once. `in` and `out` live on the plan's device and need only their scalar's alignment. They are equal
 * for an in-place plan; otherwise they do not overlap and `in` is never written. `run` may be NULL. A GPU plan returns
 * once its work is queued, so keep both alive until the stream is synchronised. */
BRIM_API brim_status brim_execute(const brim_plan *plan, const void *in, void *out, const brim_run *run);

/* The same for a plan with a BRIM_SPLIT_ flag. For an array that is not split, pass NULL as its imaginary part. */
BRIM_API brim_status brim_execute_split(const brim_plan *plan, const void *in_real, const void *in_imaginary,
                                        void *out_real, void *out_imaginary, const brim_run *run);

/* Transforms a packed batch that lies in host memory, pinned or not, and returns when `out` is complete. A GPU streams
 * it through in chunks, so only a few items need to fit on the device. `fft` has no layout and no BRIM_SPLIT_ flag. The
 * device keeps the latest plans and their buffers, 256 MB at most, so the same call again is quick. */
BRIM_API brim_status brim_transform_host(brim_device *device, const brim_fft *fft, const void *in, void *out);

/* The least length from `n` up that is fast for `kind` on every device; 0 if `n` is below 1 or the answer would be
 * beyond BRIM_MAX_LENGTH. */
BRIM_API int64_t brim_next_fast_length(int64_t n, brim_kind kind);

/* ---- Convolution ----
 *
 * Along each axis, the full convolution of n points with m taps is full[k] = scale * sum over j of taps[j] * in[k - j],
 * for k from 0 to n + m - 2, where `in` is 0 beyond its ends. The plan picks the transforms and their lengths. Batch
 * items are independent of one another, but within one a NaN or an infinity may reach every output. */

typedef enum brim_mode {
    BRIM_FULL = 0,
    BRIM_SAME = 1,    /* n outputs, from (m - 1) / 2 on */
    BRIM_VALID = 2,   /* the n - m + 1 from m - 1 on, which need no zeros; m is at most n */
    BRIM_CAUSAL = 3,  /* the first n */
    BRIM_CIRCULAR = 4 /* the first n, where `in` is periodic; m is at most n */
} brim_mode;

enum {
    /* The input, the taps and the output are complex, and otherwise they are real. */
    BRIM_COMPLEX = 16,
    /* Convolves with the taps reversed and conjugated. If circular, out[k] = sum of conj(taps[j]) * in[k + j]. */
    BRIM_CORRELATE = 32,
    /* Sums the outputs along `batch`, or with a layout along each batch dimension whose output stride is 0, in a fixed
     * order: a filter's gradient. Packed taps then have a filter for each item. Nothing is prepared: brim_run.filter is
     * the taps themselves, and brim_run.batch stays 0. */
    BRIM_SUM_BATCH = 128
};

typedef struct brim_convolution {
    size_t size;
    brim_mode mode;
    brim_precision precision; /* of the taps too */
    unsigned flags;
    int rank;                    /* default 1 */
    int64_t n[BRIM_MAX_RANK];    /* of the input, slowest axis first */
    int64_t taps[BRIM_MAX_RANK]; /* the filter's lengths */
    /* Packed arrays have `batch` times `channels` items, and the taps a filter for each channel. Both default to 1, and
     * stay 0 with a layout. */
    int64_t batch;
    int64_t channels;
    double scale;       /* default 1 */
    int64_t decimation; /* keeps the first of each so many outputs along the last axis; default 1 */
    brim_input input;   /* this and the next two as in brim_steps */
    brim_storage storage;
    double input_zero;
    const brim_layout *layout;
    /* With a layout: the taps lie as its `in_stride` and `batch_in_stride` say, over the batch of `layout`, so a stride
     * of 0 shares a filter along that dimension. Its other fields are ignored. Default: one packed filter for all. */
    const brim_layout *taps_layout;
    /* Along each axis, computes only `length` of the mode's outputs, from `start` on, and decimates those. Default: all
     * from `start` on. */
    int64_t start[BRIM_MAX_RANK];
    int64_t length[BRIM_MAX_RANK];
} brim_convolution;
#define BRIM_CONVOLUTION_INIT .size = sizeof(brim_convolution)

/* Makes a plan for brim_execute(), which is out of place and needs brim_run.filter. */
BRIM_API brim_status brim_plan_convolution(brim_plan **plan, brim_device *device, const brim_convolution *descriptor);

/* Bytes of a prepared filter, with all its channels; 0 for a plan that is no convolution or has an empty batch. */
BRIM_API size_t brim_plan_filter_size(const brim_plan *plan);

/* Queues turning `taps` into a prepared filter, in the caller's device memory of that size at a multiple of 16 bytes.
 * Both are on the plan's device, and `run` gives the stream and the workspace as for brim_execute(). The filter serves
 * any number of calls of this plan, or of another from the same descriptor and device, and the plan stays unchanged. */
BRIM_API brim_status brim_prepare_filter(const brim_plan *plan, const void *taps, void *filter, const brim_run *run);

/* ---- The STFT ---- */

/* What stands for the samples beyond the ends of a signal a b c. */
typedef enum brim_pad {
    BRIM_PAD_ZEROS = 0,
    BRIM_PAD_REFLECT = 1,   /* c b | a b c | b a; the signal is longer than the padding */
    BRIM_PAD_REPLICATE = 2, /* a a | a b c | c c */
    BRIM_PAD_CIRCULAR = 3   /* b c | a b c | a b; the signal is at least as long as the padding */
} brim_pad;

/* Forward transforms of the 1 + (length + 2 * padding - n) / hop frames of each signal. Frame f starts at sample
 * f * hop - padding. */
typedef struct brim_stft {
    size_t size;
    brim_precision precision;
    unsigned flags; /* BRIM_COMPLEX for a complex signal and n bins; a real one gives n/2 + 1 */
    int64_t n;      /* points in a frame */
    int64_t hop;
    int64_t length;  /* samples in a signal */
    int64_t padding; /* samples before it, and as many after it, up to n: n/2 centres the frames */
    brim_pad pad;
    int64_t batch; /* packed signals, which give items of shape (frames, bins); default 1. Leave it 0 with a layout */
    double scale;  /* default 1 */
    /* They apply to every frame alike, so a factor's shape has no place for the frames. An STFT refuses `hop`,
     * `input_length`, `centered_input`, modes and `spectrum`, and `input_zero` if it pads with zeros. */
    const brim_steps *steps;
    /* in_stride[0] is that of the samples, out_stride[0] of the frames, and out_stride[1] of the bins. */
    const brim_layout *layout;
} brim_stft;
#define BRIM_STFT_INIT .size = sizeof(brim_stft)

/* Makes a plan for brim_execute(), which is out of place. The padded signal is never stored. */
BRIM_API brim_status brim_plan_stft(brim_plan **plan, brim_device *device, const brim_stft *descriptor);

/* ---- The inverse STFT ----
 *
 * This undoes an STFT with a window w: with y[f] the inverse transform of frame
 * f divided by n, and j = t - f * hop, sample t is scale * (sum over f of w[j] * y[f][j]) / (sum over f of w[j]^2).
 * One plan and one input give the same bits on every run. A NaN reaches only the samples that its frame covers. */

enum { BRIM_OVERLAP_ADD = 64 }; /* leaves out the division, and so takes any window and hop: an STFT's adjoint */

typedef struct brim_istft {
    size_t size;
    brim_precision precision;
    unsigned flags; /* that, and BRIM_COMPLEX for a complex signal and n bins; a real one has n/2 + 1, as for C2R */
    int64_t n;      /* points in a frame */
    int64_t hop;    /* from 1 to n */
    int64_t frames;
    int64_t start;        /* the first sample to store: n/2 undoes centred frames */
    int64_t length;       /* samples to store, with zeros after the last frame; default: up to there */
    int64_t batch;        /* packed items of shape (frames, bins); default 1. Leave it 0 with a layout */
    double scale;         /* default 1 */
    const double *window; /* n weights in host memory; default all 1 */
    /* in_stride[0] is that of the frames, in_stride[1] of the bins, and out_stride[0] of the samples. */
    const brim_layout *layout;
    /* NULL, or a factor of each frame's bins, and one of its n points y[f], as in brim_stft.steps. */
    const brim_factor *before;
    const brim_factor *after;
} brim_istft;
#define BRIM_ISTFT_INIT .size = sizeof(brim_istft)

/* Makes a plan for brim_execute(), which is out of place. Its workspace does not grow with the signal. It is refused if
 * the sum of w[j]^2 for a stored sample is below 1e-11 of the greatest w[j]^2. */
BRIM_API brim_status brim_plan_istft(brim_plan **plan, brim_device *device, const brim_istft *descriptor);

/* ---- Scaling ---- */

typedef enum brim_scaling_kind {
    BRIM_REAL_BY_REAL = 0,
    BRIM_COMPLEX_BY_REAL = 1, /* each part on its own, so 2 * (Inf, 1) is (Inf, 2) */
    BRIM_COMPLEX_BY_COMPLEX = 2
} brim_scaling_kind;

/* `count` and `alpha` are literal: a count of 0 does nothing, and a factor of 0 multiplies by 0. */
typedef struct brim_scaling {
    size_t size;
    brim_scaling_kind kind;
    brim_precision precision;
    int64_t count;
    int64_t increment; /* in elements, positive; default 1 */
    double alpha[2];   /* real and imaginary part, rounded to `precision`; a real factor's second part is 0 */
} brim_scaling;
#define BRIM_SCALING_INIT .size = sizeof(brim_scaling)

/* Queues x[i * increment] *= alpha, in plain IEEE arithmetic with no shortcuts: 0 * NaN is NaN. */
BRIM_API brim_status brim_scale(brim_device *device, const brim_scaling *scaling, void *x, brim_stream stream);

/* ---- Pipelines ----
 *
 * Host samples in, results out, in order, through a bounded ring of pinned blocks with several in flight. A sample is
 * one input element. The samples of all blocks form one stream, which is cut into frames of the transform's input
 * size, `hop` apart; frames may span blocks. One thread at a time produces (acquire, submit, finish) and one consumes
 * (receive); they may be the same. After a failure every call, waiting or later, returns that failure. */

typedef struct brim_pipeline brim_pipeline;

typedef enum brim_fold {
    BRIM_FOLD_NONE = 0,
    BRIM_FOLD_MEAN = 1, /* of the power, summed in double; decibels are taken afterwards */
    BRIM_FOLD_MAX = 2
} brim_fold;

typedef struct brim_pipeline_options {
    size_t size;
    int blocks;          /* the ring's depth, at least 2; the default suits the device */
    brim_fold fold;      /* combines frames bin by bin; needs power or decibel output */
    int64_t fold_frames; /* frames in each combined row, fewer in the last; default: the whole stream */
} brim_pipeline_options;
#define BRIM_PIPELINE_OPTIONS_INIT .size = sizeof(brim_pipeline_options)

/* Memory that the pipeline lends, to be filled with samples or to read results from. */
typedef struct brim_block {
    size_t size;
    void *data;
    int64_t count;        /* acquire: samples that fit. receive: packed rows, each a frame's output or a fold */
    size_t bytes;         /* of those samples or rows */
    int64_t first_sample; /* the position in the stream of the first sample, or of the first frame's start */
    int64_t frames;       /* receive: how many frames went into the rows */
} brim_block;
#define BRIM_BLOCK_INIT .size = sizeof(brim_block)

typedef enum brim_wait {
    BRIM_WAIT = 0,
    BRIM_NO_WAIT = 1,
    /* For a thread that both produces and consumes: receive waits only while the ring has no free block, or after
     * finish. Once it has returned BRIM_NOT_READY, the next acquire will not wait. */
    BRIM_WAIT_IF_FULL = 2
} brim_wait;

/* `fft` describes one frame, and its `batch` the frames in a block (default: enough to run at full speed). It has no
 * layout, and no flag but BRIM_ORTHOGONAL. `options` may be NULL. */
BRIM_API brim_status brim_pipeline_create(brim_pipeline **pipeline, brim_device *device, const brim_fft *fft,
                                          const brim_pipeline_options *options);

/* Output k of a streaming filter is the sum over j of taps[j] * x[k * decimation - j], where x[t] is the stream's
 * sample t times exp(2 pi i shift t), and 0 before its start. */
typedef struct brim_filtering {
    size_t size;
    brim_precision precision; /* of the taps and the output */
    unsigned flags;           /* BRIM_COMPLEX */
    brim_input input;
    int blocks; /* as in brim_pipeline_options */
    int64_t tap_count;
    const void *taps;   /* in host memory */
    int64_t decimation; /* default 1 */
    double shift;       /* in cycles a sample; it needs BRIM_COMPLEX */
} brim_filtering;
#define BRIM_FILTERING_INIT .size = sizeof(brim_filtering)

/* A pipeline whose results are the filtered stream. In a received block, `count` counts output samples, `first_sample`
 * is the input's position at the first of them, and `frames` is 0. brim_pipeline_process() gives each chunk's outputs
 * at once. Submitted samples give theirs once about 4096, or 8 to 16 times the taps, have gathered, and the last ones
 * after finish. A NaN spoils the outputs that came from its gathering. */
BRIM_API brim_status brim_pipeline_create_filter(brim_pipeline **pipeline, brim_device *device,
                                                 const brim_filtering *filtering);

/* Waits for the device, drops unread results, and frees every block. NULL does nothing. */
BRIM_API void brim_pipeline_destroy(brim_pipeline *pipeline);

/* Lends the next block to fill, until submit. While the ring is full it waits for the consumer if `wait` is BRIM_WAIT,
 * and otherwise returns BRIM_NOT_READY. */
BRIM_API brim_status brim_pipeline_acquire(brim_pipeline *pipeline, brim_block *block, brim_wait wait);

/* Hands that block back with its first `samples` samples filled, which may be fewer than fit, or none. Every frame that
 * they complete is transformed. */
BRIM_API brim_status brim_pipeline_submit(brim_pipeline *pipeline, int64_t samples);

/* Ends the stream. Samples that complete no frame are dropped, and an unfinished fold becomes the last row. */
BRIM_API brim_status brim_pipeline_finish(brim_pipeline *pipeline);

/* Takes back the results lent before, and lends the next ones, at least one row, until the next receive. Returns
 * BRIM_END after the last, and BRIM_NOT_READY where `wait` forbids waiting. */
BRIM_API brim_status brim_pipeline_receive(brim_pipeline *pipeline, brim_block *block, brim_wait wait);

/* Acquires, submits and receives on the caller's own arrays, as both the producer and the consumer: adds any number of
 * samples to the stream, and stores all the results that they complete at `out`. Unless NULL, `results` describes
 * those, which may be none; if they need more than `out_bytes`, nothing is done. A GPU uses pinned arrays where they
 * lie. With BRIM_WAIT, this call's results and all earlier ones are there on return. With BRIM_WAIT_IF_FULL, both
 * arrays stay in use until as many more calls have returned as the ring has blocks (by default at most 8), or one with
 * BRIM_WAIT, or until receive returns BRIM_END. */
BRIM_API brim_status brim_pipeline_process(brim_pipeline *pipeline, const void *in, int64_t samples, void *out,
                                           size_t out_bytes, brim_block *results, brim_wait wait);

/* From any thread: makes every call, waiting or later, return BRIM_ERROR_CANCELLED. */
BRIM_API void brim_pipeline_cancel(brim_pipeline *pipeline);

#ifdef __cplusplus
}
#endif

#endif
