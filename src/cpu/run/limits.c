#include "cpu/run/limits.h"

#include "core/integers.h"
#include "core/status.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The widths in the formats below are one less. */
enum { PATH_BYTES = 1024 };

bool process_affinity(affinity_mask mask)
{
    return sched_getaffinity(getpid(), sizeof(affinity_mask), mask) == 0;
}

static FILE *open_in(const char *folder, const char *name)
{
    char path[4 * PATH_BYTES];

    return snprintf(path, sizeof path, "%s/%s", folder, name) < (int)sizeof path ? fopen(path, "re") : NULL;
}

/* Field `index`, from 0, of a file of numbers. 0 if there is no such file, or no such number. */
static int64_t read_field(const char *folder, const char *name, int index)
{
    FILE *file = open_in(folder, name);
    char line[64] = "";
    char *next = line;
    int64_t number = 0;

    if (!file)
        return 0;
    for (int i = fgets(line, sizeof line, file) ? 0 : index + 1; i <= index; i++)
        number = strtoll(next, &next, 10);
    fclose(file);
    return number;
}

/* Version 1 of cgroups writes -1 for no quota, and version 2 "max". */
static int64_t quota_in(const char *folder, bool version_2)
{
    const int64_t quota = read_field(folder, version_2 ? "cpu.max" : "cpu.cfs_quota_us", 0);
    const int64_t period = read_field(folder, version_2 ? "cpu.max" : "cpu.cfs_period_us", version_2);

    return quota > 0 && period > 0 ? (quota - 1) / period + 1 : MAX_THREADS;
}

static bool lists_cpu(const char *controllers)
{
    char list[PATH_BYTES + 2];

    snprintf(list, sizeof list, ",%s,", controllers);
    return strstr(list, ",cpu,");
}

/* The least quota from `group` up, if this line of mountinfo mounts a part of its hierarchy that contains it. */
static int64_t quota_under_mount(const char *root, const char *line, const char *group, bool version_2)
{
    char top[PATH_BYTES], mount[PATH_BYTES], type[16], options[PATH_BYTES], folder[3 * PATH_BYTES];
    const char *tail = strstr(line, " - ");

    if (!tail || sscanf(line, "%*s %*s %*s %1023s %1023s", top, mount) != 2 ||
        sscanf(tail, " - %15s %*s %1023s", type, options) != 2 || strcmp(type, version_2 ? "cgroup2" : "cgroup") != 0)
        return MAX_THREADS;

    const size_t hidden = strcmp(top, "/") == 0 ? 0 : strlen(top);
    int64_t least = MAX_THREADS;

    if (!(version_2 || lists_cpu(options)) || strncmp(group, top, hidden) != 0 || !strchr("/", group[hidden]))
        return MAX_THREADS;
    snprintf(folder, sizeof folder, "%.1000s%s%s/", root, mount, group + hidden);
    for (char *slash; (slash = strrchr(folder + strlen(root) + strlen(mount), '/'));) {
        *slash = '\0';
        least = min64(least, quota_in(folder, version_2));
    }
    return least;
}

static int64_t quota_of_group(const char *root, const char *group, bool version_2)
{
    FILE *mounts = open_in(root, "proc/self/mountinfo");
    char line[4 * PATH_BYTES];
    int64_t least = MAX_THREADS;

    if (!mounts)
        return least;
    while (fgets(line, sizeof line, mounts))
        least = min64(least, quota_under_mount(root, line, group, version_2));
    fclose(mounts);
    return least;
}

int cgroup_processors(const char *root)
{
    FILE *groups = open_in(root, "proc/self/cgroup");
    char line[2 * PATH_BYTES], controllers[PATH_BYTES], group[PATH_BYTES];
    int64_t least = MAX_THREADS;

    if (!groups)
        return MAX_THREADS;
    while (fgets(line, sizeof line, groups)) {
        const bool version_2 = sscanf(line, "0::%1023[^\n]", group) == 1;

        if (version_2 ||
            (sscanf(line, "%*[0-9]:%1023[^:]:%1023[^\n]", controllers, group) == 2 && lists_cpu(controllers)))
            least = min64(least, quota_of_group(root, group, version_2));
    }
    fclose(groups);
    return (int)least;
}

/* The positive number that `setting` starts with, if its end or one of `separators` follows; else 0. */
static int count_in(const char *setting, const char *separators)
{
    char *end;
    const long long count = strtoll(setting, &end, 10);

    return strchr(separators, *end) && count > 0 ? (int)min64(count, MAX_THREADS) : 0;
}

brim_status default_thread_count(int *threads)
{
    const char *own = getenv("BRIMSTONE_THREADS");
    const char *openmp = getenv("OMP_NUM_THREADS");
    affinity_mask mask;

    if (own && *own) {
        *threads = count_in(own, "");
        if (*threads == 0)
            return FAIL(BRIM_ERROR_ARGUMENT, "BRIMSTONE_THREADS is \"%.64s\"; it must be a positive whole number", own);
        return BRIM_OK;
    }
    *threads = process_affinity(mask) ? (int)min64(CPU_COUNT_S(sizeof mask, mask), cgroup_processors("")) : 1;

    /* OpenMP's list has a count for each level of nesting. A setting that makes no sense is for OpenMP to report. */
    const int outermost = openmp ? count_in(openmp, ", \t") : 0;

    if (outermost > 0 && outermost < *threads)
        *threads = outermost;
    return BRIM_OK;
}
