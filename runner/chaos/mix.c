#include "chaos/mix.h"

#include "function_set.h"

#include <math.h>

static const char *const memory[] = {"@alloc", nullptr};
static const char *const everything[] = {"@alloc", "@create",     "@release", "@copy",   "@launch",
                                         "@wait",  "@collective", "@cublas",  "@curand", nullptr};

static const char *const context_users[] = {"@alloc", "@copy", "@wait", nullptr};

static const double HIGHEST_CHANCE = 0.3;

static const struct recipe {
    const char *const *selectors;
    double faults; /* expected in a run that goes to its end */
    const char *error;
} recipes[] = {
    {everything, 1, ""},          {memory, 3, ""}, {everything, 4, ""}, {memory, G_MAXDOUBLE, ""},
    {context_users, 1, ":fatal"},
};

static uint64_t calls_of(const struct recordings *clean, const char *selector)
{
    struct function_set functions = {};
    struct error unused;
    uint64_t calls = 0;

    (void)function_set_select(&functions, selector, &unused);
    for (unsigned i = 0; i < clean->totals->len; i++) {
        const struct site_total *total = clean->totals->pdata[i];

        if (function_set_has(&functions, total->site->function))
            calls += total->calls;
    }
    return calls;
}

/* Each class gets an equal share of the faults, or a million launches would drown out the few
 * allocations. */
static char *spec_for(const struct recordings *clean, const struct recipe *recipe)
{
    GString *spec = g_string_new(nullptr);
    unsigned classes = 0;

    for (const char *const *selector = recipe->selectors; *selector; selector++)
        classes += calls_of(clean, *selector) > 0;
    for (const char *const *selector = recipe->selectors; *selector; selector++) {
        uint64_t calls = calls_of(clean, *selector);

        if (calls == 0)
            continue;

        double percent = 100 * MIN(recipe->faults / classes / (double)calls, HIGHEST_CHANCE);
        int decimals = percent >= 1 ? 0 : (int)ceil(-log10(percent)) + 1;

        g_string_append_printf(spec, "%s%s:%.*f%%%s", spec->len > 0 ? "," : "", *selector, decimals,
                               percent, recipe->error);
    }
    return g_string_free(spec, classes == 0);
}

char **mix_for(const struct recordings *clean)
{
    char **specs = g_new0(char *, G_N_ELEMENTS(recipes) + 1);

    for (size_t i = 0, count = 0; i < G_N_ELEMENTS(recipes); i++) {
        specs[count] = spec_for(clean, &recipes[i]);
        count += specs[count] != nullptr;
    }
    return specs;
}
