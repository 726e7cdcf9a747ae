#include "rule_parser.h"

#include "rule_option.h"
#include "suggestion.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* Walks over the colon-separated fields of a rule. */
struct fields {
    const char *text;
    size_t length;
    size_t next;      /* past `length` when none is left */
    struct span span; /* of the current field */
    char *current;    /* the current field without spaces; NULL after the last */
    char *buffer;
};

/* Spaces are dropped, but one between two digits stays, so that "1 2" is not read as 12. */
static void copy_without_spaces(char *to, const char *from, size_t length)
{
    char last = '\0';

    for (size_t index = 0; index < length; index++) {
        if (isspace((unsigned char)from[index]))
            continue;
        if (isdigit((unsigned char)last) && isdigit((unsigned char)from[index]) &&
            isspace((unsigned char)from[index - 1]))
            *to++ = ' ';
        *to++ = last = from[index];
    }
    *to = '\0';
}

static bool is_place(const char *field)
{
    field += strspn(field, " \t");
    return strncasecmp(field, "at", 2) == 0 && field[2 + strspn(field + 2, " \t")] == '=';
}

/* A file's name may have spaces in it. It is a glob, so '?' can stand for them. */
static void copy_place(char *to, const char *from, size_t length)
{
    char *start = to;

    for (size_t index = 0; index < length; index++) {
        size_t spaces = strspn(from + index, " \t");

        if (spaces == 0)
            *to++ = from[index];
        else if (to > start && !strchr("=:", to[-1]) && !strchr("=:", from[index + spaces]))
            *to++ = '?';
    }
    *to = '\0';
}

static void fields_advance(struct fields *fields)
{
    const char *text = fields->text;
    size_t start = fields->next, end = start;
    bool in_value = false;

    if (start > fields->length) {
        fields->current = nullptr;
        return;
    }
    bool has_place = is_place(text + start), wants_line = has_place;

    for (; end < fields->length; end++) {
        in_value |= text[end] == '=';
        /* The "::" of a C++ name, as in in=Solver::open, separates nothing. */
        if (in_value && end + 2 < fields->length && memcmp(text + end, "::", 2) == 0)
            end++;
        else if (wants_line && text[end] == ':' &&
                 isdigit((unsigned char)text[end + 1 + strspn(text + end + 1, " \t")]))
            wants_line = false;
        else if (text[end] == ':')
            break;
    }
    fields->next = end + 1;
    while (start < end && isspace((unsigned char)text[start]))
        start++;
    while (start < end && isspace((unsigned char)text[end - 1]))
        end--;
    fields->span = (struct span){start, end - start};
    fields->current = fields->buffer;
    (has_place ? copy_place : copy_without_spaces)(fields->current, text + start, end - start);
}

static const char error_words[][12] = {
    [RULE_ERROR_AUTO] = "auto",          [RULE_ERROR_OOM] = "oom",
    [RULE_ERROR_FATAL] = "fatal",        [RULE_ERROR_NO_DEVICE] = "nodevice",
    [RULE_ERROR_NO_DRIVER] = "nodriver", [RULE_ERROR_EXPECTED] = "expected",
};

static bool parse_error_number(struct rule *rule, const char *field, struct error *err)
{
    char *end;
    long long code = strtoll(field, &end, strncasecmp(field, "0x", 2) == 0 ? 16 : 10);

    if (*end != '\0' || code < 0 || code > INT_MAX)
        return error_set(err, "'%.80s' is not an error; write a number, a name, oom or fatal",
                         field);
    rule->code = (int)code;
    return true;
}

/* A name belongs to a library, so it narrows the rule to that library's functions. */
static bool parse_error_name(struct rule *rule, const char *field, struct error *err)
{
    struct suggestion suggestion = suggestion_start(field);
    const struct status *named = nullptr;
    bool in_library[LIBRARY_COUNT] = {}, in_rule[LIBRARY_COUNT] = {};

    for (unsigned index = 0; index < STATUS_COUNT; index++) {
        if (strcasecmp(field, catalog_text(catalog_statuses[index].name)) == 0) {
            in_library[catalog_statuses[index].library] = true;
            named = named ? named : &catalog_statuses[index];
        }
    }
    FOR_EACH_FUNCTION (function, &rule->functions) {
        in_rule[catalog_functions[function].library] = true;
        if (!in_library[catalog_functions[function].library])
            function_set_remove(&rule->functions, function);
    }
    if (named && function_set_next(&rule->functions, 0) < FUNCTION_COUNT) {
        rule->code = named->code;
        return true;
    }
    if (named)
        return error_set(err,
                         "%s is a status of %s, which %.80s cannot return; write oom or fatal, "
                         "or see 'gpufault list %.80s'",
                         catalog_text(named->name),
                         catalog_text(catalog_libraries[named->library].title), rule->selector,
                         rule->selector);
    for (unsigned index = 0; index < STATUS_COUNT; index++)
        if (in_rule[catalog_statuses[index].library])
            suggestion_consider(&suggestion, catalog_text(catalog_statuses[index].name));
    for (enum rule_error error = 0; error < RULE_ERROR_CODE; error++)
        suggestion_consider(&suggestion, error_words[error]);
    rule_option_suggest(&suggestion);
    error_set(err, "there is no error '%.80s'", field);
    return suggestion_append(&suggestion, "", "'gpufault list FUNCTION' shows its errors", err);
}

