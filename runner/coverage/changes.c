#include "coverage/changes.h"

#include "model/intern.h"
#include "symbols/ownership.h"
#include "symbols/source.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

struct changes {
    char *root;        /* ends with a slash */
    GHashTable *files; /* a path from the root, to an array of struct lines */
    GHashTable *real;  /* a frame's file, to its interned real path or NULL */
};

struct lines {
    int first, last;
};

/* Returns what git prints, or NULL after filling `err`. */
static char *git(const char *folder, const char *const *command, struct error *err)
{
    g_autofree char *output = nullptr;
    g_autofree char *complaint = nullptr;
    g_autoptr(GError) problem = nullptr;
    int status;

    if (!g_spawn_sync(folder, (char **)command, nullptr, G_SPAWN_SEARCH_PATH, nullptr, nullptr,
                      &output, &complaint, &status, &problem))
        error_set(err, "cannot start git: %s", problem->message);
    else if (status != 0)
        error_set(err, "git says: %s", g_strchomp(complaint));
    else
        return g_steal_pointer(&output);
    return nullptr;
}

static void changes_add(struct changes *changes, const char *file, struct lines lines)
{
    if (!g_hash_table_contains(changes->files, file))
        g_hash_table_insert(changes->files, g_strdup(file),
                            g_array_new(false, false, sizeof lines));
    g_array_append_val(g_hash_table_lookup(changes->files, file), lines);
}

/* git ends a name that has a space with a tab, and quotes one that has a stranger character. */
static char *file_of_header(char *name)
{
    name[strcspn(name, "\t")] = '\0';
    if (*name != '"')
        return g_strdup(name);
    name[strlen(name) - 1] = '\0';
    return g_strcompress(name + 1);
}

static void read_diff(struct changes *changes, char *diff)
{
    g_autofree char *file = nullptr;
    bool in_header = false;

    for (char *line; (line = strsep(&diff, "\n"));) {
        if (g_str_has_prefix(line, "diff ")) {
            in_header = true;
        } else if (in_header && g_str_has_prefix(line, "+++ ")) {
            g_free(file);
            file = file_of_header(line + strlen("+++ "));
        } else if (file && g_str_has_prefix(line, "@@ ") && strchr(line, '+')) {
            int first = (int)strtol(strchr(line, '+'), &line, 10);
            int count = *line == ',' ? (int)strtol(line + 1, nullptr, 10) : 1;

            in_header = false;
            /* Lines that were only removed count against the one before them. */
            changes_add(changes, file + strlen("b/"),
                        (struct lines){first, first + MAX(count, 1) - 1});
        }
    }
}

static void read_new_files(struct changes *changes, char *list)
{
    for (char *line; (line = strsep(&list, "\n")) && *line;) {
        g_autofree char *file = file_of_header(line);

        changes_add(changes, file, (struct lines){0, INT_MAX});
    }
}

#define GIT(folder, err, ...) git(folder, (const char *[]){"git", __VA_ARGS__, nullptr}, err)

struct changes *changes_read(const char *commit, struct error *err)
{
    g_autofree char *root = GIT(nullptr, err, "rev-parse", "--show-toplevel");

    if (!root)
        return nullptr;
    root[strcspn(root, "\n")] = '\0';

    g_autofree char *diff =
        GIT(root, err, "diff", "--unified=0", "--inter-hunk-context=0", "--no-color",
            "--no-ext-diff", "--no-textconv", "--submodule=diff", "--src-prefix=a/",
            "--dst-prefix=b/", "--merge-base", "--end-of-options", commit, "--");
    g_autofree char *added =
        diff ? GIT(root, err, "ls-files", "--others", "--exclude-standard") : nullptr;

    if (!added) {
        error_append(err, "; in a shallow clone, fetch the history first");
        return nullptr;
    }

    struct changes *changes = g_new(struct changes, 1);

    *changes = (struct changes){
        g_build_filename(root, "/", nullptr),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref),
        g_hash_table_new(nullptr, nullptr)};
    read_diff(changes, diff);
    read_new_files(changes, added);
    return changes;
}

void changes_free(struct changes *changes)
{
    if (!changes)
        return;
    g_hash_table_unref(changes->files);
    g_hash_table_unref(changes->real);
    g_free(changes->root);
    g_free(changes);
}

static size_t indent_of(const char *text)
{
    return strspn(text, " \t");
}

static bool starts_with_word(const char *text, const char *word)
{
    text += indent_of(text);
    return g_str_has_prefix(text, word) && !g_ascii_isalnum(text[strlen(word)]) &&
           text[strlen(word)] != '_';
}

/* The last line of the statement that starts at `line`, with its blocks, as the indentation shows.
 */
static int statement_end(const char *file, int line)
{
    size_t indent = indent_of(source_line(file, line));

    for (int next = line + 1; source_line(file, next); next++) {
        const char *text = source_line(file, next);

        if (!*text)
            continue;
        if (indent_of(text) < indent ||
            (indent_of(text) == indent && !strchr("{})", text[indent]) &&
             !starts_with_word(text, "else")))
            break;
        line = next;
    }
    return line;
}

/* A change to an error path seldom touches the call's own line, but the `if` that follows it. */
static struct lines lines_of_call(const char *file, int line)
{
    const char *text = source_line(file, line);
    struct lines lines = {line, text ? statement_end(file, line) : line};
    int next = lines.last + 1;

    while (source_line(file, next) && !*source_line(file, next))
        next++;
    if (text && (strchr(text, '=') || strstr(text, "<<<")) && !starts_with_word(text, "if") &&
        source_line(file, next) &&
        (starts_with_word(source_line(file, next), "if") ||
         starts_with_word(source_line(file, next), "switch")))
        lines.last = statement_end(file, next);
    while (source_line(file, lines.first - 1) &&
           (g_str_has_suffix(source_line(file, lines.first - 1), ",") ||
            g_str_has_suffix(source_line(file, lines.first - 1), "(")))
        lines.first--;
    return lines;
}

static const char *real_path(const struct changes *changes, const char *file)
{
    if (!g_hash_table_contains(changes->real, file)) {
        g_autofree char *whole = g_canonicalize_filename(file, changes->root);
        g_autofree char *real = realpath(whole, nullptr);

        g_hash_table_insert(changes->real, (void *)file, (void *)intern(real));
    }
    return g_hash_table_lookup(changes->real, file);
}

static bool frame_may_have_changed(const struct changes *changes, const struct frame *frame)
{
    const char *path = frame->file ? real_path(changes, frame->file) : nullptr;

    if (!path || !g_str_has_prefix(path, changes->root))
        return true;

    const GArray *hunks = g_hash_table_lookup(changes->files, path + strlen(changes->root));
    struct lines call = hunks ? lines_of_call(path, frame->line) : (struct lines){};

    for (unsigned i = 0; hunks && i < hunks->len; i++) {
        struct lines hunk = g_array_index(hunks, struct lines, i);

        if (hunk.first <= call.last && hunk.last >= call.first)
            return true;
    }
    return false;
}

bool changes_touch(const struct changes *changes, const GPtrArray *stack)
{
    for (unsigned i = 0; i < stack->len; i++) {
        const struct frame *frame = stack->pdata[i];

        if (!frame_is_installed(frame) && frame_may_have_changed(changes, frame))
            return true;
    }
    return false;
}
