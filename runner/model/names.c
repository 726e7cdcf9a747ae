#include "model/names.h"

#include "model/intern.h"

#include <glib.h>
#include <string.h>

char *name_bare(const char *name)
{
    static const char anonymous[] = "(anonymous namespace)::";
    GString *bare = g_string_new(nullptr);
    int depth = 0;

    for (const char *at = name; *at; at++) {
        if (g_str_has_prefix(at, anonymous)) {
            at += strlen(anonymous) - 1;
        } else if (depth == 0 && g_str_has_suffix(bare->str, "operator") && !g_ascii_isalnum(*at) &&
                   *at != '_') {
            g_string_append_len(bare, at, 1 + strcspn(at + 1, "("));
            break;
        } else if (strchr("<({[", *at)) {
            if (depth++ == 0 && *at == '{')
                g_string_append(bare, "lambda");
        } else if (strchr(">)}]", *at)) {
            depth -= depth > 0;
        } else if (depth == 0 && *at == ' ') {
            bool is_qualifier = at > name && at[-1] == ')';

            if (is_qualifier)
                at += strcspn(at, ":") - 1;
            else
                g_string_truncate(bare, 0);
        } else if (depth == 0) {
            g_string_append_c(bare, *at);
        }
    }
    return g_string_free(bare, false);
}

const char *name_short(const char *name, const char *unknown)
{
    if (!name)
        return unknown;

    g_autofree char *bare = name_bare(name);
    const char *last = g_strrstr(bare, "::");
    const char *before = last ? g_strrstr_len(bare, last - bare, "::") : nullptr;

    return intern(before ? before + strlen("::") : bare);
}

const char *name_brief(const char *name)
{
    constexpr size_t WHOLE_LIMIT = 60;

    if (strlen(name) <= WHOLE_LIMIT)
        return name;

    g_autofree char *bare = name_bare(name);

    return strlen(bare) <= WHOLE_LIMIT ? intern(bare) : name_short(name, nullptr);
}
