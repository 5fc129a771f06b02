#include "run.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_BY_SIGNAL = 128 };

void become(char **command)
{
    execvp(command[0], command);

    const int cause = errno;

    say("cannot run '%s': %m", command[0]);
    _exit(cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

/* A terminal's keys signal the child themselves, and what the child sends to its group has reached it too. */
static bool has_reached(pid_t child, const siginfo_t *signal)
{
    if (signal->si_code == SI_KERNEL)
        return signal->si_signo == SIGINT || signal->si_signo == SIGQUIT;
    return signal->si_pid == child;
}

int supervise(char **command)
{
    static const int awaited[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGPIPE};
    void (*const child_handler)(int) = signal(SIGCHLD, SIG_DFL); /* ignoring it would lose the status */
    sigset_t signals, before;
    siginfo_t arrived;
    int status = 0;

    sigemptyset(&signals);
    for (size_t i = 0; i < sizeof awaited / sizeof *awaited; i++)
        sigaddset(&signals, awaited[i]);
    sigprocmask(SIG_BLOCK, &signals, &before);

    const pid_t child = fork();

    if (child < 0) {
        say("cannot start a process: %m");
        exit(EXIT_NOT_SET_UP);
    }
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL); /* the one signal that we cannot pass on */
        (void)signal(SIGCHLD, child_handler);
        sigprocmask(SIG_SETMASK, &before, NULL);
        become(command);
    }
    while (waitpid(child, &status, WNOHANG) == 0)
        if (sigwaitinfo(&signals, &arrived) > 0 && arrived.si_signo != SIGCHLD && !has_reached(child, &arrived))
            kill(child, arrived.si_signo);
    return status;
}

void end_like(int status)
{
    sigset_t fatal;

    if (WIFEXITED(status))
        exit(WEXITSTATUS(status));
    setrlimit(RLIMIT_CORE, &(struct rlimit){0}); /* ours would replace the child's */
    (void)signal(WTERMSIG(status), SIG_DFL);
    sigemptyset(&fatal);
    sigaddset(&fatal, WTERMSIG(status));
    sigprocmask(SIG_UNBLOCK, &fatal, NULL);
    (void)raise(WTERMSIG(status));
    exit(EXIT_BY_SIGNAL + WTERMSIG(status));
}
