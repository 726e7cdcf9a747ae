/* Other people's bytes, made safe to show. Free each result with g_free(). */
#pragma once

#include <glib.h>

/* Valid UTF-8 without colour codes, in which a control character other than a tab or a newline is
 * spelled out. It is safe on a terminal and, once escaped, in XML. NULL gives "". */
char *text_printable(const char *bytes);

/* The same, with newlines spelled out too. */
char *text_one_line(const char *bytes);

/* Valid UTF-8 `text`, ending in "..." if it had more than `limit` characters. */
char *text_cut(const char *text, int limit);

/* One word of a shell command line. */
char *text_shell_word(const char *bytes);

/* Appends to XML or HTML. Only `format` is markup: every argument is escaped and stays text.
 * The conversions are %s, which takes NULL too, %d, %u and %f. */
void markup_append(GString *out, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* "s", unless `count` is 1. Not to be freed. */
const char *plural(size_t count);
