/* One output stream of a child, kept in bounded memory: its start and its end. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* How much is kept of each end. */
constexpr int OUTPUT_KEPT_BYTES = 32 * 1024;

/* Start with all zeros. */
struct output {
    uint64_t bytes; /* all that the program wrote, kept or not */

    GString *head, *tail;
    GString *injector; /* the first of the injector's lines, which count nowhere else */
    size_t matched;    /* bytes of the injector's prefix that are held back */
};

void output_feed(struct output *output, const char *bytes, size_t size);

/* Call once after the last output_feed(). */
void output_end(struct output *output);

/* What the program wrote, with one line in place of a middle that was not kept, and with NUL bytes
 * as spaces. Free it with g_free(). */
char *output_text(const struct output *output);

/* Its last few lines, without the final newline. Free it with g_free(). */
char *output_last_lines(const struct output *output);

/* Release the copy with output_clear(). */
struct output output_copy(const struct output *output);

void output_clear(struct output *output);
