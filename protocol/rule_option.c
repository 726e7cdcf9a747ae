#include "rule_option.h"

#include "quantity.h"
#include "suggestion.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

struct option {
    char name[12];
    char example[16]; /* of what follows the name; empty for an option with no value */
    unsigned bit;
    unsigned conflicts; /* options that contradict it */
    uint64_t traits;    /* it suits functions with one of these; 0 for all */
};

constexpr int KINDS_OF_FAULT =
    OPTION_HANG | OPTION_ASYNC | OPTION_TRAP | OPTION_KILL | OPTION_STAYS | OPTION_RETRIES;
constexpr int NO_FAILED_CALL = OPTION_HANG | OPTION_ASYNC | OPTION_TRAP | OPTION_KILL;

static const struct option options[] = {
    {"rank", "=1", OPTION_RANK, 0, 0},
    {"device", "=0", OPTION_DEVICE, 0, 0},
    {"size", ">=1GiB", OPTION_SIZE, 0, TRAIT_SIZED},
    {"kernel", "=gemm*", OPTION_KERNEL, 0, TRAIT_NAMES_KERNEL},
    {"in", "=solve", OPTION_IN, 0, 0},
    {"at", "=train.py:42", OPTION_AT, 0, 0},
    {"site", "=5f3a91c0", OPTION_SITE, 0, 0},
    {"process", "=app.1", OPTION_PROCESS, 0, 0},
    {"thread", "", OPTION_THREAD, 0, 0},
    {"nested", "", OPTION_NESTED, 0, 0},
    {"transient", "", OPTION_TRANSIENT, OPTION_TRAP | OPTION_STAYS, 0},
    {"poison", "", OPTION_POISON, NO_FAILED_CALL, 0},
    {"delay", "=250ms", OPTION_DELAY, 0, 0},
    {"hang", "", OPTION_HANG, KINDS_OF_FAULT | OPTION_POISON, 0},
    {"async", "", OPTION_ASYNC, KINDS_OF_FAULT | OPTION_POISON, TRAIT_FAILS_LATER},
    {"trap", "", OPTION_TRAP, KINDS_OF_FAULT | OPTION_POISON | OPTION_TRANSIENT, TRAIT_LAUNCH},
    {"kill", "", OPTION_KILL, KINDS_OF_FAULT | OPTION_POISON, 0},
    {"stays", "", OPTION_STAYS, KINDS_OF_FAULT | OPTION_TRANSIENT, TRAIT_ALLOC | TRAIT_CREATE},
    {"retries", "", OPTION_RETRIES, KINDS_OF_FAULT, TRAIT_ALLOC},
    {"max", "=3", OPTION_MAX, 0, 0},
    {"after", "=30s", OPTION_AFTER, 0, 0},
};

constexpr int OPTION_COUNT = sizeof options / sizeof *options;

static const struct option *find_option(const char *field)
{
    size_t length = strcspn(field, "=<>");

    for (const struct option *option = options; option < options + OPTION_COUNT; option++)
        if (strlen(option->name) == length && strncasecmp(field, option->name, length) == 0)
            return option;
    return nullptr;
}

bool rule_option_resembles(const char *field)
{
    return find_option(field) || strpbrk(field, "=<>");
}

void rule_option_suggest(struct suggestion *suggestion)
{
    for (unsigned index = 0; index < OPTION_COUNT; index++)
        suggestion_consider(suggestion, options[index].name);
}

/* `text` starts with the comparison. Several size options narrow one range. */
static bool parse_size(struct rule *rule, const char *text, struct error *err)
{
    bool is_strict = text[0] != '=' && text[1] != '=';
    uint64_t bytes;

    if (!quantity_parse_bytes(text + 1 + (text[1] == '='), &bytes, err))
        return false;
    if (text[0] != '<')
        rule->min_bytes = MAX(rule->min_bytes, bytes + is_strict);
    if (text[0] != '>')
        rule->max_bytes = MIN(rule->max_bytes, bytes - is_strict);
    if (rule->min_bytes > rule->max_bytes || (text[0] == '<' && is_strict && bytes == 0))
        return error_set(err, "no size is in that range");
    return true;
}

static bool parse_site(struct rule *rule, const char *text, struct error *err)
{
    size_t digits = strspn(text, "0123456789abcdefABCDEF");

    if (text[digits] != '\0' || digits > 16)
        return error_set(err, "'%.80s' is not a site's id; copy one from a sweep's report", text);
    rule->site = strtoull(text, nullptr, 16);
    return true;
}

static bool keep_text(char **kept, const char *text, struct error *err)
{
    *kept = strdup(text);
    return *kept || error_set(err, "out of memory");
}

