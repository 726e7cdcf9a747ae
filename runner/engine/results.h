/* What a command usually leaves behind, in its two streams and in files, and how a trial differs.
 */
#pragma once

#include "engine/outcome.h"
#include "engine/transcript.h"

/* What the user has said about a right run. Any member may be NULL. */
struct expectations {
    GRegex *ignored_lines;
    char **ignored_files; /* globs */
    char **never_exit;    /* globs for code that must not end the process */
};

constexpr unsigned RUN_LIMIT = 32; /* clean runs that results are learned from */

struct results;

/* `runs` are the clean ones. They and `expectations` must outlive the result. */
struct results *results_new(const GPtrArray *runs, const struct expectations *expectations);
void results_free(struct results *results);

enum news {
    NEWS_NONE,
    NEWS_IN_RESULTS /* in a file of which something is missing too */,
    NEWS_TOLD
};

/* Whether the trial wrote something unusual after its fault. */
enum news results_find_news(const struct results *usual, const struct outcome *trial);

struct output_change results_compare(const struct results *usual, const struct outcome *trial);

/* Whether the trial complains again and again where the clean run has a line for each piece of
 * work. */
bool results_repeat_news(const struct results *usual, const struct outcome *trial,
                         const struct output_change *change);
