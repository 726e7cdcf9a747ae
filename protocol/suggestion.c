#include "suggestion.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

constexpr int MAX_WORD = 80;

/* Stops at `limit`, which nearly every word reaches within its first letters. */
static unsigned edit_distance(const char *left, const char *right, unsigned limit)
{
    size_t length = strnlen(right, MAX_WORD);
    unsigned row[MAX_WORD + 1];

    for (size_t column = 0; column <= length; column++)
        row[column] = column;
    for (size_t line = 0; line < MAX_WORD && left[line]; line++) {
        unsigned diagonal = row[0]++, least = row[0];

        for (size_t column = 0; column < length; column++) {
            bool differ =
                tolower((unsigned char)left[line]) != tolower((unsigned char)right[column]);
            unsigned replaced = diagonal + differ;

            diagonal = row[column + 1];
            row[column + 1] = MIN(replaced, MIN(row[column], diagonal) + 1);
            least = MIN(least, row[column + 1]);
        }
        if (least >= limit)
            return limit;
    }
    return row[length];
}

struct suggestion suggestion_start(const char *typed)
{
    return (struct suggestion){.typed = typed, .distance = 3 + strnlen(typed, MAX_WORD) / 5};
}

void suggestion_consider(struct suggestion *suggestion, const char *known)
{
    int longer_by = (int)strnlen(known, MAX_WORD) - (int)strnlen(suggestion->typed, MAX_WORD);

    if ((unsigned)abs(longer_by) >= suggestion->distance)
        return;

    unsigned distance = edit_distance(suggestion->typed, known, suggestion->distance);

    if (distance < suggestion->distance) {
        suggestion->distance = distance;
        suggestion->best = known;
    }
}

bool suggestion_append(const struct suggestion *suggestion, const char *prefix,
                       const char *otherwise, struct error *err)
{
    if (suggestion->best)
        return error_append(err, "; did you mean %s%s?", prefix, suggestion->best);
    return error_append(err, "; %s", otherwise);
}
