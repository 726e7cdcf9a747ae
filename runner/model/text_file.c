#include "model/text_file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";

static bool stream_read(FILE *stream, GString *text, unsigned limit_mib, struct error *err)
{
    size_t limit = (size_t)limit_mib << 20;
    struct stat status;
    bool too_large = fstat(fileno(stream), &status) == 0 && (size_t)status.st_size > limit;
    char block[65536];

    while (!too_large && !feof(stream) && !ferror(stream)) {
        size_t size = fread(block, 1, sizeof block, stream);

        if (memchr(block, '\0', size))
            return error_set(err, "it is not UTF-8 text");
        g_string_append_len(text, block, size);
        too_large = text->len > limit;
    }
    if (too_large)
        return error_set(err, "it is larger than the limit of %u MiB", limit_mib);
    return !ferror(stream) || error_set(err, "%s", strerror(errno));
}

GString *text_file_read(const char *path, unsigned limit_mib, struct error *err)
{
    g_autoptr(GString) text = g_string_new(nullptr);
    struct error problem;
    FILE *stream = fopen(path, "re");
    bool read = stream ? stream_read(stream, text, limit_mib, &problem)
                       : error_set(&problem, "%s", strerror(errno));

    if (stream)
        fclose(stream);
    if (!read) {
        error_set(err, "cannot read %s: %s", path, problem.message);
        return nullptr;
    }
    if (g_str_has_prefix(text->str, BYTE_ORDER_MARK))
        g_string_erase(text, 0, strlen(BYTE_ORDER_MARK));
    return g_steal_pointer(&text);
}
