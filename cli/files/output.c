#include "files/output.h"

#include "base/parse.h"
#include "base/report.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* What a signal has to undo. */
static char *_Atomic draft_name;
static atomic_int published_descriptor = -1;
static atomic_llong published_bytes;

static void drop_unpublished(void)
{
    const char *name = atomic_exchange(&draft_name, NULL);
    const int descriptor = atomic_exchange(&published_descriptor, -1);

    if (name)
        unlink(name);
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

        if (sigaction(fatal[i], NULL, &before) == 0 && before.sa_handler == SIG_DFL) /* not under nohup */
            sigaction(fatal[i], &(struct sigaction){.sa_handler = die_cleanly}, NULL);
    }
    signal(SIGXFSZ, SIG_IGN); /* so that a size limit fails a write, as a full disk does */
}

bool output_fail(const output *out)
{
    return FAIL("cannot write %s: %s", out->name, strerror(errno));
}

bool output_would_be_file(const char *path)
{
    struct stat earlier;

    return strcmp(path, "-") != 0 && (stat(path, &earlier) != 0 || S_ISREG(earlier.st_mode));
}

static bool open_stream(output *out, const char *path)
{
    if (!out->is_file) {
        out->stream = fopen(path, "wb");
        return out->stream || output_fail(out);
    }
    if (access(path, W_OK) != 0 && errno != ENOENT)
        return output_fail(out);
    catch_signals();
    if (!draft_create(&out->draft, path))
        return output_fail(out);
    draft_name = out->draft.name;
    out->stream = fdopen(out->draft.descriptor, "wb");
    return out->stream || output_fail(out);
}

bool output_open(output *out, const char *path)
{
    if (strcmp(path, "-") == 0) {
        *out = (output){.name = "standard output", .stream = stdout};
        return true;
    }
    *out = (output){.name = path, .is_file = output_would_be_file(path)};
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
    if (!out->is_file)
        return true;
    published_bytes = ftello(out->stream);
    if (out->is_published)
        return true;
    if (!draft_commit(&out->draft))
        return output_fail(out);
    draft_name = NULL;
    published_descriptor = dup(fileno(out->stream)); /* outlives fclose(), which may write a part of a row */
    out->is_published = true;
    return true;
}

void output_close(output *out)
{
    if (!out->name)
        return;
    if (out->stream && out->stream != stdout)
        fclose(out->stream);
    drop_unpublished();
    draft_release(&out->draft);
    *out = (output){0};
}
