/* Scaling handles. */
#include "handle.h"
#include "tensor.h"

#include <asdsip.h>
#include <complex.h>
#include <inttypes.h>
#include <stdlib.h>

AspbStatus asdBlasCreate(asdBlasHandle *handle)
{
    return sip_handle_create(SIP_BLAS_HANDLE, sizeof(sip_handle), sip_handle_clear, handle);
}

AspbStatus asdBlasDestroy(asdBlasHandle handle)
{
    return sip_unregister(SIP_BLAS_HANDLE, handle, "handle");
}

AspbStatus asdBlasSetStream(asdBlasHandle handle, void *stream)
{
    return sip_handle_set_stream(SIP_BLAS_HANDLE, handle, stream);
}

AspbStatus asdBlasSynchronize(asdBlasHandle handle)
{
    return sip_handle_synchronize(SIP_BLAS_HANDLE, handle);
}

AspbStatus asdBlasMakeCalPlan(asdBlasHandle handle)
{
    sip_handle *h = sip_handle_enter(SIP_BLAS_HANDLE, handle, false);
    if (!h)
        return ACL_ERROR_INVALID_PARAM;
    sip_device *device;
    const aclError error = sip_current_device(&device);
    if (!error)
        sip_handle_bind(h, device);
    return sip_handle_leave(h, error);
}

static aclError check_planned(asdBlasHandle handle)
{
    sip_handle *h = sip_handle_enter(SIP_BLAS_HANDLE, handle, true);
    return h ? sip_handle_leave(h, ACL_SUCCESS) : ACL_ERROR_INVALID_PARAM;
}

AspbStatus asdBlasGetWorkspaceSize(asdBlasHandle handle, size_t *workspaceSize)
{
    SIP_REQUIRE(workspaceSize);
    SIP_TRY(check_planned(handle));
    *workspaceSize = 0;
    return ACL_SUCCESS;
}

AspbStatus asdBlasSetWorkspace(asdBlasHandle handle, void *workspace)
{
    (void)workspace;
    return check_planned(handle);
}

/* A view as rows of evenly spaced elements: a single one wherever that is possible. */
typedef struct rows {
    int64_t count, length;
    int64_t row_stride, stride;
} rows;

static aclError rows_of(const sip_view *view, rows *r)
{
    if (view->rank < 1 || view->rank > 2)
        return SIP_INVALID("x has %d dimensions, but must have 1 or 2", view->rank);
    *r = (rows){1, view->elements, 0, view->strides[view->rank - 1]};
    if (view->rank == 2 && view->shape[1] == 1)
        r->stride = view->strides[0];
    else if (view->rank == 2 && view->shape[0] > 1 && view->strides[0] != view->shape[1] * r->stride)
        *r = (rows){view->shape[0], view->shape[1], view->strides[0], r->stride};

    const bool rows_apart = llabs(r->row_stride) > (r->length - 1) * llabs(r->stride);
    const bool columns_apart = r->row_stride != 0 && llabs(r->stride) > (r->count - 1) * llabs(r->row_stride);
    if ((r->length > 1 && r->stride == 0) || (r->count > 1 && !rows_apart && !columns_apart))
        return SIP_INVALID("the strides of x let its elements overlap");
    return ACL_SUCCESS;
}

/* Scales `whole->count` elements, `whole->increment` apart in row order, with one call for each row. */
static brim_status scale_rows(const sip_queue *queue, const brim_scaling *whole, const sip_view *view, const rows *r)
{
    brim_status status = BRIM_OK;
    brim_scaling part = *whole;
    for (int64_t done = 0; done < whole->count && status == BRIM_OK; done += part.count) {
        const int64_t row = done * whole->increment / r->length;
        const int64_t column = done * whole->increment % r->length;
        const int64_t rest_of_row = (r->length - 1 - column) / whole->increment + 1;
        part.count = rest_of_row < whole->count - done ? rest_of_row : whole->count - done;
        part.increment = part.count > 1 ? whole->increment * llabs(r->stride) : 1;
        int64_t lowest = row * r->row_stride + column * r->stride;
        if (r->stride < 0)
            lowest -= (part.count - 1) * part.increment;
        status = brim_scale(queue->device, &part, view->first + lowest * view->element_bytes, queue->stream);
    }
    return status;
}

static aclError scale_tensor(const sip_handle *h, const brim_scaling *scaling, const aclTensor *x)
{
    const int64_t n = scaling->count;
    const int64_t incx = scaling->increment;
    sip_view view;
    rows r;
    sip_queue queue;
    SIP_TRY(sip_view_of(&view, x, scaling->kind == BRIM_REAL_BY_REAL ? ACL_FLOAT : ACL_COMPLEX64, "x"));
    SIP_TRY(rows_of(&view, &r));
    if (incx < 1)
        return SIP_INVALID("incx is %" PRId64 ", but must be at least 1", incx);
    if (n < 0 || (n > 0 && (view.elements == 0 || n - 1 > (view.elements - 1) / incx)))
        return SIP_INVALID("n is %" PRId64 " and incx is %" PRId64 ", but x has %" PRId64 " elements", n, incx,
                           view.elements);
    SIP_TRY(sip_queue_open(&queue, h->stream, h->device));
    return sip_queue_close(&queue, scale_rows(&queue, scaling, &view, &r));
}

static aclError scale(asdBlasHandle handle, brim_scaling_kind kind, int64_t n, float complex alpha, const aclTensor *x,
                      int64_t incx)
{
    const brim_scaling scaling = {BRIM_SCALING_INIT, .kind = kind, .count = n, .increment = incx,
                                  .alpha = {crealf(alpha), cimagf(alpha)}};
    sip_handle *h = sip_handle_enter(SIP_BLAS_HANDLE, handle, true);
    return h ? sip_handle_leave(h, scale_tensor(h, &scaling, x)) : ACL_ERROR_INVALID_PARAM;
}

AspbStatus asdBlasSscal(asdBlasHandle handle, int64_t n, const float *alpha, aclTensor *x, int64_t incx)
{
    SIP_REQUIRE(alpha);
    return scale(handle, BRIM_REAL_BY_REAL, n, *alpha, x, incx);
}

AspbStatus asdBlasCsscal(asdBlasHandle handle, int64_t n, const float *alpha, aclTensor *x, int64_t incx)
{
    SIP_REQUIRE(alpha);
    return scale(handle, BRIM_COMPLEX_BY_REAL, n, *alpha, x, incx);
}

AspbStatus asdBlasCscal(asdBlasHandle handle, int64_t n, const float complex *alpha, aclTensor *x, int64_t incx)
{
    SIP_REQUIRE(alpha);
    return scale(handle, BRIM_COMPLEX_BY_COMPLEX, n, *alpha, x, incx);
}
