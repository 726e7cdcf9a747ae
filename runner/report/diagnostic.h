/* One root cause as a compiler would print it: place, source, what went wrong and the usual fix. */
#pragma once

#include "report/summary.h"

enum style { STYLE_PLAIN, STYLE_BOLD, STYLE_BAD, STYLE_WARNING, STYLE_GOOD, STYLE_NOTE };

enum medium { MEDIUM_PLAIN, MEDIUM_COLOUR, MEDIUM_HTML };

struct printer {
    GString *out;
    enum medium medium;
    bool verbose; /* whole call stacks and output, and notes in full */
};

/* Appends text that stays on one line, whatever the arguments hold. */
void printer_put(const struct printer *printer, enum style style, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
void printer_end_line(const struct printer *printer);

/* Says how many of `count` things are past `limit`, unless they were all shown. */
void printer_put_hidden(const struct printer *printer, unsigned count, unsigned limit,
                        const char *what);

/* The first line, and all the rest. */
void diagnostic_print_head(const struct printer *printer, const struct group *group);
void diagnostic_print_body(const struct printer *printer, const struct summary *summary,
                           const struct group *group);

/* The end of what a program printed. */
void diagnostic_print_last_words(const struct printer *printer, const char *output);
