/* A device, a stream and two small device buffers with host copies, for each test. */
#ifndef SIP_TESTS_FIXTURE_H
#define SIP_TESTS_FIXTURE_H

#include <asdsip.h>

#include <setjmp.h>
#include <stdarg.h>

#ifdef __cplusplus
extern "C" {
#endif

#include <cmocka.h>

enum { BUFFER_FLOATS = 4096, MOST_AXES = 3 };

typedef struct buffer {
    void *device;
    float before[BUFFER_FLOATS]; /* what was uploaded: at first, random numbers */
    float after[BUFFER_FLOATS];  /* what download() saw */
} buffer;

typedef struct fixture {
    aclrtStream stream;
    buffer a, b;
} fixture;

/* The axes end at the first length of 0. Strides that are all 0 mean packed. */
typedef struct view {
    int64_t shape[MOST_AXES];
    int64_t strides[MOST_AXES];
    int64_t offset;
} view;

int fixture_set_up(void **state);
int fixture_tear_down(void **state);
#define SIP_TEST(name) cmocka_unit_test_setup_teardown(name, fixture_set_up, fixture_tear_down)

void upload(buffer *b, const float *numbers, size_t count);
void download(buffer *b);

/* A view of the whole buffer as storage. The fixture destroys it. */
aclTensor *tensor_on(const buffer *b, aclDataType type, view v);

int view_rank(const view *v);
int64_t view_elements(const view *v);

/* Where element `index`, in row order, lies in the buffer, counted in elements. */
int64_t view_position(const view *v, int64_t index);

#define assert_ok(call) assert_int_equal(call, ACL_SUCCESS)

/* The call is the caller's mistake, and its message holds `words`. */
#define assert_invalid(call, words)                      \
    do {                                                 \
        assert_int_equal(call, ACL_ERROR_INVALID_PARAM); \
        assert_message_holds(words);                     \
    } while (0)
void assert_message_holds(const char *words);
void assert_unchanged(buffer *b);

#ifdef __cplusplus
}
#endif

#endif
