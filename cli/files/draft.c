#include "files/draft.h"

#include "base/report.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#define DESCRIPTOR_FOLDER "/proc/self/fd"

enum { MAX_LINKS = 40, ATTRIBUTE_BYTES = 1 << 16 }; /* the kernel's own limits */

/* The path of `name` in the folder that holds `path`, for free(). */
static char *beside(const char *path, const char *name)
{
    const char *slash = strrchr(path, '/');

    return allocate_text("%.*s%s", slash && *name != '/' ? (int)(slash + 1 - path) : 0, path, name);
}

/* Unlike realpath(), also follows a link to a file that does not exist yet. */
static char *follow_links(const char *path)
{
    char *target = allocate_text("%s", path), link[PATH_MAX];

    for (int i = 0; target && i < MAX_LINKS; i++) {
        const ssize_t length = readlink(target, link, sizeof link - 1);

        if (length < 0)
            break;
        link[length] = '\0';

        char *next = beside(target, link);

        free(target);
        target = next;
    }
    return target;
}

static char *hidden_name(const draft *d)
{
    unsigned long long random;
    char name[32];

    if (getentropy(&random, sizeof random) != 0)
        return NULL;
    snprintf(name, sizeof name, ".brimstone-%016llx", random);
    return beside(d->target, name);
}

bool draft_create(draft *d, const char *path)
{
    struct stat earlier;
    const mode_t mode = stat(path, &earlier) == 0 ? 0600 : 0666; /* private, until it has the earlier file's mode */

    *d = (draft){.descriptor = -1, .target = follow_links(path)};

    char *folder = d->target ? beside(d->target, ".") : NULL;

    if (!folder)
        return false;
    if (access(DESCRIPTOR_FOLDER, X_OK) == 0) /* the only way to give such a file a name */
        d->descriptor = open(folder, O_TMPFILE | O_RDWR, mode);
    free(folder);
    if (d->descriptor < 0 && (d->name = hidden_name(d)))
        d->descriptor = open(d->name, O_CREAT | O_EXCL | O_RDWR, mode);
    return d->descriptor >= 0;
}

/* Access control lists are among the extended attributes. Security labels are the system's to give. */
static bool copy_attributes(const draft *d)
{
    char names[ATTRIBUTE_BYTES], value[ATTRIBUTE_BYTES];
    const ssize_t length = listxattr(d->target, names, sizeof names);

    fremovexattr(d->descriptor, "system.posix_acl_access"); /* inherited from the folder */
    for (const char *name = names; name - names < length; name += strlen(name) + 1) {
        if (strncmp(name, "security.", strlen("security.")) == 0)
            continue;

        const ssize_t bytes = getxattr(d->target, name, value, sizeof value);

        if (bytes < 0 || fsetxattr(d->descriptor, name, value, (size_t)bytes, 0) != 0)
            return false;
    }
    return true;
}

/* Whether the draft can pass for the earlier file in all but its bytes. */
static bool take_identity(const draft *d, const struct stat *earlier)
{
    if (earlier->st_nlink > 1 || fchown(d->descriptor, earlier->st_uid, earlier->st_gid) != 0 || !copy_attributes(d))
        return false;
    fchmod(d->descriptor,
           earlier->st_mode & 0777); /* a file system without modes, such as a memory card's, may refuse */
    return true;
}

static bool link_as(const draft *d, const char *path)
{
    char self[sizeof DESCRIPTOR_FOLDER + 16];

    snprintf(self, sizeof self, DESCRIPTOR_FOLDER "/%d", d->descriptor);
    return linkat(AT_FDCWD, self, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
}

/* A link cannot replace a file, so an unnamed draft goes by way of a hidden name. */
static bool move_into_place(draft *d)
{
    if (!d->name && link_as(d, d->target))
        return true;
    if (!d->name && (!(d->name = hidden_name(d)) || !link_as(d, d->name)))
        return false;
    return rename(d->name, d->target) == 0;
}

/* Reserves the room before it changes a byte, so that a full disk does no harm. */
static bool copy_bytes(int to, int from, off_t earlier_bytes)
{
    const off_t bytes = lseek(from, 0, SEEK_END);
    const int error = posix_fallocate(to, 0, bytes);

    if (error != 0) {
        if (ftruncate(to, earlier_bytes) == 0)
            errno = error;
        return false;
    }
    for (off_t done = 0; done < bytes;)
        if (sendfile(to, from, &done, (size_t)(bytes - done)) <= 0)
            return false;
    return ftruncate(to, bytes) == 0 && fsync(to) == 0;
}

static bool overwrite(const draft *d, const struct stat *earlier)
{
    const int target = open(d->target, O_RDWR);

    if (target < 0)
        return false;

    const bool done = copy_bytes(target, d->descriptor, earlier->st_size) && dup2(target, d->descriptor) >= 0;

    close(target);
    return done;
}

bool draft_commit(draft *d)
{
    struct stat earlier;
    sigset_t all, before;

    if (fsync(d->descriptor) != 0)
        return false;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);

    const bool exists = stat(d->target, &earlier) == 0;
    const bool done =
        exists ? (take_identity(d, &earlier) && move_into_place(d)) || overwrite(d, &earlier) : move_into_place(d);
    const int error = errno;

    if (d->name)
        unlink(d->name);
    sigprocmask(SIG_SETMASK, &before, NULL);
    errno = error;
    return done;
}

void draft_release(draft *d)
{
    free(d->target);
    free(d->name);
    d->target = d->name = NULL;
}
