#include "generate/parts.h"

#include "commands/table.h"

#include <stdio.h>

/* Lines that start with a dot or a quote would be requests, and a plain hyphen is not the one that a shell takes. */
static void print_text(const char *text)
{
    fputs("\\&", stdout);
    for (; *text; text++) {
        if (*text == '-')
            putchar('\\');
        putchar(*text);
        if (*text == '\n')
            fputs(text[1] == ' ' ? ".br\n" : "\\&", stdout);
    }
}

static void print_item(const char *prefix, const char *name, const char *operands, const char *help)
{
    printf(".TP\n\\fB%s", prefix);
    print_text(name);
    printf("\\fR \\fI%s\\fR\n", operands);
    print_text(help);
    putchar('\n');
}

static void print_option(const option_entry *option)
{
    const char *separator = ".br\nFor";
    bool for_all = true;

    print_item("\\-\\-", option->name, option->value_name, option->help);
    for (size_t i = 0; i < command_count; i++)
        for_all &= (commands[i].group & option->groups) != 0;
    if (for_all)
        return;
    for (size_t i = 0; i < command_count; i++) {
        if (commands[i].group & option->groups) {
            printf("%s \\fB%s\\fR", separator, commands[i].name);
            separator = ",";
        }
    }
    puts(".");
}

void manual_print_commands(void)
{
    for (size_t i = 0; i < command_count; i++)
        print_item("", commands[i].name, commands[i].operands, commands[i].help);
}

void manual_print_options(void)
{
    for (size_t i = 0; i < option_count; i++)
        print_option(&option_entries[i]);
}
