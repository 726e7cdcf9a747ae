#include "process/output.h"

#include <inttypes.h>
#include <string.h>

/* It is looked for anywhere in a line, because the program may have left one unfinished. */
static const char INJECTOR_PREFIX[] = "gpufault:";
constexpr int PREFIX_SIZE = sizeof INJECTOR_PREFIX - 1;

constexpr int EXCERPT_LINES = 20;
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
                        MIN(size, OUTPUT_KEPT_BYTES - output->injector->len));
}

/* Takes at least one step through `bytes`, and returns how many it used. */
static size_t output_step(struct output *output, const char *bytes, size_t size)
{
    if (output->matched == PREFIX_SIZE) {
        const char *newline = memchr(bytes, '\n', size);
        size_t used = newline ? (size_t)(newline + 1 - bytes) : size;

        keep_injector_bytes(output, bytes, used);
        if (newline)
            output->matched = 0;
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

char *output_text(const struct output *output)
{
    if (!output->head)
        return g_strdup("");

    GString *text = g_string_new_len(output->head->str, output->head->len);
    size_t tail_size = MIN(output->tail->len, OUTPUT_KEPT_BYTES);
    uint64_t dropped = output->bytes - output->head->len - tail_size;

    if (dropped > 0)
        g_string_append_printf(text, "\n[%" PRIu64 " bytes left out]\n", dropped);
    g_string_append_len(text, output->tail->str + output->tail->len - tail_size, tail_size);
    for (size_t i = 0; i < text->len; i++)
        if (text->str[i] == '\0')
            text->str[i] = ' ';
    return g_string_free(text, false);
}

char *output_last_lines(const struct output *output)
{
    g_autofree char *text = g_strchomp(output_text(output));
    const char *end = text + strlen(text);
    const char *start = end;

    for (int lines = 0; start > text && end - start < EXCERPT_BYTES; start--)
        if (start[-1] == '\n' && ++lines == EXCERPT_LINES)
            break;
    return g_strconcat(start > text ? "[...]\n" : "", start, nullptr);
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
