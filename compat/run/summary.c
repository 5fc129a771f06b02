#include "run.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_SHOWN = 5 }; /* of each library's problems, and of its refusals */

typedef struct entry {
    char *text; /* verb, library and subject, with tabs between */
    int group_length, verb_length;
    unsigned long long count;
} entry;

typedef struct entries {
    entry *items;
    size_t count;
} entries;

/* Skips a line that is not one of a report. */
static bool add_line(entries *all, char *line)
{
    const char *library = strchr(line, '\t'), *subject = library ? strchr(library + 1, '\t') : NULL;
    const char *count = subject ? strchr(subject + 1, '\t') : NULL;

    if (!count)
        return true;
    if ((all->count & (all->count - 1)) == 0) { /* full at every power of two */
        entry *larger = reallocarray(all->items, 2 * all->count + 1, sizeof *larger);

        if (!larger)
            return false;
        all->items = larger;
    }

    char *text = strndup(line, (size_t)(count - line));

    if (text)
        all->items[all->count++] =
            (entry){text, (int)(subject - line), (int)(library - line), strtoull(count, NULL, 10)};
    return text != NULL;
}

static int by_text(const void *a, const void *b)
{
    return strcmp(((const entry *)a)->text, ((const entry *)b)->text);
}

static int compare_groups(const entry *a, const entry *b)
{
    return strncmp(a->text, b->text, (size_t)a->group_length + 1);
}

/* "served" before "refused", and within a library the largest count first. */
static int by_importance(const void *left, const void *right)
{
    const entry *a = left, *b = right;

    if (compare_groups(a, b) != 0)
        return compare_groups(b, a);
    return a->count == b->count ? by_text(a, b) : (a->count < b->count) - (a->count > b->count);
}

/* Several processes may have reported the same. */
static void merge_equal(entries *all)
{
    size_t kept = 1;

    qsort(all->items, all->count, sizeof *all->items, by_text);
    for (size_t i = 1; i < all->count; i++) {
        if (by_text(&all->items[kept - 1], &all->items[i]) == 0) {
            all->items[kept - 1].count += all->items[i].count;
            free(all->items[i].text);
        } else {
            all->items[kept++] = all->items[i];
        }
    }
    all->count = kept;
}

static const char *plural(unsigned long long count)
{
    return count == 1 ? "" : "s";
}

static void say_group(const entry *group, size_t count)
{
    const char *library = group->text + group->verb_length + 1;
    const int library_length = group->group_length - group->verb_length - 1;
    unsigned long long calls = 0;

    for (size_t i = 0; i < count; i++)
        calls += group[i].count;
    if (strncmp(group->text, "served\t", (size_t)group->verb_length + 1) == 0)
        say("%.*s: served %llu call%s of %zu distinct plan%s", library_length, library, calls, plural(calls), count,
            plural(count));
    else
        say("%.*s: refused %llu call%s", library_length, library, calls, plural(calls));
    for (size_t i = 0; i < count && i < MOST_SHOWN; i++)
        say("%10llu  %s", group[i].count, group[i].text + group->group_length + 1);
    if (count > MOST_SHOWN)
        say("%10s  and %zu more", "", count - MOST_SHOWN);
}

static void say_groups(entries *all)
{
    merge_equal(all);
    qsort(all->items, all->count, sizeof *all->items, by_importance);
    for (size_t first = 0, end = 0; first < all->count; first = end) {
        while (end < all->count && compare_groups(&all->items[first], &all->items[end]) == 0)
            end++;
        say_group(&all->items[first], end - first);
    }
}

void summarize(FILE *report)
{
    entries all = {0};
    char *line = NULL;
    size_t capacity = 0;
    bool is_whole = true;

    while (is_whole && getline(&line, &capacity, report) > 0)
        is_whole = add_line(&all, line);
    if (!is_whole)
        say("out of memory for the report");
    else if (all.count > 0)
        say_groups(&all);
    else
        say("nothing reached Brimstone: the command ran no transform, is linked statically to its FFT library, or was "
            "killed before it could report");
    for (size_t i = 0; i < all.count; i++)
        free(all.items[i].text);
    free(all.items);
    free(line);
}
