#include "base/report.h"

#include "base/progress.h"

#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

enum { MESSAGE_BYTES = 8192 };

static bool changes_direction(wchar_t c)
{
    return (c >= 0x202a && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069) || c == 0x200e || c == 0x200f || c == 0x61c;
}

/* Messages quote file names and headers. Whatever in them a terminal might act on becomes a question mark: control
 * characters, marks that reorder a line, and bytes that are not UTF-8. */
static void make_printable(char *text)
{
    const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0), before = uselocale(utf8);
    char *to = text;

    for (const char *from = text, *end = text + strlen(text); from < end;) {
        wchar_t c;
        const size_t length = mbrtowc(&c, from, (size_t)(end - from), &(mbstate_t){0});
        const bool valid = length <= (size_t)(end - from);

        if (valid && iswprint((wint_t)c) && !changes_direction(c))
            to = (char *)memmove(to, from, length) + length;
        else
            *to++ = '?';
        from += valid ? length : 1;
    }
    *to = '\0';
    uselocale(before);
    if (utf8)
        freelocale(utf8);
}

void report(const char *prefix, const char *format, ...)
{
    char message[MESSAGE_BYTES];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    make_printable(message);
    progress_erase();
    fprintf(stderr, "brimstone: %s%s\n", prefix, message);
}

void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size ? size : 1);

    if (!memory)
        report("", "out of memory: cannot allocate %.0f MB", (double)count * (double)size / 1e6);
    return memory;
}

char *allocate_text(const char *format, ...)
{
    char *text;
    va_list arguments;

    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);

    if (length >= 0)
        return text;
    report("", "out of memory");
    return NULL;
}
