/* A failure as one line of text, and the default handler that prints it. */
#include <gpufault/check.h>

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* The longest that each text may be in the line, so that the status always fits in one write. */
constexpr int MAX_TEXT = 600;

struct line {
    char *buffer;
    size_t size;
    size_t length; /* as it would be with room for all */
};

__attribute__((format(printf, 2, 3))) static void append(struct line *line, const char *format, ...)
{
    size_t room = line->length < line->size ? line->size - line->length : 0;
    va_list arguments;

    va_start(arguments, format);
    line->length +=
        vsnprintf(room ? line->buffer + line->length : nullptr, room, format, arguments);
    va_end(arguments);
}

static void append_text(struct line *line, const char *before, const char *text, const char *after)
{
    if (*text)
        append(line, "%s%.*s%s%s", before, MAX_TEXT, text, strlen(text) > MAX_TEXT ? "..." : "",
               after);
}

static void append_context(struct line *line, const struct gf_context *context)
{
    const char *separator = " [";

    if (context->has_rank) {
        append(line, "%srank %d", separator, context->rank);
        separator = ", ";
    }
    if (context->has_communicator) {
        append(line, "%scommunicator 0x%" PRIx64, separator, context->communicator);
        separator = ", ";
    }
    append_text(line, separator, context->description, "");
    if (context->has_rank || context->has_communicator || *context->description)
        append(line, "]");
}

size_t gf_format_failure(const struct gf_failure *failure, char *buffer, size_t size)
{
    struct line line = {buffer, size, 0};

    if (*failure->file) {
        append_text(&line, "", failure->file, ":");
        append(&line, "%d: ", failure->line);
    }
    append_text(&line, "", failure->function, ": ");
    append_text(&line, "", *failure->call ? failure->call : "a call", " ");
    append(&line, "failed with %s (%s %d)", failure->name, failure->library, failure->code);
    if (strcmp(failure->text, failure->name) != 0)
        append_text(&line, ": ", failure->text, "");
    append_context(&line, &failure->context);
    return line.length;
}

void gf_print_failure(const struct gf_failure *failure)
{
    /* A pipe keeps a write of this size whole, however many ranks share it. */
    char buffer[PIPE_BUF];

    gf_format_failure(failure, buffer, sizeof buffer);

    size_t length = strlen(buffer);

    buffer[length] = '\n';
    TEMP_FAILURE_RETRY(write(STDERR_FILENO, buffer, length + 1));
}
