#include "symbols/source.h"

#include "model/text_file.h"

#include <string.h>

constexpr int SOURCE_LIMIT_MIB = 32;

static GPtrArray *source_read(const char *path)
{
    GPtrArray *lines = g_ptr_array_new();
    struct error unused;
    GString *text = g_file_test(path, G_FILE_TEST_IS_REGULAR)
                        ? text_file_read(path, SOURCE_LIMIT_MIB, &unused)
                        : nullptr;
    char *rest = text ? g_string_free(text, text->len == 0) : nullptr;

    while (rest && *rest)
        g_ptr_array_add(lines, g_strchomp(strsep(&rest, "\n")));
    return lines;
}

static const GPtrArray *source_lines(const char *path)
{
    static GHashTable *files;

    if (!files)
        files = g_hash_table_new(g_str_hash, g_str_equal);
    if (!g_hash_table_contains(files, path))
        g_hash_table_insert(files, g_strdup(path), source_read(path));
    return g_hash_table_lookup(files, path);
}

const char *source_line(const char *path, int line)
{
    const GPtrArray *lines = source_lines(path);

    return line >= 1 && (unsigned)line <= lines->len ? lines->pdata[line - 1] : nullptr;
}
