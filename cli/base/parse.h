/* Numbers as people type them. Each parser takes the whole text or returns false, and reports nothing. */
#ifndef CLI_PARSE_H
#define CLI_PARSE_H

#include <stdbool.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

enum { LIST_CAPACITY = 16 };

typedef struct integer_list {
    int count;
    int64_t items[LIST_CAPACITY];
} integer_list;

/* A count, or a share of some whole. */
typedef struct portion {
    double amount;
    bool is_percent;
} portion;

/* "512", "1e3", "-2,-1" or "512x512". */
bool parse_integers(const char *text, integer_list *list);

/* `count` finite numbers between commas, each like "2.4e6", "2.4M", "433.92MHz", "48ksps" or "1/128". */
bool parse_quantities(const char *text, double *values, int count);

/* "128" or "87.5%", from 0 up. */
bool parse_portion(const char *text, portion *part);

/* Seconds from 0 up: "90.5", "90.5s", "20ms", "1:30.5" or "1:00:00". */
bool parse_time(const char *text, double *seconds);

/* "2", "3+4j", "-1.5e-3i" or "(3+4j)". `is_complex` says whether an imaginary part was written. */
bool parse_complex(const char *text, double value[2], bool *is_complex);

/* What follows the last slash. */
const char *file_name_of(const char *path);

/* Whether `path` ends in `extension`, whatever the case. */
bool has_extension(const char *path, const char *extension);

#endif
