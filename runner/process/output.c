#include "process/output.h"
#include "recording.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* It is looked for anywhere in a line, because the program may have left one unfinished. */
static const char INJECTOR_PREFIX[] = "gpufault:";
constexpr int PREFIX_SIZE = sizeof INJECTOR_PREFIX - 1;

constexpr int INJECTOR_KEPT_BYTES = 32 * 1024;
constexpr int FIRST_LINES = 8;
constexpr int EXCERPT_LINES = 12;
constexpr int EXCERPT_BYTES = 2048;

static void keep_program_bytes(struct output *output, const char *bytes, size_t size)
{
    size_t head_size = MIN(size, OUTPUT_KEPT_BYTES - output->head->len);

    output->bytes += size;
    g_string_append_len(output->head, bytes, head_size);
    g_string_append_len(output->tail, bytes + head_size, size - head_size);
    /* Trimming only at twice the size keeps the cost of a byte constant. */
    if (output->tail->len > 2 * OUTPUT_KEPT_BYTES)
        g_string_erase(output->tail, 0, output->tail->len - OUTPUT_KEPT_BYTES);
}

static void keep_injector_bytes(struct output *output, const char *bytes, size_t size)
{
    g_string_append_len(output->injector, bytes,
                        MIN(size, INJECTOR_KEPT_BYTES - output->injector->len));
    for (size_t index = 0; index < size && output->line_size < sizeof output->line - 1; index++)
        if (bytes[index] != '\r')
            output->line[output->line_size++] = bytes[index];
}

static void end_injector_line(struct output *output)
{
    output->line[output->line_size] = '\0';
    if (!output->work_at && g_str_equal(output->line, WORK_MARK))
        output->work_at = output->bytes + 1;
    if (!output->fault_at && g_str_equal(output->line, FAULT_MARK))
        output->fault_at = output->bytes + 1;
    if (strchr(output->line, '@') == output->line + PREFIX_SIZE + 1 &&
        g_str_has_suffix(output->injector->str, output->line))
        g_string_truncate(output->injector, output->injector->len - output->line_size);
    output->matched = output->line_size = 0;
}

/* Takes at least one step through `bytes`, and returns how many it used. */
static size_t output_step(struct output *output, const char *bytes, size_t size)
{
    if (output->matched == PREFIX_SIZE) {
        const char *newline = memchr(bytes, '\n', size);
        size_t used = newline ? (size_t)(newline + 1 - bytes) : size;

        keep_injector_bytes(output, bytes, used);
        if (newline)
            end_injector_line(output);
        return used;
    }
    if (*bytes == INJECTOR_PREFIX[output->matched]) {
        if (++output->matched == PREFIX_SIZE)
            keep_injector_bytes(output, INJECTOR_PREFIX, PREFIX_SIZE);
        return 1;
    }
    keep_program_bytes(output, INJECTOR_PREFIX, output->matched);
    output->matched = 0;

    /* The prefix has its first letter only once, so no match can start in what was held back. */
    const char *candidate = memchr(bytes, INJECTOR_PREFIX[0], size);
    size_t used = candidate ? (size_t)(candidate - bytes) : size;

    keep_program_bytes(output, bytes, used);
    return used;
}

void output_feed(struct output *output, const char *bytes, size_t size)
{
    if (!output->head) {
        output->head = g_string_new(nullptr);
        output->tail = g_string_new(nullptr);
        output->injector = g_string_new(nullptr);
    }
    for (size_t used = 0; used < size;)
        used += output_step(output, bytes + used, size - used);
}

void output_end(struct output *output)
{
    output_feed(output, "", 0);
    if (output->matched < PREFIX_SIZE)
        keep_program_bytes(output, INJECTOR_PREFIX, output->matched);
    output->matched = 0;
}

/* What output_text() is made of: the head, a line about what was left out, and the tail. */
struct parts {
    size_t head_size, tail_size;
    uint64_t left_out;
};

static struct parts parts_of(const struct output *output)
{
    struct parts parts = {output->head->len, MIN(output->tail->len, OUTPUT_KEPT_BYTES), 0};

    if (parts.head_size + parts.tail_size < output->bytes) {
        const char *tail_end = output->tail->str + output->tail->len;
        const char *last = memrchr(output->head->str, '\n', parts.head_size);
        const char *first = memchr(tail_end - parts.tail_size, '\n', parts.tail_size);

        parts.head_size = last ? (size_t)(last + 1 - output->head->str) : parts.head_size;
        parts.tail_size = first ? (size_t)(tail_end - first - 1) : parts.tail_size;
        parts.left_out = output->bytes - parts.head_size - parts.tail_size;
    }
    return parts;
}

char *output_text(const struct output *output)
{
    if (!output->head)
        return g_strdup("");

    struct parts parts = parts_of(output);
    GString *text = g_string_new_len(output->head->str, parts.head_size);

    if (parts.left_out > 0)
        g_string_append_printf(text, OUTPUT_GAP_FORMAT, parts.left_out);
    g_string_append_len(text, output->tail->str + output->tail->len - parts.tail_size,
                        parts.tail_size);
    for (char *at = text->str; (at = memchr(at, '\0', text->str + text->len - at));)
        *at = ' ';
    return g_string_free(text, false);
}

static size_t place_in_text(const struct output *output, struct parts parts, uint64_t mark)
{
    uint64_t at = mark ? mark - 1 : 0;

    if (at <= parts.head_size || parts.left_out == 0)
        return at;
    return parts.head_size + snprintf(nullptr, 0, OUTPUT_GAP_FORMAT, parts.left_out) +
           parts.tail_size - MIN(output->bytes - at, parts.tail_size);
}

struct output_marks output_marks(const struct output *output)
{
    struct parts parts = output->head ? parts_of(output) : (struct parts){};

    return (struct output_marks){place_in_text(output, parts, output->work_at),
                                 place_in_text(output, parts, output->fault_at),
                                 parts.left_out > 0};
}

char *output_last_lines(const struct output *output)
{
    g_autofree char *text = g_strchomp(output_text(output));
    const char *end = text + strlen(text), *start = end;
    const char *first = output->fault_at ? text + output_marks(output).fault : end,
               *first_end = first;

    for (int lines = 0; start > text && end - start < EXCERPT_BYTES; start--)
        if (start[-1] == '\n' && ++lines == EXCERPT_LINES)
            break;
    for (int lines = 0;
         first_end < start && first_end - first < EXCERPT_BYTES / 2 && lines < FIRST_LINES;)
        lines += *first_end++ == '\n';
    if (first < start && first_end == start)
        start = first_end = first;
    return g_strdup_printf("%.*s%s%s", (int)(first_end - first), first < start ? first : "",
                           start > text ? "[...]\n" : "", start);
}

struct output output_copy(const struct output *output)
{
    struct output copy = *output;

    if (output->head) {
        copy.head = g_string_new_len(output->head->str, output->head->len);
        copy.tail = g_string_new_len(output->tail->str, output->tail->len);
        copy.injector = g_string_new_len(output->injector->str, output->injector->len);
    }
    return copy;
}

void output_clear(struct output *output)
{
    if (output->head) {
        g_string_free(output->head, true);
        g_string_free(output->tail, true);
        g_string_free(output->injector, true);
    }
    *output = (struct output){};
}
