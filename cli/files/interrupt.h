/* Ctrl-C as the end of a pipe that has no other. */
#ifndef CLI_INTERRUPT_H
#define CLI_INTERRUPT_H

#include <stdbool.h>

/* From now on SIGINT, SIGTERM and SIGHUP make the pipe end after the bytes that it then holds, for whichever code reads
 * the descriptor. Another such signal, a second or more later, ends the process. */
void interrupt_ends_pipe(int descriptor);

bool interrupt_has_come(void);

/* Ends the process by the signal that came, if one did, so that a shell's loop stops too. */
void interrupt_pass_on(void);

#endif
