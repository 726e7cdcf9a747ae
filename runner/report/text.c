#include "report/text.h"

#include <string.h>

/* The length of the colour code at `text`, or 0. */
static size_t colour_code_size(const char *text)
{
    if (text[0] != '\033' || text[1] != '[')
        return 0;

    size_t end = 2 + strspn(text + 2, "0123456789;");

    return text[end] == 'm' || text[end] == 'K' ? end + 1 : 0;
}

static char *spell_out_controls(const char *bytes, const char *kept)
{
    g_autofree char *valid = g_utf8_make_valid(bytes ? bytes : "", -1);
    GString *text = g_string_sized_new(strlen(valid));

    for (const char *at = valid, *next; *at; at = next) {
        gunichar character = g_utf8_get_char(at);
        size_t colour = colour_code_size(at);

        next = colour ? at + colour : g_utf8_next_char(at);
        if (colour || (at[0] == '\r' && at[1] == '\n'))
            continue;
        if (character == 0xfffe || character == 0xffff) /* XML forbids these two */
            g_string_append_unichar(text, 0xfffd);
        else if (g_unichar_iscntrl(character) && !strchr(kept, *at))
            g_string_append_printf(text, "\\x%02x", character);
        else
            g_string_append_len(text, at, next - at);
    }
    return g_string_free(text, false);
}

char *text_printable(const char *bytes)
{
    return spell_out_controls(bytes, "\t\n");
}

char *text_one_line(const char *bytes)
{
    return spell_out_controls(bytes, "\t");
}

char *text_cut(const char *text, int limit)
{
    if (g_utf8_strlen(text, -1) <= limit)
        return g_strdup(text);
    return g_strdup_printf("%.*s...", (int)(g_utf8_offset_to_pointer(text, limit) - text), text);
}

char *text_shell_word(const char *bytes)
{
    static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+=./:,@%";
    g_autofree char *shown = text_one_line(bytes);

    if (*bytes && bytes[strspn(bytes, plain)] == '\0')
        return g_strdup(bytes);
    if (strcmp(shown, bytes) == 0)
        return g_shell_quote(bytes);

    /* Bytes that cannot be shown cannot be pasted either, but their escapes can. */
    g_autofree char *escaped = g_strescape(bytes, "\"");
    GString *word = g_string_new(escaped);

    g_string_replace(word, "'", "\\047", 0);
    g_string_prepend(word, "$'");
    return g_string_free(g_string_append_c(word, '\''), false);
}

void markup_append(GString *out, const char *format, ...)
{
    /* GLib's own g_markup_printf_escaped() lets control characters through, as entities that XML
     * 1.0 forbids. So each conversion is made apart, to be cleaned before it is escaped. */
    va_list arguments;

    va_start(arguments, format);
    for (const char *percent; (percent = strchr(format, '%'));) {
        const char *end = percent + 1 + strcspn(percent + 1, "sduf%");
        g_autofree char *conversion = g_strndup(percent, end + 1 - percent);

        g_string_append_len(out, format, percent - format);
        format = end + 1;
        if (*end == 's') {
            g_autofree char *text = text_printable(va_arg(arguments, const char *));
            g_autofree char *escaped = g_markup_escape_text(text, -1);

            g_string_append(out, escaped);
        } else if (*end == 'f') {
            double real = va_arg(arguments, double);

            g_string_append_printf(out, conversion, real);
        } else if (*end == '%') {
            g_string_append_c(out, '%');
        } else {
            g_string_append_printf(out, conversion, va_arg(arguments, int));
        }
    }
    va_end(arguments);
    g_string_append(out, format);
}

const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}
