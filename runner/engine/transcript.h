/* What a program usually writes to one stream or text file, learned from its clean runs.
 *
 * Lines are gathered by shape: the parts that all the runs know stay, and any other part, such as a
 * run id, stands for anything. The numbers on which all the runs agree, in lines that follow the
 * first work on the device, are results. The order of lines does not matter. */
#pragma once

#include "process/output.h"

struct text {
    const char *bytes;
    size_t size;
    struct output_marks marks;
};

struct transcript;

/* Lines that match `ignored`, which may be NULL, need not be there in a trial. */
struct transcript *transcript_new(const struct text *runs, unsigned count, const GRegex *ignored);
void transcript_free(struct transcript *transcript);

/* Whether a line of no usual shape follows the fault. */
bool transcript_has_news(const struct transcript *usual, const struct text *trial);

struct output_change {
    bool has_results;    /* the clean runs have some */
    bool is_cut;         /* there was too much to compare it all */
    bool misses_results; /* a line or a file that holds one is not there */
    bool changes_results;
    bool misses_lines;      /* any usual line */
    bool misses_ending;     /* the last one */
    char missing_start[32]; /* the first word, and its space, of several lines that are missing */
    char example[400];      /* the first difference that matters most, as a clause; or "" */
};

/* Adds to `change`. `name` is the file's, or NULL for a stream. */
void transcript_compare(const struct transcript *usual, const struct text *trial, const char *name,
                        struct output_change *change);

/* Whether several lines that start with `start` are new, and alike but for their numbers. */
bool transcript_repeats_news(const struct transcript *usual, const struct text *trial,
                             const char *start);
