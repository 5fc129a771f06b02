/* Counts the program's heap, and makes the library's allocations fail. The linker routes the calls here. */
#ifndef BRIM_TESTS_HEAP_H
#define BRIM_TESTS_HEAP_H

#include <stdbool.h>
#include <stdint.h>

/* Only differences between two answers mean anything. */
int64_t heap_live_bytes(void);

/* The library's `nth` allocation from now fails, counting from 1. */
void heap_fail_at(int64_t nth);

/* Whether that allocation was reached. */
bool heap_stop_failing(void);

#endif
