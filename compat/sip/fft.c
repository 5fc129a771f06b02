/* FFT handles. Strides arrive only with the tensors, so a handle keeps a plan for each layout that it has seen lately.
 */
#include "fft_problem.h"
#include "handle.h"

#include <string.h>

/* More spares replanning to a program that cycles through layouts, and holds more tables. */
enum { KEPT_PLANS = 8 };

typedef struct kept_plan {
    sip_fft_layout layout;
    brim_plan *plan;
} kept_plan;

typedef struct fft_handle {
    sip_handle base;
    sip_fft_problem problem;
    kept_plan kept[KEPT_PLANS];
    unsigned plans_made;
    size_t workspace_bytes; /* what the packed layout needs, and so what the caller's workspace holds */
    void *workspace;
} fft_handle;

static void forget_plans(fft_handle *h)
{
    for (int i = 0; i < KEPT_PLANS; i++) {
        brim_plan_destroy(h->kept[i].plan);
        h->kept[i].plan = NULL;
    }
}

static void keep_plan(fft_handle *h, const sip_fft_layout *layout, brim_plan *plan)
{
    kept_plan *oldest = &h->kept[h->plans_made++ % KEPT_PLANS];
    brim_plan_destroy(oldest->plan);
    *oldest = (kept_plan){*layout, plan};
}

static void clear_handle(sip_object *object)
{
    forget_plans((fft_handle *)object);
    sip_handle_clear(object);
}

AspbStatus asdFftCreate(asdFftHandle *handle)
{
    return sip_handle_create(SIP_FFT_HANDLE, sizeof(fft_handle), clear_handle, handle);
}

AspbStatus asdFftDestroy(asdFftHandle handle)
{
    return sip_unregister(SIP_FFT_HANDLE, handle, "handle");
}

AspbStatus asdFftSetStream(asdFftHandle handle, void *stream)
{
    return sip_handle_set_stream(SIP_FFT_HANDLE, handle, stream);
}

AspbStatus asdFftSynchronize(asdFftHandle handle)
{
    return sip_handle_synchronize(SIP_FFT_HANDLE, handle);
}

static aclError replan(fft_handle *h, const sip_fft_problem *problem)
{
    sip_device *device;
    brim_plan *plan;
    SIP_TRY(sip_fft_check(problem));
    SIP_TRY(sip_current_device(&device));
    const sip_fft_layout packed = sip_fft_packed_layout(problem);
    const aclError error = sip_fft_plan(problem, &packed, device->native, &plan);
    if (error) {
        sip_release(device);
        return error;
    }
    forget_plans(h);
    keep_plan(h, &packed, plan);
    sip_handle_bind(&h->base, device);
    h->problem = *problem;
    h->workspace_bytes = brim_plan_workspace_size(plan);
    h->workspace = NULL;
    return ACL_SUCCESS;
}

static aclError make_plan(asdFftHandle handle, const sip_fft_problem *problem)
{
    fft_handle *h = sip_handle_enter(SIP_FFT_HANDLE, handle, false);
    return h ? sip_handle_leave(h, replan(h, problem)) : ACL_ERROR_INVALID_PARAM;
}

AspbStatus asdFftMakePlan1D(asdFftHandle handle, int64_t fftSize, asdFftType fftType, asdFftDirection direction,
                            int64_t batchSize, asdFft1dDimType dimType)
{
    if (dimType != ASCEND_FFT_HORIZONTAL && dimType != ASCEND_FFT_VERTICAL)
        return SIP_INVALID("dimType is %d, which is no asdFft1dDimType", dimType);
    sip_fft_problem problem = {fftType, direction, .rank = 2, .batch_axis = dimType == ASCEND_FFT_VERTICAL};
    problem.lengths[problem.batch_axis] = batchSize;
    problem.lengths[1 - problem.batch_axis] = fftSize;
    return make_plan(handle, &problem);
}

AspbStatus asdFftMakePlan2D(asdFftHandle handle, int64_t fftSizeX, int64_t fftSizeY, asdFftType fftType,
                            asdFftDirection direction, int32_t batchSize)
{
    return make_plan(handle,
                     &(sip_fft_problem){fftType, direction, .rank = 3, .lengths = {batchSize, fftSizeX, fftSizeY}});
}

