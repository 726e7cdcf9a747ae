#include "stack/source_name.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A name, which its length precedes. */
struct part {
    const char *text;
    size_t length;
};

static const char *read_part(const char *at, struct part *part)
{
    char *text;
    size_t length = strtoul(at, &text, 10);

    *part = (struct part){text, strnlen(text, length)};
    return text + part->length;
}

/* Moves past the template arguments that start at `at`. */
static const char *skip_arguments(const char *at)
{
    struct part skipped;
    int depth = 0;

    do {
        if (isdigit((unsigned char)*at)) {
            at = read_part(at, &skipped);
        } else if (*at == 'L' && islower((unsigned char)at[1])) { /* a number */
            at = strchrnul(at, 'E');
            at += *at != '\0';
        } else if ((*at == 'S' || *at == 'T') && !islower((unsigned char)at[1])) { /* a reference */
            at = strchrnul(at, '_');
            at += *at != '\0';
        } else {
            depth += strchr("INJLXF", *at) ? 1 : -(*at == 'E');
            at++;
        }
    } while (*at && depth > 0);
    return at;
}

static void append(char *name, const char *prefix, struct part part)
{
    size_t used = strlen(name);

    snprintf(name + used, SOURCE_NAME_BYTES - used, "%s%s%.*s", used ? "::" : "", prefix,
             (int)part.length, part.text);
}

static void read_scoped(const char *at, char *name)
{
    struct part last = {"", 0}, tag;

    for (at += strspn(at, "rVKRO"); *at;) {
        if (isdigit((unsigned char)*at)) {
            at = read_part(at, &last);
            append(name, "", last);
        } else if ((*at == 'C' || *at == 'D') && isdigit((unsigned char)at[1])) {
            append(name, *at == 'D' ? "~" : "", last);
            return;
        } else if (strncmp(at, "St", 2) == 0) {
            append(name, "std", (struct part){"", 0});
            at += 2;
        } else if (*at == 'I') {
            at = skip_arguments(at);
        } else if (*at == 'B') {
            at = read_part(at + 1, &tag);
        } else if (*at++ != 'L') {
            return;
        }
    }
}

void source_name_of(const char *symbol, char name[SOURCE_NAME_BYTES])
{
    name[0] = '\0';
    if (strncmp(symbol, "_Z", 2) == 0) {
        /* A lambda, after another Z, counts as the function that it stands in. */
        const char *at = symbol + 2 + strspn(symbol + 2, "ZL");
        struct part part;

        if (*at == 'N') {
            read_scoped(at + 1, name);
        } else if (isdigit((unsigned char)*at)) {
            read_part(at, &part);
            append(name, "", part);
        }
    }
    if (name[0] == '\0')
        append(name, "", (struct part){symbol, strcspn(symbol, ".")});
}

bool source_name_matches(const char *glob, const char *symbol)
{
    char name[SOURCE_NAME_BYTES];

    if (symbol[0] == '\0')
        return false;
    source_name_of(symbol, name);
    for (const char *rest = name; fnmatch(glob, rest, FNM_CASEFOLD) != 0; rest += 2)
        if (!(rest = strstr(rest, "::")))
            return strncmp(glob, "_Z", 2) == 0 && fnmatch(glob, symbol, 0) == 0;
    return true;
}
