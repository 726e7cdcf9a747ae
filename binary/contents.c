#include "contents.h"

#include <stdlib.h>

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
