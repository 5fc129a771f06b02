#include "files/output.h"

#include "base/parse.h"
#include "base/report.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* What a signal has to undo. */
static char *_Atomic open_draft;
static atomic_int published_descriptor = -1;
static atomic_llong published_bytes;

static void drop_unpublished(void)
{
    const char *draft = atomic_exchange(&open_draft, NULL);
    const int descriptor = atomic_exchange(&published_descriptor, -1);

    if (draft)
        unlink(draft);
    if (descriptor >= 0 && ftruncate(descriptor, published_bytes) == 0)
        close(descriptor);
}

static void die_cleanly(int signal_number)
{
    drop_unpublished();
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

static void catch_signals(void)
{
    static const int fatal[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGBUS, SIGXCPU};

    for (size_t i = 0; i < COUNT_OF(fatal); i++) {
        struct sigaction before;

        if (sigaction(fatal[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN) /* as under nohup */
            sigaction(fatal[i], &(struct sigaction){.sa_handler = die_cleanly}, NULL);
    }
    signal(SIGXFSZ, SIG_IGN); /* so that a size limit fails a write, as a full disk does */
}

bool output_fail(const output *out)
{
    return FAIL("cannot write %s: %s", out->name, strerror(errno));
}

static mode_t new_file_mode(void)
{
    const mode_t mask = umask(0);

    umask(mask);
    return 0666 & ~mask;
}

static bool open_beside_target(output *out, mode_t mode)
{
    const char *slash = strrchr(out->target, '/');

    out->draft = allocate_text("%.*s.brimstone-XXXXXX", slash ? (int)(slash + 1 - out->target) : 0, out->target);
    if (!out->draft)
        return false;
    catch_signals();
    open_draft = out->draft;

    const int descriptor = mkstemp(out->draft);

    if (descriptor < 0) {
        open_draft = NULL;
        return output_fail(out);
    }
    fchmod(descriptor, mode); /* a file system without modes, such as a memory card's, may refuse */
    out->stream = fdopen(descriptor, "wb");
    return out->stream || output_fail(out);
}

static bool open_stream(output *out, const char *path)
{
    struct stat earlier;
    const bool exists = stat(path, &earlier) == 0;

    if (!exists && errno != ENOENT)
        return output_fail(out);
    if (exists && !S_ISREG(earlier.st_mode)) {
        out->stream = fopen(path, "wb");
        return out->stream || output_fail(out);
    }
    out->target = exists ? realpath(path, NULL) : strdup(path); /* a link stays a link */
    if (!out->target || (exists && access(path, W_OK) != 0))
        return output_fail(out);
    return open_beside_target(out, exists ? earlier.st_mode & 0777 : new_file_mode());
}

bool output_open(output *out, const char *path)
{
    if (strcmp(path, "-") == 0) {
        *out = (output){.name = "standard output", .stream = stdout};
        return true;
    }
    *out = (output){.name = path};
    if (open_stream(out, path))
        return true;
    output_close(out);
    return false;
}

bool output_write(output *out, const void *data, size_t bytes)
{
    return fwrite(data, 1, bytes, out->stream) == bytes || output_fail(out);
}

bool output_publish(output *out)
{
    if (fflush(out->stream) != 0 || ferror(out->stream))
        return output_fail(out);
    if (!out->target)
        return true;
    published_bytes = ftello(out->stream);
    if (!out->draft)
        return true;
    if (fsync(fileno(out->stream)) != 0 || rename(out->draft, out->target) != 0)
        return output_fail(out);
    open_draft = NULL;
    published_descriptor = dup(fileno(out->stream)); /* outlives fclose(), which may write a part of a row */
    free(out->draft);
    out->draft = NULL;
    return true;
}

void output_close(output *out)
{
    if (!out->name)
        return;
    if (out->stream && out->stream != stdout)
        fclose(out->stream);
    drop_unpublished();
    free(out->draft);
    free(out->target);
    *out = (output){0};
}
