/* Wisdom. Plans need none, but many programs import a file and later write it anew, so what comes in goes out again:
 *
 *     (fftw-3.3.10 fftw_wisdom #x458a31c8 #x92381c4c #x4f974889 #xcd46f97e
 *       (an entry)
 *     )
 *
 * The heading names one build of FFTW, which takes no other's entries. So imports with the same heading add up, and one
 * with another heading replaces them. */
#include "precision.h"

#include <ctype.h>
#include <pthread.h>
#include <search.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define PROGRAM "fftw-"
#define TAG "fftw" SUFFIX "_wisdom"

/* Several times the longest heading or entry that FFTW writes, so that other files are refused at once. */
enum { LONGEST_PHRASE = 1024 };

/* A heading or an entry, without its parentheses. */
typedef struct phrase {
    struct phrase *next;
    char text[];
} phrase;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static phrase *held, **end_of_held = &held; /* the heading, and then the entries */
static void *held_by_text;

static void lock_wisdom(void)
{
    pthread_mutex_lock(&lock);
}

static void unlock_wisdom(void)
{
    pthread_mutex_unlock(&lock);
}

__attribute__((constructor)) static void hold_lock_across_forks(void)
{
    pthread_atfork(lock_wisdom, unlock_wisdom, unlock_wisdom);
}

static void free_phrases(phrase *list)
{
    for (phrase *next; list; list = next) {
        next = list->next;
        free(list);
    }
}

typedef struct reader {
    FFTW(read_char_func) read_char;
    void *data;
    int last;
} reader;

/* Reads up to and including a parenthesis, and makes one space of each gap between words. NULL if there is none. */
static phrase *read_phrase(reader *r)
{
    char text[LONGEST_PHRASE];
    size_t length = 0;
    bool gap = false;

    while ((r->last = r->read_char(r->data)) != '(' && r->last != ')') {
        if (r->last <= 0 || length + 2 >= sizeof text)
            return NULL;
        if (isspace((unsigned char)r->last)) {
            gap = length > 0;
            continue;
        }
        if (gap)
            text[length++] = ' ';
        text[length++] = (char)r->last;
        gap = false;
    }

    phrase *read = calloc(1, sizeof *read + length + 1);

    if (read)
        memcpy(read->text, text, length);
    return read;
}

/* Whether only blanks come before the next parenthesis. */
static bool reach_parenthesis(reader *r)
{
    do
        r->last = r->read_char(r->data);
    while (r->last > 0 && isspace((unsigned char)r->last));
    return r->last == '(' || r->last == ')';
}

static bool is_our_heading(const char *text)
{
    const char *second_word = strchr(text, ' ');

    return strncmp(text, PROGRAM, strlen(PROGRAM)) == 0 && second_word &&
           strncmp(second_word + 1, TAG, strlen(TAG)) == 0;
}

/* Stops at the last parenthesis, since more of the program's own data may follow. NULL if this is not wisdom. */
static phrase *read_wisdom(reader *r)
{
    phrase *heading = reach_parenthesis(r) && r->last == '(' ? read_phrase(r) : NULL;
    bool is_sound = heading && is_our_heading(heading->text);

    for (phrase *latest = heading; is_sound && r->last == '('; latest = latest->next) {
        latest->next = read_phrase(r);
        is_sound = latest->next && r->last == ')' && reach_parenthesis(r);
    }
    if (is_sound)
        return heading;
    free_phrases(heading);
    return NULL;
}

static int compare_phrases(const void *a, const void *b)
{
    return strcmp(((const phrase *)a)->text, ((const phrase *)b)->text);
}

static void drop_held(void)
{
    tdestroy(held_by_text, free);
    held_by_text = held = NULL;
    end_of_held = &held;
}

/* Takes over `list`. Returns false for want of memory. */
static bool hold(phrase *list)
{
    for (phrase *next; list; list = next) {
        phrase **found = tsearch(list, &held_by_text, compare_phrases);

        if (!found) {
            free_phrases(list);
            return false;
        }
        next = list->next;
        list->next = NULL;
        if (*found == list) {
            *end_of_held = list;
            end_of_held = &list->next;
        } else {
            free(list);
        }
    }
    return true;
}

static bool import(FFTW(read_char_func) read_char, void *data, bool may_replace)
{
    phrase *list = read_wisdom(&(reader){read_char, data, 0});
    bool success = list;

    lock_wisdom();
    if (list && held && compare_phrases(held, list) != 0 && (!held->next || (may_replace && list->next)))
        drop_held();
    if (list && (!held || compare_phrases(held, list) == 0))
        success = hold(list);
    else
        free_phrases(list);
    unlock_wisdom();
    return success;
}

static int read_from_file(void *file)
{
    return getc(file);
}

static int read_from_string(void *cursor)
{
    const unsigned char **at = cursor;

    return **at ? *(*at)++ : EOF;
}

static bool import_named(const char *filename, bool may_replace)
{
    FILE *file = fopen(filename, "re");

    if (!file)
        return false;

    const bool success = import(read_from_file, file, may_replace);

    (void)fclose(file);
    return success;
}

int FFTW(import_wisdom)(FFTW(read_char_func) read_char, void *data)
{
    return import(read_char, data, true);
}

int FFTW(import_wisdom_from_file)(FILE *input_file)
{
    return import(read_from_file, input_file, true);
}

int FFTW(import_wisdom_from_string)(const char *input_string)
{
    return import(read_from_string, &input_string, true);
}

int FFTW(import_wisdom_from_filename)(const char *filename)
{
    return import_named(filename, true);
}

/* The system's never displaces the user's. */
int FFTW(import_system_wisdom)(void)
{
    return import_named("/etc/fftw/wisdom" SUFFIX, false);
}

void FFTW(forget_wisdom)(void)
{
    lock_wisdom();
    drop_held();
    unlock_wisdom();
}

void FFTW(export_wisdom_to_file)(FILE *output_file)
{
    lock_wisdom();
    (void)fprintf(output_file, "(%s\n", held ? held->text : PROGRAM FFTW_INTERFACE_VERSION " " TAG " #x0 #x0 #x0 #x0");
    for (const phrase *entry = held ? held->next : NULL; entry; entry = entry->next)
        (void)fprintf(output_file, "  (%s)\n", entry->text);
    (void)fputs(")\n", output_file);
    unlock_wisdom();
}

/* Closes `file`, which may be NULL. */
static bool export_and_close(FILE *file)
{
    if (!file)
        return false;
    FFTW(export_wisdom_to_file)(file);

    const bool is_whole = !ferror(file);

    return fclose(file) == 0 && is_whole;
}

int FFTW(export_wisdom_to_filename)(const char *filename)
{
    return export_and_close(fopen(filename, "we"));
}

char *FFTW(export_wisdom_to_string)(void)
{
    char *text = NULL;
    size_t length;

    if (export_and_close(open_memstream(&text, &length)))
        return text;
    free(text);
    return NULL;
}

void FFTW(export_wisdom)(FFTW(write_char_func) write_char, void *data)
{
    char *text = FFTW(export_wisdom_to_string)();

    for (const char *c = text; c && *c; c++)
        write_char(*c, data);
    free(text);
}
