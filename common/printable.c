#include "printable.h"

#include <locale.h>
#include <stdbool.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

static bool changes_direction(wchar_t c)
{
    return (c >= 0x202a && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069) || c == 0x200e || c == 0x200f || c == 0x61c;
}

void make_printable(char *text)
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
