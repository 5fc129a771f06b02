#include "fixture.h"

#include <stdlib.h>
#include <string.h>

static aclTensor *tensors[256];
static size_t tensor_count;

static void make_buffer(buffer *b, unsigned short seed)
{
    unsigned short state[3] = {1, 2, seed};
    for (int i = 0; i < BUFFER_FLOATS; i++)
        b->after[i] = (float)(erand48(state) - 0.5);
    assert_ok(aclrtMalloc(&b->device, sizeof b->before, ACL_MEM_MALLOC_HUGE_FIRST));
    upload(b, b->after, BUFFER_FLOATS);
}

int fixture_set_up(void **state)
{
    static fixture f;
    assert_ok(aclInit(NULL));
    assert_ok(aclrtSetDevice(0));
    assert_ok(aclrtCreateStream(&f.stream));
    make_buffer(&f.a, 1);
    make_buffer(&f.b, 2);
    *state = &f;
    return 0;
}

int fixture_tear_down(void **state)
{
    const fixture *f = *state;
    while (tensor_count > 0)
        assert_ok(aclDestroyTensor(tensors[--tensor_count]));
    assert_ok(aclrtFree(f->a.device));
    assert_ok(aclrtFree(f->b.device));
    assert_ok(aclrtDestroyStream(f->stream));
    assert_ok(aclrtResetDevice(0));
    assert_ok(aclFinalize());
    return 0;
}

void upload(buffer *b, const float *numbers, size_t count)
{
    memmove(b->before, numbers, count * sizeof *numbers);
    assert_ok(aclrtMemcpy(b->device, sizeof b->before, b->before, sizeof b->before, ACL_MEMCPY_HOST_TO_DEVICE));
}

void download(buffer *b)
{
    assert_ok(aclrtSynchronizeDevice());
    assert_ok(aclrtMemcpy(b->after, sizeof b->after, b->device, sizeof b->after, ACL_MEMCPY_DEVICE_TO_HOST));
}

static int is_packed(const view *v)
{
    return !v->strides[0] && !v->strides[1] && !v->strides[2];
}

int view_rank(const view *v)
{
    int rank = 0;
    while (rank < MOST_AXES && v->shape[rank] > 0)
        rank++;
    return rank;
}

int64_t view_elements(const view *v)
{
    int64_t elements = 1;
    for (int axis = 0; axis < view_rank(v); axis++)
        elements *= v->shape[axis];
    return elements;
}

int64_t view_position(const view *v, int64_t index)
{
    int64_t position = v->offset;
    if (is_packed(v))
        return position + index;
    for (int axis = view_rank(v) - 1; axis >= 0; index /= v->shape[axis--])
        position += index % v->shape[axis] * v->strides[axis];
    return position;
}

aclTensor *tensor_on(const buffer *b, aclDataType type, view v)
{
    const int64_t storage = type == ACL_COMPLEX64 ? BUFFER_FLOATS / 2 : BUFFER_FLOATS;
    aclTensor *tensor = aclCreateTensor(v.shape, (uint64_t)view_rank(&v), type, is_packed(&v) ? NULL : v.strides,
                                        v.offset, ACL_FORMAT_ND, &storage, 1, b->device);
    assert_non_null(tensor);
    assert_true(tensor_count < sizeof tensors / sizeof(aclTensor *));
    return tensors[tensor_count++] = tensor;
}

void assert_message_holds(const char *words)
{
    if (!strstr(aclGetRecentErrMsg(), words))
        fail_msg("\"%s\" is not in \"%s\"", words, aclGetRecentErrMsg());
}

void assert_unchanged(buffer *b)
{
    download(b);
    assert_memory_equal(b->after, b->before, sizeof b->after);
}
