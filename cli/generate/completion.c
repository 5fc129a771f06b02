#include "generate/parts.h"

#include "commands/commands.h"
#include "commands/table.h"

#include <stdio.h>
#include <string.h>

static void print_command(const char *name)
{
    printf("    [%s]='", name);
    for (size_t i = 0; i < option_count; i++)
        if (option_entries[i].groups & command_named(name)->group)
            printf(" --%s", option_entries[i].name);
    puts("'");
}

/* From "hann, tukey:ALPHA or kaiser:BETA" it takes hann, tukey: and kaiser:. */
static void print_values(const option_entry *option)
{
    printf("    [--%s]='", option->name);
    for (const char *word = option->kind->suggestions; word && *word; word += strspn(word, ", ")) {
        const int length = (int)strcspn(word, ", "), typed = (int)strspn(word, "abcdefghijklmnopqrstuvwxyz0123456789:");

        if (strncmp(word, "or ", strlen("or ")) != 0)
            printf(" %.*s", typed, word);
        word += length;
    }
    puts("'");
}

void completion_print_tables(void)
{
    char inverse[64];

    puts("    local -A options_of=(");
    for (size_t i = 0; i < transform_count; i++) {
        (void)snprintf(inverse, sizeof inverse, "i%s", transforms[i].name);
        print_command(transforms[i].name);
        print_command(inverse);
    }
    for (size_t i = TRANSFORM_FAMILIES; i < command_count; i++)
        print_command(commands[i].name);
    puts("    )\n    local -A values_of=(");
    for (const option_entry *option = option_entries; option < option_entries + option_count; option++)
        if (option->kind)
            print_values(option);
    puts("    )");
}