AspbStatus asdFftGetType(asdFftHandle handle, asdFftType *fftType)
{
    SIP_REQUIRE(fftType);
    fft_handle *h = sip_handle_enter(SIP_FFT_HANDLE, handle, true);
    if (!h)
        return ACL_ERROR_INVALID_PARAM;
    *fftType = h->problem.type;
    return sip_handle_leave(h, ACL_SUCCESS);
}

AspbStatus asdFftGetWorkspaceSize(asdFftHandle handle, size_t *workspaceSize)
{
    SIP_REQUIRE(workspaceSize);
    fft_handle *h = sip_handle_enter(SIP_FFT_HANDLE, handle, true);
    if (!h)
        return ACL_ERROR_INVALID_PARAM;
    *workspaceSize = h->workspace_bytes;
    return sip_handle_leave(h, ACL_SUCCESS);
}

AspbStatus asdFftSetWorkspace(asdFftHandle handle, void *workspace)
{
    fft_handle *h = sip_handle_enter(SIP_FFT_HANDLE, handle, true);
    if (!h)
        return ACL_ERROR_INVALID_PARAM;
    h->workspace = workspace;
    return sip_handle_leave(h, ACL_SUCCESS);
}

static aclError plan_for(fft_handle *h, const sip_fft_layout *layout, brim_plan **plan)
{
    for (int i = 0; i < KEPT_PLANS; i++) {
        *plan = h->kept[i].plan;
        if (*plan && memcmp(&h->kept[i].layout, layout, sizeof *layout) == 0)
            return ACL_SUCCESS;
    }
    SIP_TRY(sip_fft_plan(&h->problem, layout, h->base.device->native, plan));
    keep_plan(h, layout, *plan);
    return ACL_SUCCESS;
}

static aclError transform(fft_handle *h, asdFftType type, const aclTensor *input, const aclTensor *output)
{
    static const char *const names[] = {"C2C", "C2R", "R2C"};
    if (type != h->problem.type)
        return SIP_INVALID("handle was planned for %s, not %s", names[h->problem.type - ASCEND_FFT_C2C],
                           names[type - ASCEND_FFT_C2C]);
    sip_fft_layout layout = {0};
    void *in;
    void *out;
    brim_plan *plan;
    sip_queue queue;
    SIP_TRY(sip_fft_place(&h->problem, SIP_INPUT, input, &layout, &in));
    SIP_TRY(sip_fft_place(&h->problem, SIP_OUTPUT, output, &layout, &out));
    layout.in_place = in == out;
    SIP_TRY(plan_for(h, &layout, &plan));
    SIP_TRY(sip_queue_open(&queue, h->base.stream, h->base.device));

    brim_run run = {BRIM_RUN_INIT, .stream = queue.stream};
    if (h->workspace && brim_plan_workspace_size(plan) <= h->workspace_bytes) {
        run.workspace = h->workspace;
        run.workspace_bytes = h->workspace_bytes;
    }
    return sip_queue_close(&queue, brim_execute(plan, in, out, &run));
}

static aclError execute(asdFftHandle handle, asdFftType type, const aclTensor *input, const aclTensor *output)
{
    fft_handle *h = sip_handle_enter(SIP_FFT_HANDLE, handle, true);
    return h ? sip_handle_leave(h, transform(h, type, input, output)) : ACL_ERROR_INVALID_PARAM;
}

AspbStatus asdFftExecC2C(asdFftHandle handle, const aclTensor *input, const aclTensor *output)
{
    return execute(handle, ASCEND_FFT_C2C, input, output);
}

AspbStatus asdFftExecC2R(asdFftHandle handle, const aclTensor *input, const aclTensor *output)
{
    return execute(handle, ASCEND_FFT_C2R, input, output);
}

AspbStatus asdFftExecR2C(asdFftHandle handle, const aclTensor *input, const aclTensor *output)
{
    return execute(handle, ASCEND_FFT_R2C, input, output);
}
