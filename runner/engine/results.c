#include "engine/results.h"

#include "symbols/ownership.h"

#include <string.h>

struct usual_file {
    GBytes *bytes;                 /* NULL if the clean runs disagree */
    struct transcript *transcript; /* NULL unless it is text */
};

struct results {
    const struct expectations *expectations;
    struct transcript *out, *err;
    GTree *files;    /* path -> struct usual_file, for those that every clean run wrote */
    bool names_vary; /* some clean run wrote a file that another did not */
};

static struct text out_of(const struct outcome *run)
{
    return (struct text){run->out, strlen(run->out), run->out_marks};
}

static struct text err_of(const struct outcome *run)
{
    return (struct text){run->err, strlen(run->err), run->err_marks};
}

static struct text text_of(GBytes *bytes)
{
    struct text text = {};

    text.bytes = g_bytes_get_data(bytes, &text.size);
    return text;
}

static bool is_text(GBytes *bytes)
{
    struct text text = text_of(bytes);

    return text.size == 0 || !memchr(text.bytes, '\0', text.size);
}

/* The counters of gcov and of LLVM's coverage differ whenever the path through the code does. */
static bool is_profile(GBytes *bytes)
{
    struct text text = text_of(bytes);

    return text.size >= 8 &&
           (memcmp(text.bytes, "adcg", 4) == 0 || memcmp(text.bytes, "\x81rforpl\xff", 8) == 0);
}

static void usual_file_free(void *data)
{
    struct usual_file *file = data;

    g_clear_pointer(&file->transcript, transcript_free);
    g_free(file);
}

static void add_file(struct results *results, const GPtrArray *runs, char *path, GBytes *first)
{
    struct text texts[RUN_LIMIT];
    struct usual_file file = {.bytes = first};
    bool is_all_text = true;

    for (unsigned index = 0; index < runs->len; index++) {
        GBytes *bytes =
            g_hash_table_lookup(((const struct outcome *)runs->pdata[index])->files, path);

        if (!bytes) {
            results->names_vary = true;
            return;
        }
        texts[index] = text_of(bytes);
        is_all_text &= is_text(bytes);
        if (!g_bytes_equal(bytes, first))
            file.bytes = nullptr;
    }
    if (is_all_text)
        file.transcript = transcript_new(texts, runs->len, results->expectations->ignored_lines);
    g_tree_insert(results->files, path, g_memdup2(&file, sizeof file));
}

static int compare_paths(const void *left, const void *right, void *)
{
    return strcmp(left, right);
}

struct results *results_new(const GPtrArray *runs, const struct expectations *expectations)
{
    struct results *results = g_new0(struct results, 1);
    struct text outs[RUN_LIMIT], errs[RUN_LIMIT];
    GHashTableIter each;
    void *path, *bytes;

    for (unsigned index = 0; index < runs->len; index++) {
        outs[index] = out_of(runs->pdata[index]);
        errs[index] = err_of(runs->pdata[index]);
    }
    results->expectations = expectations;
    results->out = transcript_new(outs, runs->len, expectations->ignored_lines);
    results->err = transcript_new(errs, runs->len, expectations->ignored_lines);
    results->files = g_tree_new_full(compare_paths, nullptr, nullptr, usual_file_free);
    g_hash_table_iter_init(&each, ((const struct outcome *)runs->pdata[0])->files);
    while (g_hash_table_iter_next(&each, &path, &bytes))
        if (!is_profile(bytes))
            add_file(results, runs, path, bytes);
    return results;
}

void results_free(struct results *results)
{
    transcript_free(results->out);
    transcript_free(results->err);
    g_tree_unref(results->files);
    g_free(results);
}

static enum news news_in_file(const struct results *usual, const char *path, GBytes *bytes)
{
    const struct usual_file *file = g_tree_lookup(usual->files, path);
    struct text text = text_of(bytes);
    struct output_change change = {};

    if (text.size == 0 || !is_text(bytes))
        return NEWS_NONE;
    if (!file)
        return usual->names_vary ? NEWS_IN_RESULTS : NEWS_TOLD;
    if (!file->transcript || (file->bytes && g_bytes_equal(file->bytes, bytes)) ||
        !transcript_has_news(file->transcript, &text))
        return NEWS_NONE;
    transcript_compare(file->transcript, &text, path, &change);
    return change.misses_lines ? NEWS_IN_RESULTS : NEWS_TOLD;
}

enum news results_find_news(const struct results *usual, const struct outcome *trial)
{
    struct text out = out_of(trial), err = err_of(trial);
    enum news news = transcript_has_news(usual->err, &err) || transcript_has_news(usual->out, &out)
                         ? NEWS_TOLD
                         : NEWS_NONE;
    GHashTableIter each;
    void *path, *bytes;

    g_hash_table_iter_init(&each, trial->files);
    while (news != NEWS_TOLD && g_hash_table_iter_next(&each, &path, &bytes)) {
        enum news found = news_in_file(usual, path, bytes);

        news = MAX(news, found);
    }
    return news;
}

static void compare_file(const struct usual_file *file, const char *name, GBytes *bytes,
                         struct output_change *change)
{
    if (bytes && file->bytes && g_bytes_equal(file->bytes, bytes)) {
        change->has_results |= g_bytes_get_size(bytes) > 0;
        return;
    }
    if (bytes && file->transcript && is_text(bytes)) {
        struct text text = text_of(bytes);
        bool missed_lines = change->misses_lines, missed_ending = change->misses_ending;

        /* Every usual line of a file is a result, with numbers or without. */
        change->misses_lines = false;
        transcript_compare(file->transcript, &text, name, change);
        change->misses_results |= change->misses_lines;
        change->misses_lines |= missed_lines;
        change->misses_ending |= missed_ending;
        return;
    }
    if (bytes && !file->bytes)
        return;
    if (!change->misses_results && !change->changes_results)
        g_snprintf(change->example, sizeof change->example,
                   bytes ? "%s differs from the clean run's" : "%s was not written", name);
    change->has_results = true;
    change->changes_results |= bytes != nullptr;
    change->misses_results |= !bytes;
    change->misses_ending |= !bytes;
}

struct output_change results_compare(const struct results *usual, const struct outcome *trial)
{
    struct text out = out_of(trial), err = err_of(trial);
    struct output_change change = {};

    transcript_compare(usual->out, &out, nullptr, &change);
    for (GTreeNode *node = g_tree_node_first(usual->files); node; node = g_tree_node_next(node)) {
        const char *path = g_tree_node_key(node);

        if (!path_matches(usual->expectations->ignored_files, path))
            compare_file(g_tree_node_value(node), path_shortened(path),
                         g_hash_table_lookup(trial->files, path), &change);
    }
    /* Beside results, standard error is a log. */
    if (!change.has_results)
        transcript_compare(usual->err, &err, nullptr, &change);
    return change;
}

bool results_repeat_news(const struct results *usual, const struct outcome *trial,
                         const struct output_change *change)
{
    struct text out = out_of(trial), err = err_of(trial);

    return *change->missing_start &&
           (transcript_repeats_news(usual->out, &out, change->missing_start) ||
            transcript_repeats_news(usual->err, &err, change->missing_start));
}
