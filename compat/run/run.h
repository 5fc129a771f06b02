/* The parts of the program that runs a command on our FFTW and cuFFT libraries. */
#ifndef BRIMSTONE_RUN_H
#define BRIMSTONE_RUN_H

#include <stdbool.h>
#include <stdio.h>

/* As from env(1) and the shells, so that our failures can be told from the command's. */
enum { EXIT_NOT_SET_UP = 125, EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

/* One line on standard error. */
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Makes every program that this one starts load the libraries that lie beside it. Says why, if it cannot. */
bool environment_preload(void);

/* Replaces this process with the command, or says why not and exits. */
_Noreturn void become(char **command);

/* Runs the command as a child, passes signals on to it, and returns its status as wait() gives it. */
int supervise(char **command);

/* Ends this process as that status says the child ended. */
_Noreturn void end_like(int status);

/* Says what the lines of a report, as compat/report/report.h describes them, add up to. */
void summarize(FILE *report);

#endif
