/* What the tables behind --help give to the manual page and to bash's completion, on standard output. */
#ifndef CLI_GENERATE_PARTS_H
#define CLI_GENERATE_PARTS_H

void manual_print_commands(void);
void manual_print_options(void);
void completion_print_tables(void);

#endif
