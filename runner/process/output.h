/* One output stream of a child, kept in bounded memory: its start and its end. */
#pragma once

#include <glib.h>
#include <inttypes.h>
#include <stdint.h>

/* How much is kept of each end. */
constexpr int OUTPUT_KEPT_BYTES = 4 << 20;

/* Where the first WORK_MARK and FAULT_MARK came in output_text(). One that did not come is at 0. */
struct output_marks {
    size_t work, fault;
    bool is_cut; /* the middle was left out */
};

/* Stands for the middle. It starts like the injector's lines, which a program's text never holds.
 */
#define OUTPUT_GAP_START "gpufault: ["
#define OUTPUT_GAP_FORMAT OUTPUT_GAP_START "%" PRIu64 " bytes left out]\n"

/* Start with all zeros. */
struct output {
    uint64_t bytes; /* all that the program wrote, kept or not */

    GString *head, *tail;
    GString *injector;          /* the first of the injector's lines, which count nowhere else */
    uint64_t work_at, fault_at; /* `bytes` at each mark, plus 1 */
    char line[24];              /* the start of the injector's current line */
    size_t line_size;
    size_t matched; /* bytes of the injector's prefix that are held back */
};

void output_feed(struct output *output, const char *bytes, size_t size);

/* Call once after the last output_feed(). */
void output_end(struct output *output);

/* What the program wrote, with one line in place of the middle ones that were not kept, and with
 * NUL bytes as spaces. Free it with g_free(). */
char *output_text(const struct output *output);

struct output_marks output_marks(const struct output *output);

/* Its last few lines, without the final newline; before them, if they do not hold it, the start of
 * what followed the fault. Free it with g_free(). */
char *output_last_lines(const struct output *output);

/* Release the copy with output_clear(). */
struct output output_copy(const struct output *output);

void output_clear(struct output *output);