static bool can_give(const struct function *function, enum rule_error error)
{
    if (error == RULE_ERROR_EXPECTED)
        return function->expected != 0;
    return (error != RULE_ERROR_NO_DEVICE && error != RULE_ERROR_NO_DRIVER) ||
           function_is_cuda(function);
}

static bool narrow_to_word(struct rule *rule, struct error *err)
{
    FOR_EACH_FUNCTION (function, &rule->functions)
        if (!can_give(&catalog_functions[function], rule->error))
            function_set_remove(&rule->functions, function);
    if (function_set_next(&rule->functions, 0) < FUNCTION_COUNT)
        return true;
    if (rule->error == RULE_ERROR_EXPECTED)
        return error_set(err, "%.80s has no status that programs expect of it", rule->selector);
    return error_set(err, "only the runtime and the driver report that; write @runtime:1:%s",
                     error_words[rule->error]);
}

static bool parse_error(struct rule *rule, const char *field, struct error *err)
{
    if (field[0] == '\0')
        return true;
    rule->error = RULE_ERROR_CODE;
    for (unsigned word = 0; word < RULE_ERROR_CODE; word++)
        if (strcasecmp(field, error_words[word]) == 0)
            rule->error = word;
    if (rule->error != RULE_ERROR_CODE)
        return narrow_to_word(rule, err);
    if (!(isalpha((unsigned char)field[0]) ? parse_error_name : parse_error_number)(rule, field,
                                                                                    err))
        return false;
    return rule->code != 0 ||
           error_set(err, "that status means success, so it is no fault; try 'auto'");
}

static bool parse_fields(struct rule *rule, struct fields *fields, struct error *err)
{
    char *repeat = rule->repeat;

    fields_advance(fields);
    memcpy(rule->selector, fields->current, strlen(fields->current) + 1);
    if (!function_set_select(&rule->functions, rule->selector, err))
        return false;
    fields_advance(fields);
    if (fields->current && trigger_resembles(fields->current)) {
        rule->has_when = fields->current[0] != '\0';
        if (!trigger_parse(&rule->trigger, fields->current, err))
            return false;
        fields_advance(fields);
    }
    if (fields->current && !rule_option_resembles(fields->current)) {
        if (!parse_error(rule, fields->current, err))
            return false;
        repeat = stpcpy(stpcpy(repeat, ":"), fields->current);
        fields_advance(fields);
    }
    for (; fields->current; fields_advance(fields)) {
        if (fields->current[0] == '\0')
            continue;

        unsigned option = rule_option_parse(rule, fields->current, err);

        if (!option)
            return false;
        if (!(option & (OPTION_MAX | OPTION_AFTER | OPTION_PROCESS | OPTION_THREAD)))
            repeat = stpcpy(stpcpy(repeat, ":"), fields->current);
    }
    return true;
}

bool rule_parse(struct rule *rule, const char *text, size_t length, struct span *bad,
                struct error *err)
{
    struct fields fields = {.text = text, .length = length, .buffer = malloc(length + 1)};
    bool parsed = false;

    *rule = (struct rule){.trigger = trigger_once(1), .max_bytes = UINT64_MAX};
    rule->text = calloc(3, length + 1);
    if (fields.buffer && rule->text) {
        rule->selector = rule->text + length + 1;
        rule->repeat = rule->selector + length + 1;
        copy_without_spaces(rule->text, text, length);
        parsed = parse_fields(rule, &fields, err);
    } else {
        error_set(err, "out of memory");
    }
    *bad = fields.span;
    free(fields.buffer);
    if (!parsed)
        rule_free(rule);
    return parsed;
}
