/* The parts of folding that the host does. */
#ifndef BRIM_PIPELINE_HOST_FOLD_H
#define BRIM_PIPELINE_HOST_FOLD_H

#include "core/fold.h"

/* For arrays in host memory. */
void host_fold(const device_fold *fold);

void power_to_decibels(void *power, int64_t count, brim_precision precision);

#endif
