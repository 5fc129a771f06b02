/* The half of a real array's spectrum that follows from conjugate symmetry. */
#ifndef CLI_ARRAY_HERMITIAN_H
#define CLI_ARRAY_HERMITIAN_H

#include "array/transform.h"

/* Replaces what the real transform `call` gave by the whole spectrum, which is exactly Hermitian. */
bool array_restore_half(array *spectrum, const fft_call *call);

#endif
