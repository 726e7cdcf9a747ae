#include "engine/transcript.h"

#include "engine/line.h"

#include <string.h>

/* How many new lines are compared with how many missing ones, to find one that is reworded. */
constexpr int REWORDING_LIMIT = 64;

/* The lines of one shape in one run. */
struct lines {
    char *example;
    unsigned count;
    unsigned position; /* of the last, among all the lines */
    bool follows_work;
    bool is_ragged;   /* they differ in how many numbers they have */
    uint64_t unknown; /* as in struct line */
    GPtrArray
        *columns;     /* a sorted GArray of struct number for each; NULL where the runs disagree */
    GPtrArray *early; /* the same for those before the fault, unsorted */
};

struct transcript {
    GHashTable *known;    /* parts */
    GHashTable *seen;     /* shape -> struct lines: whatever any run has */
    GHashTable *expected; /* shape -> struct lines: what each has equally often */
    const struct lines *ending;
    bool is_cut;
};

static void column_free(void *column)
{
    if (column)
        g_array_unref(column);
}

static void lines_free(void *data)
{
    struct lines *lines = data;

    g_free(lines->example);
    g_ptr_array_unref(lines->columns);
    g_ptr_array_unref(lines->early);
    g_free(lines);
}

static GHashTable *shapes_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, lines_free);
}

static void columns_add(GPtrArray *columns, const GArray *numbers)
{
    for (unsigned index = 0; index < numbers->len; index++) {
        if (index == columns->len)
            g_ptr_array_add(columns, g_array_new(false, false, sizeof(struct number)));
        g_array_append_vals(columns->pdata[index], &g_array_index(numbers, struct number, index),
                            1);
    }
}

static struct lines *shapes_add(GHashTable *shapes, const char *shape, const struct line *line,
                                const char *text)
{
    struct lines *lines = g_hash_table_lookup(shapes, shape);

    if (!lines) {
        lines = g_new(struct lines, 1);
        *lines = (struct lines){.example = g_strstrip(g_strndup(text, 150)),
                                .columns = g_ptr_array_new_with_free_func(column_free),
                                .early = g_ptr_array_new_with_free_func(column_free)};
        g_hash_table_insert(shapes, g_strdup(shape), lines);
    }
    lines->is_ragged |= lines->count++ > 0 && lines->columns->len != line->numbers->len;
    lines->unknown |= line->unknown;
    columns_add(lines->columns, line->numbers);
    return lines;
}

/* Goes through the lines of a text that are not blank. */
struct reader {
    const struct text *text;
    size_t end; /* of the current line */
    char *current;
};

static bool reader_next(struct reader *reader)
{
    const struct text *text = reader->text;

    g_clear_pointer(&reader->current, g_free);
    while (reader->end < text->size) {
        size_t start = reader->end;

        while (reader->end < text->size && !strchr("\r\n", text->bytes[reader->end]))
            reader->end++;
        reader->current = text_without_escapes(text->bytes + start, reader->end++ - start);
        if (*g_strstrip(reader->current) && !g_str_has_prefix(reader->current, OUTPUT_GAP_START))
            return true;
        g_clear_pointer(&reader->current, g_free);
    }
    return false;
}

static GHashTable *parts_of(const struct text *text)
{
    GHashTable *parts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    LINE line;
    char *rest;

    line_init(&line);
    for (struct reader reader = {.text = text}; reader_next(&reader);) {
        line_parse(&line, reader.current, nullptr);
        for (char *part = strtok_r(line.shape->str, " ", &rest); part;
             part = strtok_r(nullptr, " ", &rest))
            if (!g_hash_table_contains(parts, part))
                g_hash_table_add(parts, g_strdup(part));
    }
    return parts;
}

static void sort_columns(void *, void *data, void *)
{
    const struct lines *lines = data;

    for (unsigned index = 0; index < lines->columns->len; index++)
        g_array_sort(lines->columns->pdata[index], number_compare);
}

static GHashTable *read_clean_run(struct transcript *transcript, const struct text *text,
                                  const GRegex *ignored)
{
    GHashTable *shapes = shapes_new();
    g_autoptr(GArray) no_numbers = g_array_new(false, false, sizeof(struct number));
    unsigned position = 0;
    LINE line;

    line_init(&line);
    for (struct reader reader = {.text = text}; reader_next(&reader);) {
        line_parse(&line, reader.current, transcript->known);
        shapes_add(transcript->seen, line.shape->str,
                   &(struct line){.numbers = no_numbers, .unknown = line.unknown}, reader.current);
        if (ignored && g_regex_match(ignored, reader.current, 0, nullptr))
            continue;

        struct lines *lines = shapes_add(shapes, line.shape->str, &line, reader.current);

        lines->position = position++;
        lines->follows_work |= reader.end > text->marks.work;
    }
    g_hash_table_foreach(shapes, sort_columns, nullptr);
    transcript->is_cut |= text->marks.is_cut;
    return shapes;
}

