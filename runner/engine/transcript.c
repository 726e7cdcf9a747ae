#include "engine/transcript.h"

enum pattern {
    PATTERN_NUMBER,
    PATTERN_PROCESSOR,
    PATTERN_FALLBACK,
    PATTERN_PASSED,
    PATTERN_SANITIZER,
    PATTERN_HEAP,
    PATTERN_COUNT
};

static const char *const pattern_texts[PATTERN_COUNT] = {
    /* With the spaces that pad it in a table. */
    [PATTERN_NUMBER] = "(?i) *-?(?:0x[0-9a-f]+|\\d[\\d.]*(?:e[-+]?\\d+)?|\\b(?:nan|inf)\\b)",
    /* A result is the same result wherever it was computed. */
    [PATTERN_PROCESSOR] = "(?i)\\b(?:gpu|cuda|device|cpu|parent)\\b",
    /* Words, and not part of a file's or a function's name. */
    [PATTERN_FALLBACK] = "(?i)(?<![\\w/-])(?:(?:fall(?:s|ing)?|fell)[ -]?back|"
                         "(?:on|using|use) (?:the )?cpu|using (?:the )?parent)(?![\\w/(-]|\\.\\w)",
    [PATTERN_PASSED] = "(?i)\\b(?:passed|pass|ok|correct)\\b",
    [PATTERN_SANITIZER] = "(?:ERROR|WARNING): (?!Leak)\\w+Sanitizer|:\\d+:\\d+: runtime error: ",
    [PATTERN_HEAP] = "^(?:(?:free|malloc|realloc|munmap_chunk|malloc_consolidate)\\(\\): |"
                     "double free or corruption|corrupted (?:size|double-linked)|"
                     "\\*\\*\\* .* detected \\*\\*\\*)",
};

struct transcript {
    GHashTable *lines;          /* every line of either run */
    GHashTable *shapes;         /* of those */
    GHashTable *varying_shapes; /* of the lines that only one run has */
    GPtrArray *reference;       /* the shapes that both have, in order */
};

static GRegex *pattern(enum pattern which)
{
    static GRegex *compiled[PATTERN_COUNT];

    if (!compiled[which])
        compiled[which] = g_regex_new(pattern_texts[which], G_REGEX_RAW, 0, nullptr);
    return compiled[which];
}

static bool says(const char *line, enum pattern which)
{
    return g_regex_match(pattern(which), line, 0, nullptr);
}

static char *shape_of(const char *line)
{
    g_autofree char *plain =
        g_regex_replace_literal(pattern(PATTERN_NUMBER), line, -1, 0, "#", 0, nullptr);
    char *shape =
        plain ? g_regex_replace_literal(pattern(PATTERN_PROCESSOR), plain, -1, 0, "@", 0, nullptr)
              : nullptr;

    return shape ? shape : g_strdup(line);
}

/* The lines of two texts, without blank ones and without space at their ends. */
static GPtrArray *lines_of(const char *text, const char *more)
{
    g_autofree char *both = g_strconcat(text, "\n", more, nullptr);
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    char *rest;

    for (char *line = strtok_r(both, "\r\n", &rest); line; line = strtok_r(nullptr, "\r\n", &rest))
        if (*g_strstrip(line))
            g_ptr_array_add(lines, g_strdup(line));
    return lines;
}

static GHashTable *text_set_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
}

static GHashTable *set_of(const GPtrArray *lines, char *(*copy)(const char *line))
{
    GHashTable *set = text_set_new();

    for (unsigned index = 0; index < lines->len; index++)
        g_hash_table_add(set, copy(lines->pdata[index]));
    return set;
}

static void add_lines(struct transcript *transcript, const GPtrArray *lines,
                      const GPtrArray *other_lines)
{
    g_autoptr(GHashTable) others = set_of(other_lines, g_strdup);

    for (unsigned index = 0; index < lines->len; index++) {
        g_hash_table_add(transcript->lines, g_strdup(lines->pdata[index]));
        g_hash_table_add(transcript->shapes, shape_of(lines->pdata[index]));
        if (!g_hash_table_contains(others, lines->pdata[index]))
            g_hash_table_add(transcript->varying_shapes, shape_of(lines->pdata[index]));
    }
}

struct transcript *transcript_new(const struct outcome *first, const struct outcome *second)
{
    struct transcript *transcript = g_new(struct transcript, 1);
    g_autoptr(GPtrArray) first_lines = lines_of(first->out, first->err);
    g_autoptr(GPtrArray) second_lines = lines_of(second->out, second->err);
    g_autoptr(GHashTable) second_shapes = set_of(second_lines, shape_of);
    /* A program that fails ends with its complaint; one that succeeds, with its results. */
    g_autoptr(GPtrArray) results = outcome_failed(first) ? lines_of(first->out, first->err)
                                   : *first->out         ? lines_of(first->out, "")
                                                         : lines_of(first->err, "");

    transcript->lines = text_set_new();
    transcript->shapes = text_set_new();
    transcript->varying_shapes = text_set_new();
    transcript->reference = g_ptr_array_new_with_free_func(g_free);
    add_lines(transcript, first_lines, second_lines);
    add_lines(transcript, second_lines, first_lines);
    for (unsigned index = 0; index < results->len; index++) {
        g_autofree char *shape = shape_of(results->pdata[index]);

        if (g_hash_table_contains(second_shapes, shape))
            g_ptr_array_add(transcript->reference, g_steal_pointer(&shape));
    }
    return transcript;
}

void transcript_free(struct transcript *transcript)
{
    g_hash_table_unref(transcript->lines);
    g_hash_table_unref(transcript->shapes);
    g_hash_table_unref(transcript->varying_shapes);
    g_ptr_array_unref(transcript->reference);
    g_free(transcript);
}

static gboolean starts_with(void *line, void *, void *start)
{
    return g_str_has_prefix(line, start);
}

static bool is_new(const struct transcript *usual, const char *line, const struct outcome *trial)
{
    if (g_hash_table_contains(usual->lines, line))
        return false;

    g_autofree char *shape = shape_of(line);
    const char *last_break = strrchr(trial->out, '\n');
    /* Such as "Solving... ", which the clean run went on to finish. */
    bool is_unfinished = strstr(last_break ? last_break : trial->out, line);

    return !g_hash_table_contains(usual->varying_shapes, shape) &&
           !(is_unfinished && g_hash_table_find(usual->lines, starts_with, (void *)line));
}

struct output_change transcript_compare(const struct transcript *usual, const struct outcome *trial)
{
    g_autoptr(GPtrArray) lines = lines_of(trial->out, trial->err);
    g_autoptr(GHashTable) shapes = set_of(lines, shape_of);
    struct output_change change = {
        .has_reference = usual->reference->len > 0, .has_ending = true, .has_all = true};

    for (unsigned index = 0; index < usual->reference->len; index++) {
        change.has_ending = g_hash_table_contains(shapes, usual->reference->pdata[index]);
        change.has_all &= change.has_ending;
    }
    for (unsigned index = 0; index < lines->len; index++) {
        const char *line = lines->pdata[index];

        if (!is_new(usual, line, trial))
            continue;

        g_autofree char *shape = shape_of(line);

        change.has_news = true;
        change.has_message |= !g_hash_table_contains(usual->shapes, shape);
        change.says_fallback |= says(line, PATTERN_FALLBACK);
        change.says_passed |= says(line, PATTERN_PASSED);
        if (says(line, PATTERN_SANITIZER))
            change.corruption = "a sanitizer reported an error";
        else if (says(line, PATTERN_HEAP))
            change.corruption = "the C library found its memory corrupted";
    }
    return change;
}
