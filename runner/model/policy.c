#include "model/policy.h"

#include <string.h>

static const enum finding_kind kind_of_verdict[VERDICT_COUNT] = {
    [VERDICT_INCONCLUSIVE] = FINDING_INCONCLUSIVE,
    [VERDICT_NOT_REACHED] = FINDING_NOT_REACHED,
    [VERDICT_REPORTED] = FINDING_REPORTED,
    [VERDICT_ABORTED] = FINDING_ABORTED,
    [VERDICT_RECOVERED] = FINDING_RECOVERED,
    [VERDICT_IGNORED] = FINDING_IGNORED,
    [VERDICT_CRASHED] = FINDING_CRASHED,
    [VERDICT_TERMINATED] = FINDING_TERMINATED,
    [VERDICT_HUNG] = FINDING_HUNG,
    [VERDICT_UNPROVEN] = FINDING_UNPROVEN,
};

bool finding_kind_parse(const char *word, enum finding_kind *kind, struct error *err)
{
    g_autofree char *name = g_strdelimit(g_strstrip(g_ascii_strdown(word, -1)), "_", '-');

    for (*kind = 0; *kind < FINDING_KIND_COUNT; ++*kind)
        if (strcmp(name, finding_kind_names[*kind]) == 0)
            return true;

    g_autofree char *choices = g_strjoinv(", ", (char **)finding_kind_names);

    return error_set(err, "'%.60s' is no verdict or kind of finding; choose from %s", word,
                     choices);
}

bool policy_forbid(struct policy *policy, const char *words, struct error *err)
{
    g_auto(GStrv) list = g_strsplit_set(words, ",; \t\r\n", -1);
    enum finding_kind kind = FINDING_KIND_COUNT;

    for (char **word = list; *word; word++) {
        if (**word == '\0')
            continue;
        if (!finding_kind_parse(*word, &kind, err))
            return false;
        policy->forbidden[kind] = true;
    }
    return kind != FINDING_KIND_COUNT || error_set(err, "it needs a verdict, such as aborted");
}

static bool forbids_note(const struct policy *policy, const struct finding *note)
{
    return policy->strict || policy->forbidden[note->kind];
}

bool policy_fails(const struct policy *policy, const struct trial *trial)
{
    for (unsigned i = 0; i < trial->notes->len; i++)
        if (forbids_note(policy, trial->notes->pdata[i]))
            return true;
    return trial->findings->len > 0 || policy->forbidden[kind_of_verdict[trial->verdict]];
}

void policy_apply(const struct policy *policy, struct trial *trial)
{
    enum finding_kind kind = kind_of_verdict[trial->verdict];

    for (unsigned i = 0; i < trial->notes->len;) {
        struct finding *note = trial->notes->pdata[i];

        if (forbids_note(policy, note)) {
            note->promoted = true;
            g_ptr_array_add(trial->findings, g_ptr_array_steal_index(trial->notes, i));
        } else {
            i++;
        }
    }
    for (unsigned i = 0; i < trial->findings->len; i++)
        if (((struct finding *)trial->findings->pdata[i])->kind == kind)
            return;
    if (policy->forbidden[kind])
        finding_add(trial->findings, kind,
                    "the verdict on a failure of %s is '%s', which --fail-on forbids",
                    trial->function, verdict_names[trial->verdict])
            ->promoted = true;
}
