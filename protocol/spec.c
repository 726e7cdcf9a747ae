#include "spec.h"
#include "rule_parser.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define SPACES " \t\v\f"

/* Puts the rule, with a line of carets under `bad`, below the message in `err`. */
static bool point_at(const char *rule, size_t length, struct span bad, struct error *err)
{
    constexpr int SHOWN = 120;
    size_t skipped = bad.start > SHOWN / 2 ? bad.start - SHOWN / 2 : 0;
    size_t shown = MIN(length - skipped, SHOWN), indent = bad.start - skipped;
    struct error reason = *err;

    error_set(err, "bad rule: %.600s\n    %.*s\n    ", reason.message, (int)shown, rule + skipped);
    for (size_t index = 0; index < indent; index++)
        error_append(err, "%c", rule[skipped + index] == '\t' ? '\t' : ' ');
    for (size_t index = 0; index < MAX(MIN(bad.length, shown - indent), 1); index++)
        error_append(err, "^");
    return false;
}

static bool add_rule(struct spec *spec, const char *text, size_t length, struct error *err)
{
    struct span bad;

    if (spec->rule_count == SPEC_MAX_RULES)
        return error_set(err, "a spec can have at most %d rules", SPEC_MAX_RULES);

    struct rule *rules = reallocarray(spec->rules, spec->rule_count + 1, sizeof *rules);

    if (!rules)
        return error_set(err, "out of memory");
    spec->rules = rules;
    if (!rule_parse(&rules[spec->rule_count], text, length, &bad, err))
        return point_at(text, length, bad, err);
    spec->rule_count++;
    return true;
}

bool spec_parse(struct spec *spec, const char *text, struct error *err)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";

    *spec = (struct spec){};
    if (strnlen(text, SPEC_MAX_BYTES + 1) > SPEC_MAX_BYTES)
        return error_set(err, "a spec can be at most %d MiB long", SPEC_MAX_BYTES >> 20);
    if (strncmp(text, byte_order_mark, strlen(byte_order_mark)) == 0)
        text += strlen(byte_order_mark);
    while (*(text += strspn(text, SPACES ",;\r\n"))) {
        size_t length = strcspn(text, *text == '#' ? "\r\n" : ",;\r\n#");

        if (*text != '#' && !add_rule(spec, text, length, err)) {
            spec_free(spec);
            return false;
        }
        text += length;
    }
    return true;
}

bool spec_parse_for_process(struct spec *spec, const char *text, struct error *err)
{
    if (!spec_parse(spec, text, err))
        return false;
    for (size_t index = 0; index < spec->rule_count; index++) {
        if (spec->rules[index].options & OPTION_THREAD) {
            error_set(err,
                      "bad rule: 'thread' means the thread that calls gf_arm(); remove it from "
                      "%.200s",
                      spec->rules[index].text);
            spec_free(spec);
            return false;
        }
    }
    return true;
}

void spec_free(struct spec *spec)
{
    for (size_t index = 0; index < spec->rule_count; index++)
        rule_free(&spec->rules[index]);
    free(spec->rules);
    *spec = (struct spec){};
}

bool spec_is_random(const struct spec *spec)
{
    for (size_t index = 0; index < spec->rule_count; index++)
        if (spec->rules[index].trigger.kind == TRIGGER_RANDOM)
            return true;
    return false;
}

char *spec_read_file(const char *path, struct error *err)
{
    FILE *file = fopen(path, "re");
    /* Only the pages that the file fills are ever touched. */
    char *text = file ? malloc(SPEC_MAX_BYTES + 2) : nullptr;
    size_t length = text ? fread(text, 1, SPEC_MAX_BYTES + 1, file) : 0;
    bool is_read = text && !ferror(file);

    if (!is_read)
        error_set(err, "cannot read the spec in %s: %s", path, strerror(errno));
    else if (memchr(text, '\0', length))
        is_read = error_set(err, "%s is not plain text; save it as UTF-8", path);
    if (file)
        fclose(file);
    if (!is_read) {
        free(text);
        return nullptr;
    }
    text[length] = '\0';
    return text;
}
