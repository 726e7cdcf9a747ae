/* Compares what a trial printed with what the clean runs printed. Lines are compared by their
 * shape, in which any number equals any other, so that timings and addresses do not matter. */
#pragma once

#include "engine/outcome.h"

struct transcript;

/* What a program usually prints, from two runs of it. They may be the same run. */
struct transcript *transcript_new(const struct outcome *first, const struct outcome *second);
void transcript_free(struct transcript *transcript);

struct output_change {
    bool has_reference; /* the clean runs have lines in common */
    bool has_ending;    /* the last of those is there; true if there are none */
    bool has_all;       /* every one of those is there */
    bool has_news;      /* some line is new */
    bool has_message;   /* and not only in its numbers */

    /* What the new lines say. */
    bool says_fallback;
    bool says_passed;
    const char *corruption; /* "a sanitizer reported an error", the like, or NULL */
};

struct output_change transcript_compare(const struct transcript *usual,
                                        const struct outcome *trial);
