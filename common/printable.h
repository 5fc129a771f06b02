#ifndef BRIM_PRINTABLE_H
#define BRIM_PRINTABLE_H

/* Messages quote file names and headers. Whatever in them a terminal might act on becomes a question mark: control
 * characters, marks that reorder a line, and bytes that are not UTF-8. */
void make_printable(char *text);

#endif
