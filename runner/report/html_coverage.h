/* The parts of the HTML page that show coverage: in total, by file and by line. */
#pragma once

#include "report/summary.h"

void html_write_total(GString *out, const struct summary *summary);
void html_write_files(GString *out, const struct summary *summary);

/* The id of the row that lists `trial`. Free it with g_free(). */
char *html_anchor(const struct coverage *coverage, const struct trial *trial);
