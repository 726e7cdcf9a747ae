/* The report writers. Each appends a whole document, and only reads the summary. */
#pragma once

#include "report/diagnostic.h"

#include <jansson.h>
#include <stdio.h>

void terminal_write(const struct printer *printer, const struct summary *summary);
void terminal_write_coverage(const struct printer *printer, const struct summary *summary);
void lcov_write(GString *out, const struct summary *summary);
void junit_write(GString *out, const struct summary *summary);
void sarif_write(GString *out, const struct summary *summary);
void html_write(GString *out, const struct summary *summary);

/* This one is many times the size of the others, so it is never whole in memory. */
void json_write(FILE *stream, const struct summary *summary);

/* Appends `document` and a newline, and releases it. */
void json_append(GString *out, json_t *document);
