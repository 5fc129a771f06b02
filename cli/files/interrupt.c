#include "files/interrupt.h"

#include "base/parse.h"
#include "base/progress.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#define REPEAT_SECONDS 1.0 /* timeout(1) sends its signal twice, and a person may press twice */

static const int signals[] = {SIGINT, SIGTERM, SIGHUP};

static struct sigaction earlier_actions[COUNT_OF(signals)];
static pthread_t reader;
static int pipe_descriptor;
static volatile sig_atomic_t received;
static double received_at;

/* Moves what the pipe holds into one that has no writer, and puts that in its place. */
static void end_pipe(void)
{
    int ends[2];

    if (pipe(ends) != 0)
        return;
    fcntl(ends[1], F_SETPIPE_SZ, fcntl(pipe_descriptor, F_GETPIPE_SZ));
    if (fcntl(pipe_descriptor, F_GETPIPE_SZ) > 0) /* a socket or a device might make this wait */
        splice(pipe_descriptor, NULL, ends[1], NULL, INT_MAX, SPLICE_F_NONBLOCK);
    close(ends[1]);
    dup2(ends[0], pipe_descriptor);
    close(ends[0]);
}

static void on_signal(int number)
{
    const int error = errno;

    if (!pthread_equal(pthread_self(), reader)) { /* only there does it restart a read that is waiting */
        pthread_kill(reader, number);
    } else if (!received) {
        received = number;
        received_at = seconds_now();
        end_pipe();
    } else if (seconds_now() > received_at + REPEAT_SECONDS) {
        interrupt_pass_on();
    }
    errno = error;
}

void interrupt_ends_pipe(int descriptor)
{
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};

    reader = pthread_self();
    pipe_descriptor = descriptor;
    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        if (sigaction(signals[i], NULL, &earlier_actions[i]) == 0 && earlier_actions[i].sa_handler != SIG_IGN)
            sigaction(signals[i], &action, NULL);
}

bool interrupt_has_come(void)
{
    return received != 0;
}

void interrupt_pass_on(void)
{
    if (!received)
        return;
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaction(signals[i], &earlier_actions[i], NULL);
    raise(received);
}