/* Both are sorted. */
static bool column_holds(const GArray *column, const GArray *wanted)
{
    unsigned found = 0;

    for (unsigned index = 0; index < column->len && found < wanted->len; index++)
        found += numbers_agree(&g_array_index(column, struct number, index),
                               &g_array_index(wanted, struct number, found));
    return found == wanted->len;
}

static gboolean is_absent(void *key, void *, void *set)
{
    return !g_hash_table_contains(set, key);
}

/* Drops the columns of `data` that another run has otherwise. */
static gboolean varies_in_count(void *shape, void *data, void *other_run)
{
    struct lines *lines = data;
    const struct lines *other = g_hash_table_lookup(other_run, shape);

    if (!other || other->count != lines->count)
        return true;
    if (lines->is_ragged || other->is_ragged || other->columns->len != lines->columns->len)
        g_ptr_array_set_size(lines->columns, 0);
    for (unsigned index = 0; index < lines->columns->len; index++)
        if (lines->columns->pdata[index] &&
            !column_holds(other->columns->pdata[index], lines->columns->pdata[index]))
            g_clear_pointer(&lines->columns->pdata[index], column_free);
    return false;
}

struct transcript *transcript_new(const struct text *runs, unsigned count, const GRegex *ignored)
{
    struct transcript *transcript = g_new(struct transcript, 1);
    GHashTableIter each;
    void *lines;

    *transcript = (struct transcript){.known = parts_of(&runs[0]), .seen = shapes_new()};
    for (unsigned index = 1; index < count; index++) {
        g_autoptr(GHashTable) parts = parts_of(&runs[index]);

        g_hash_table_foreach_remove(transcript->known, is_absent, parts);
    }
    transcript->expected = read_clean_run(transcript, &runs[0], ignored);
    for (unsigned index = 1; index < count; index++) {
        g_autoptr(GHashTable) shapes = read_clean_run(transcript, &runs[index], ignored);

        g_hash_table_foreach_remove(transcript->expected, varies_in_count, shapes);
    }
    for (g_hash_table_iter_init(&each, transcript->expected);
         g_hash_table_iter_next(&each, nullptr, &lines);)
        if (!transcript->ending || ((struct lines *)lines)->position > transcript->ending->position)
            transcript->ending = lines;
    return transcript;
}

void transcript_free(struct transcript *transcript)
{
    g_hash_table_unref(transcript->known);
    g_hash_table_unref(transcript->seen);
    g_hash_table_unref(transcript->expected);
    g_free(transcript);
}

static bool is_usual(const struct transcript *usual, const struct line *line)
{
    const struct lines *lines = g_hash_table_lookup(usual->seen, line->shape->str);

    return lines && !(line->worded & ~lines->unknown);
}

static gboolean starts_with(void *shape, void *lines, void *start)
{
    return g_str_has_prefix(((struct lines *)lines)->example, ((char **)start)[0]) ||
           (((char **)start)[1] && g_str_has_prefix(shape, ((char **)start)[1]));
}

bool transcript_has_news(const struct transcript *usual, const struct text *trial)
{
    struct reader reader = {.text = trial, .end = trial->marks.fault};
    bool has_news = false;
    LINE line;

    line_init(&line);
    while (reader.end > 0 && !strchr("\r\n", trial->bytes[reader.end - 1]))
        reader.end--;
    while (!has_news && reader_next(&reader)) {
        line_parse(&line, reader.current, usual->known);

        /* Such as "Solving... ", which the clean run went on to finish. */
        const char *start[] = {reader.current, line.worded ? nullptr : line.shape->str};

        has_news = !is_usual(usual, &line) &&
                   !(reader.end > trial->size &&
                     g_hash_table_find(usual->seen, starts_with, (void *)start));
    }
    g_free(reader.current);
    return has_news;
}

static bool holds_result(const struct lines *lines)
{
    for (unsigned index = 0; index < lines->columns->len; index++)
        if (lines->columns->pdata[index] && lines->follows_work)
            return true;
    return false;
}

/* A number that differed even before the fault varies by itself. */
static bool has_changed(const struct lines *usual, const struct lines *now)
{
    for (unsigned index = 0; index < usual->columns->len; index++) {
        const GArray *wanted = usual->columns->pdata[index];
        GArray *early = index < now->early->len ? now->early->pdata[index] : nullptr;

        if (early)
            g_array_sort(early, number_compare);
        if (wanted && (!early || column_holds(wanted, early)) &&
            (index >= now->columns->len || !column_holds(now->columns->pdata[index], wanted)))
            return true;
    }
    return false;
}