static bool parse_place(struct rule *rule, const char *text, struct error *err)
{
    while (strncmp(text, "./", 2) == 0)
        text += 2;
    if (!keep_text(&rule->at_file, text, err))
        return false;

    char *colon = strchr(rule->at_file, ':');
    uint64_t line;

    if (!colon)
        return true;
    *colon = '\0';
    if (colon == rule->at_file || !quantity_parse_count(colon + 1, &line, err) || line == 0 ||
        line > INT32_MAX)
        return error_set(err, "write a file and a line from 1, as in at=train.py:42");
    rule->at_line = line;
    return true;
}

static bool parse_value(struct rule *rule, unsigned bit, const char *value, struct error *err)
{
    switch (bit) {
    case OPTION_RANK:
        return quantity_parse_count(value, &rule->rank, err);
    case OPTION_DEVICE:
        return quantity_parse_count(value, &rule->device, err);
    case OPTION_KERNEL:
        return keep_text(&rule->kernel, value, err);
    case OPTION_IN:
        return keep_text(&rule->in, value, err);
    case OPTION_AT:
        return parse_place(rule, value, err);
    case OPTION_PROCESS:
        return keep_text(&rule->process, value, err);
    case OPTION_SITE:
        return parse_site(rule, value, err);
    case OPTION_DELAY:
        return quantity_parse_duration(value, &rule->delay_ns, err);
    case OPTION_MAX:
        return quantity_parse_count(value, &rule->max_faults, err) &&
               (rule->max_faults > 0 || error_set(err, "with max=0 the rule could never fire"));
    default:
        if (isdigit((unsigned char)value[strlen(value) - 1]))
            return quantity_parse_count(value, &rule->after_calls, err);
        return quantity_parse_duration(value, &rule->after_ns, err);
    }
}

/* `rest` is what follows the option's name. */
static bool parse_rest(struct rule *rule, const struct option *option, const char *rest,
                       struct error *err)
{
    if (option->example[0] == '\0' && rest[0] == '\0')
        return true;
    if (option->bit == OPTION_SIZE && rest[0] != '\0')
        return parse_size(rule, rest, err);
    if (option->example[0] == '\0' || rest[0] != '=' || rest[1] == '\0')
        return error_set(err, "write this option as %s%s", option->name, option->example);
    return parse_value(rule, option->bit, rest + 1, err);
}

static bool narrow(struct rule *rule, const struct option *option, struct error *err)
{
    FOR_EACH_FUNCTION (function, &rule->functions)
        if (!(catalog_functions[function].traits & option->traits))
            function_set_remove(&rule->functions, function);
    return function_set_next(&rule->functions, 0) < FUNCTION_COUNT ||
           error_set(err, "'%s' does not apply to %.80s; 'gpufault list %.80s' shows what does",
                     option->name, rule->selector, rule->selector);
}

static bool check_company(const struct rule *rule, const struct option *option, struct error *err)
{
    if (rule->options & option->bit & ~OPTION_SIZE)
        return error_set(err, "'%s' is given twice", option->name);
    for (const struct option *other = options; other < options + OPTION_COUNT; other++)
        if (rule->options & option->conflicts & other->bit)
            return error_set(err, "'%s' contradicts '%s'; keep one", option->name, other->name);
    if (option->bit == OPTION_KILL && rule->error != RULE_ERROR_AUTO)
        return error_set(err, "a killed process gets no status; leave the error out");
    if (option->bit == OPTION_ASYNC && rule->error >= RULE_ERROR_NO_DEVICE &&
        rule->error <= RULE_ERROR_EXPECTED)
        return error_set(err, "that error never arrives later; write 'auto', or remove 'async'");
    if (option->bit == OPTION_TRAP && rule->error != RULE_ERROR_AUTO &&
        rule->error != RULE_ERROR_FATAL && rule->code != STATUS_cudaErrorLaunchFailure)
        return error_set(err, "a trap always gives 719; write 'auto' as the error, or use 'async'");
    return true;
}

unsigned rule_option_parse(struct rule *rule, const char *field, struct error *err)
{
    const struct option *option = find_option(field);

    if (!option) {
        char *name = strndupa(field, MIN(strcspn(field, "=<>"), 80));
        struct suggestion suggestion = suggestion_start(name);

        rule_option_suggest(&suggestion);
        error_set(err, "there is no option '%s'", name);
        return suggestion_append(&suggestion, "", "'gpufault run --help' shows them", err);
    }
    if (!check_company(rule, option, err) ||
        !parse_rest(rule, option, field + strlen(option->name), err) ||
        (option->traits && !narrow(rule, option, err)))
        return 0;
    rule->options |= option->bit;
    return option->bit;
}
