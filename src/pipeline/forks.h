/* Keeps pipelines sound in the child of fork(), which inherits their locks but none of the threads that held them or
 * waited for them. There, one that was idle works on, and one that a thread was inside fails every call. */
#ifndef BRIM_PIPELINE_FORKS_H
#define BRIM_PIPELINE_FORKS_H

#include "pipeline/pipeline.h"

void forks_watch(brim_pipeline *pipeline);
void forks_forget(brim_pipeline *pipeline);

#endif