static bool shares_most_words(const char *shape, const char *other_shape)
{
    g_auto(GStrv) words = g_strsplit(shape, " ", REWORDING_LIMIT);
    g_auto(GStrv) others = g_strsplit(other_shape, " ", REWORDING_LIMIT);
    unsigned count = 0, shared = 0;

    for (char **word = words; *word; word++) {
        count += !g_str_equal(*word, "*");
        shared += !g_str_equal(*word, "*") && g_strv_contains((const char *const *)others, *word);
    }
    return shared > 0 && 2 * shared >= count;
}

/* A single line of results may have been reworded, as "sum 42 (GPU)" is to "sum 42 (CPU)". */
static const struct lines *find_reworded(GHashTable *news, const char *shape,
                                         const struct lines *missing)
{
    GHashTableIter each;
    void *new_shape, *lines;

    if (missing->count > 1 || !holds_result(missing))
        return nullptr;
    for (g_hash_table_iter_init(&each, news); g_hash_table_iter_next(&each, &new_shape, &lines);)
        if (((const struct lines *)lines)->columns->len == missing->columns->len &&
            shares_most_words(shape, new_shape))
            return lines;
    return nullptr;
}

static void read_trial(const struct transcript *usual, const struct text *trial, GHashTable *shapes,
                       GHashTable *news)
{
    LINE line;

    line_init(&line);
    for (struct reader reader = {.text = trial}; reader_next(&reader);) {
        line_parse(&line, reader.current, usual->known);
        if (is_usual(usual, &line)) {
            struct lines *lines = shapes_add(shapes, line.shape->str, &line, reader.current);

            if (reader.end <= trial->marks.fault)
                columns_add(lines->early, line.numbers);
        } else if (g_hash_table_size(news) < REWORDING_LIMIT) {
            line_parse(&line, reader.current, nullptr);
            shapes_add(news, line.shape->str, &line, reader.current);
        }
    }
    g_hash_table_foreach(shapes, sort_columns, nullptr);
    g_hash_table_foreach(news, sort_columns, nullptr);
}

static int compare_positions(const void *left, const void *right, void *shapes)
{
    return (int)((const struct lines *)g_hash_table_lookup(shapes, left))->position -
           (int)((const struct lines *)g_hash_table_lookup(shapes, right))->position;
}

void transcript_compare(const struct transcript *usual, const struct text *trial, const char *name,
                        struct output_change *change)
{
    g_autoptr(GHashTable) shapes = shapes_new();
    g_autoptr(GHashTable) news = shapes_new();
    g_autoptr(GList) expected = g_list_sort_with_data(g_hash_table_get_keys(usual->expected),
                                                      compare_positions, usual->expected);

    read_trial(usual, trial, shapes, news);
    change->is_cut |= usual->is_cut || trial->marks.is_cut;
    for (const GList *shape = expected; shape; shape = shape->next) {
        const struct lines *wanted = g_hash_table_lookup(usual->expected, shape->data);
        const struct lines *now = g_hash_table_lookup(shapes, shape->data);
        bool is_result = holds_result(wanted),
             had_worse = change->misses_results || change->changes_results;

        if (!now || now->count < wanted->count)
            now = find_reworded(news, shape->data, wanted);
        if (!now && wanted->count > 2)
            g_strlcpy(change->missing_start, shape->data,
                      MIN(strcspn(shape->data, " ") + 2, sizeof change->missing_start));
        change->has_results |= is_result;
        if (!now && (is_result ? !had_worse : !*change->example))
            g_snprintf(change->example, sizeof change->example, "%s lacks %s'%s'",
                       name ? name : "its output", wanted->count > 1 ? "a line like " : "",
                       wanted->example);
        change->misses_lines |= !now;
        change->misses_results |= !now && is_result;
        change->misses_ending |= !now && wanted == usual->ending;
        if (!now || !is_result || !has_changed(wanted, now))
            continue;
        change->changes_results = true;
        if (!had_worse && wanted->count == 1)
            g_snprintf(change->example, sizeof change->example, "%s has '%s' in place of '%s'",
                       name ? name : "its output", now->example, wanted->example);
        else if (!had_worse)
            g_snprintf(change->example, sizeof change->example,
                       "%s has other numbers in lines like '%s'", name ? name : "its output",
                       wanted->example);
    }
}

static gboolean repeats(void *shape, void *lines, void *start)
{
    return ((const struct lines *)lines)->count > 1 && g_str_has_prefix(shape, start);
}

bool transcript_repeats_news(const struct transcript *usual, const struct text *trial,
                             const char *start)
{
    g_autoptr(GHashTable) shapes = shapes_new();
    g_autoptr(GHashTable) news = shapes_new();

    read_trial(usual, trial, shapes, news);
    return g_hash_table_find(news, repeats, (void *)start);
}
