/* Copies a template, with a generated part in place of each line that names one. */
#include "generate/parts.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LINE_BYTES = 256 };

int main(int argc, char **argv)
{
    char line[LINE_BYTES];

    if (argc != 3 || !freopen(argv[1], "r", stdin) || !freopen(argv[2], "w", stdout)) {
        perror("brimstone_generate TEMPLATE RESULT");
        return EXIT_FAILURE;
    }
    while (fgets(line, sizeof line, stdin)) {
        if (strcmp(line, "@COMMANDS@\n") == 0)
            manual_print_commands();
        else if (strcmp(line, "@OPTIONS@\n") == 0)
            manual_print_options();
        else if (strcmp(line, "@TABLES@\n") == 0)
            completion_print_tables();
        else
            fputs(line, stdout);
    }
    return fclose(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
