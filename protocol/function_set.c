#include "function_set.h"

#include "suggestion.h"

#include <fnmatch.h>
#include <string.h>

unsigned function_set_next(const struct function_set *set, unsigned from)
{
    while (from < FUNCTION_COUNT) {
        uint64_t rest = set->bits[from / 64] >> from % 64;

        if (rest)
            return from + __builtin_ctzll(rest);
        from += 64 - from % 64;
    }
    return FUNCTION_COUNT;
}

/* The others are matched only by their exact names. */
static bool is_listed(const struct function *function)
{
    return !(function->traits & (TRAIT_UNLISTED | TRAIT_CANNOT_FAIL));
}

/* Adds the listed functions that have one of `traits` or are in `library`. */
static void add_group(struct function_set *set, uint64_t traits, enum library_id library)
{
    for (unsigned id = 0; id < FUNCTION_COUNT; id++) {
        const struct function *function = &catalog_functions[id];

        if (is_listed(function) && (function->traits & traits || function->library == library))
            function_set_add(set, id);
    }
}

static bool select_group(struct function_set *set, const char *name, struct error *err)
{
    struct suggestion suggestion = suggestion_start(name);

    for (unsigned id = 0; id < CLASS_COUNT; id++) {
        if (strcasecmp(name, catalog_text(catalog_classes[id].name)) == 0) {
            add_group(set, catalog_classes[id].trait, LIBRARY_COUNT);
            return true;
        }
        suggestion_consider(&suggestion, catalog_text(catalog_classes[id].name));
    }
    for (unsigned id = 0; id < LIBRARY_COUNT; id++) {
        if (strcasecmp(name, catalog_text(catalog_libraries[id].name)) == 0) {
            add_group(set, 0, id);
            return true;
        }
        suggestion_consider(&suggestion, catalog_text(catalog_libraries[id].name));
    }
    error_set(err, "there is no class or library '@%.80s'", name);
    return suggestion_append(&suggestion, "@", "'gpufault list' shows them", err);
}

static bool select_glob(struct function_set *set, const char *glob, struct error *err)
{
    bool found = false;

    for (unsigned id = 0; id < FUNCTION_COUNT; id++) {
        if (is_listed(&catalog_functions[id]) &&
            fnmatch(glob, function_name(&catalog_functions[id]), FNM_CASEFOLD) == 0) {
            function_set_add(set, id);
            found = true;
        }
    }
    return found ||
           error_set(err, "no function matches '%.80s'; \"gpufault list '*'\" shows all", glob);
}

/* The function with this name, or with a symbol of this name; or FUNCTION_COUNT. */
static unsigned find_function(const char *name)
{
    const struct symbol *exact = catalog_find_symbol(name, CUDA_13);

    if (exact)
        return exact->function;
    for (const struct symbol *each = catalog_symbols; each < catalog_symbols + SYMBOL_COUNT; each++)
        if (strcasecmp(name, function_name(symbol_function(each))) == 0 ||
            strcasecmp(name, catalog_text(each->name)) == 0)
            return each->function;
    return FUNCTION_COUNT;
}

static bool select_name(struct function_set *set, const char *name, struct error *err)
{
    unsigned id = find_function(name);
    bool found = id < FUNCTION_COUNT;

    if (found && catalog_functions[id].traits & (TRAIT_NO_STATUS | TRAIT_GLUE))
        return error_set(err, "%s gives the program no status, so it cannot fail", name);
    if (found)
        function_set_add(set, id);
    for (unsigned alias = 0; alias < ALIAS_COUNT; alias++) {
        if (strcasecmp(name, catalog_text(catalog_aliases[alias].name)) == 0) {
            function_set_add(set, catalog_aliases[alias].function);
            found = true;
        }
    }
    if (found)
        return true;

    struct suggestion suggestion = suggestion_start(name);

    for (id = 0; id < FUNCTION_COUNT; id++)
        suggestion_consider(&suggestion, function_name(&catalog_functions[id]));
    error_set(err, "there is no function '%.80s'", name);
    return suggestion_append(&suggestion, "", "\"gpufault list '*'\" shows all", err);
}

bool function_set_select(struct function_set *set, const char *selector, struct error *err)
{
    if (selector[0] == '\0')
        return error_set(err, "a function is missing; a rule looks like cudaMalloc:3:2");
    if (selector[0] == '@')
        return select_group(set, selector + 1, err);
    if (strpbrk(selector, "*?["))
        return select_glob(set, selector, err);
    return select_name(set, selector, err);
}
