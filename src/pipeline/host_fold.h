/* The fold for a device that works in host memory. */
#ifndef BRIM_PIPELINE_HOST_FOLD_H
#define BRIM_PIPELINE_HOST_FOLD_H

#include "core/fold.h"

void host_fold(const device_fold *fold);

#endif
