/* A planned transform in the terms of its tensors, and the Brimstone plan for one placing of them. */
#ifndef SIP_FFT_PROBLEM_H
#define SIP_FFT_PROBLEM_H

#include "tensor.h"

#include <asdsip.h>
#include <brimstone.h>

enum { SIP_FFT_AXES = 3 };

typedef enum sip_side { SIP_INPUT, SIP_OUTPUT } sip_side;

typedef struct sip_fft_problem {
    asdFftType type;
    asdFftDirection direction;
    int rank; /* of the tensors: the transformed axes and the batch */
    int batch_axis;
    int64_t lengths[SIP_FFT_AXES]; /* for a real transform, of the real tensor */
} sip_fft_problem;

/* Has no padding, so that two can be compared as bytes. */
typedef struct sip_fft_layout {
    int64_t strides[2][SIP_FFT_AXES]; /* for each side; 0 where the length is 1 */
    int64_t in_place;
} sip_fft_layout;

aclError sip_fft_check(const sip_fft_problem *p);
sip_fft_layout sip_fft_packed_layout(const sip_fft_problem *p);

/* Checks the tensor's type and shape, then sets that side of `layout` and gives the address of its first element. */
aclError sip_fft_place(const sip_fft_problem *p, sip_side side, const aclTensor *tensor, sip_fft_layout *layout,
                       void **first);

aclError sip_fft_plan(const sip_fft_problem *p, const sip_fft_layout *layout, brim_device *device, brim_plan **plan);

#endif
