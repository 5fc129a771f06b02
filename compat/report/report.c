#include "report.h"

#include <fcntl.h>
#include <pthread.h>
#include <search.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct line {
    char *text; /* all but the count */
    report_counter count;
    bool is_ours; /* and not only the parent's, after a fork */
    struct line *next;
} line;

static const char *path;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *lines_by_text;
static line *lines, **end_of_lines = &lines; /* in order of first use */

static void take_lock(void)
{
    pthread_mutex_lock(&lock);
}

static void release_lock(void)
{
    pthread_mutex_unlock(&lock);
}

static void start_afresh_in_child(void)
{
    for (line *l = lines; l; l = l->next) {
        l->count = 0;
        l->is_ours = false;
    }
    release_lock();
}

/* At loading, since the program may change its environment later. */
__attribute__((constructor(101))) static void read_environment(void)
{
    const char *name = secure_getenv("BRIMSTONE_REPORT");

    if (name && *name && pthread_atfork(take_lock, release_lock, start_afresh_in_child) == 0)
        path = strdup(name);
}

static int compare_lines(const void *a, const void *b)
{
    return strcmp(((const line *)a)->text, ((const line *)b)->text);
}

/* Returns NULL without a report, and for want of memory: a report is no reason to fail the program. */
static report_counter *counter_for(const char *verb, const char *library, const char *subject)
{
    line *wanted = path ? calloc(1, sizeof *wanted) : NULL;

    if (!wanted || asprintf(&wanted->text, "%s\t%s\t%.*s", verb, library, (int)strcspn(subject, "\t\n"), subject) < 0) {
        free(wanted);
        return NULL;
    }
    take_lock();

    line **node = tsearch(wanted, &lines_by_text, compare_lines);
    line *found = node ? *node : NULL;

    if (found)
        found->is_ours = true;
    if (found == wanted) {
        *end_of_lines = wanted;
        end_of_lines = &wanted->next;
    } else {
        free(wanted->text);
        free(wanted);
    }
    release_lock();
    return found ? &found->count : NULL;
}

report_counter *report_served(const char *library, const char *problem)
{
    return counter_for("served", library, problem);
}

void report_refused(const char *library, const char *reason)
{
    report_call(counter_for("refused", library, reason));
}

static void append_to_report(const char *text, size_t bytes)
{
    const int file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);

    if (file < 0 || write(file, text, bytes) != (ssize_t)bytes)
        (void)fprintf(stderr, "brimstone: cannot append to BRIMSTONE_REPORT: %m\n");
    if (file >= 0)
        close(file);
}

__attribute__((destructor)) static void write_report(void)
{
    char *text = NULL;
    size_t bytes = 0;
    FILE *stream = path ? open_memstream(&text, &bytes) : NULL;

    if (!stream)
        return;
    take_lock();
    for (const line *l = lines; l; l = l->next)
        if (l->is_ours || l->count > 0)
            (void)fprintf(stream, "%s\t%llu\n", l->text, (unsigned long long)l->count);
    release_lock();
    if (fclose(stream) == 0 && bytes > 0)
        append_to_report(text, bytes);
    free(text);
}
