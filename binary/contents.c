#include "contents.h"

#include <stdlib.h>
#include <string.h>

constexpr int MAX_ENTRY_POINTS = 2 * SYMBOL_COUNT;

void survey_add(struct survey *survey, const struct symbol *symbol, uint64_t address)
{
    if (!survey->entry_points)
        survey->entry_points = malloc(MAX_ENTRY_POINTS * sizeof *survey->entry_points);
    survey->has_library[symbol_function(symbol)->library] = true;
    if (survey->entry_points && survey->count < MAX_ENTRY_POINTS)
        survey->entry_points[survey->count++] = (struct entry_point){symbol, address};
    else
        survey->problem = "there is no room to list its functions";
}

void survey_add_unknown(struct survey *survey, const char *name, uint64_t address)
{
    if (!survey->unknown)
        survey->unknown = malloc(MAX_ENTRY_POINTS * sizeof *survey->unknown);
    if (!survey->unknown || survey->unknown_count == MAX_ENTRY_POINTS) {
        survey->problem = "there is no room to list its functions";
        return;
    }

    struct unknown_export *added = &survey->unknown[survey->unknown_count++];

    *added = (struct unknown_export){.address = address};
    memcpy(added->name, name, strnlen(name, sizeof added->name - 1));
}
