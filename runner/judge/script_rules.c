/* Findings about what a Python script does in an `except` block. */
#include "judge/places.h"
#include "judge/rules.h"
#include "python_code.h"

/* The Python frames of a site, outermost first. */
struct calls {
    unsigned count;
    struct recorded_frame frames[STACK_LIMIT];
};

static struct calls calls_of(const struct recording *process, const struct site_record *site)
{
    struct calls calls = {};

    for (unsigned index = site->depth; index-- > 0;)
        if (python_name_parse(recording_module(process, &site->frames[index]),
                              &(struct python_name){}))
            calls.frames[calls.count++] = site->frames[index];
    return calls;
}

static unsigned count_shared(const struct calls *one, const struct calls *other)
{
    unsigned count = 0;

    while (count < one->count && count < other->count &&
           one->frames[count].module == other->frames[count].module &&
           one->frames[count].offset == other->frames[count].offset)
        count++;
    return count;
}

static bool allocates_on_device(const struct site_record *site)
{
    return (site_function(site)->traits & TRAIT_ALLOC) &&
           site_function(site)->acquires != RESOURCE_PINNED_MEMORY;
}

/* Memory from inside the call that failed, which was live in the handler at `level` and not for
 * good, as a library's workspace is. */
static const struct site_record *kept_by_exception(const struct recording *process,
                                                   const struct calls *failed, unsigned level)
{
    for (unsigned index = 0; index < process->sites->len; index++) {
        const struct site_record *site = process->sites->pdata[index];
        const struct site_counts *counts = &site->counts;

        if (counts->held_in_handler <= counts->acquired - counts->released - counts->reset ||
            !allocates_on_device(site))
            continue;

        struct calls holder = calls_of(process, site);

        if (count_shared(&holder, failed) > level && holder.count > level + 1)
            return site;
    }
    return nullptr;
}

/* The stack of `site` from its Python frame number `level`, counted from the outermost. */
static GPtrArray *place_at(const struct evidence *evidence, const struct site_record *site,
                           unsigned level)
{
    GPtrArray *stack = recording_name_site(evidence->lead->process, evidence->symbols, site);
    unsigned index = stack->len;

    for (unsigned seen = 0; index > 0 && seen <= level;)
        seen += ((const struct frame *)stack->pdata[--index])->python;
    g_ptr_array_remove_range(stack, 0, index);
    return stack;
}

bool rule_retry_in_except(struct evidence *evidence)
{
    const struct recording *process = evidence->lead->process;

    if (!process->header->has_retry_in_handler || evidence->has_lost_context ||
        evidence->has_failed || !allocates_on_device(evidence->lead->site))
        return false;

    struct calls failed = calls_of(process, evidence->lead->site);

    for (unsigned index = 0; index < process->sites->len; index++) {
        const struct site_record *site = process->sites->pdata[index];

        if (!(site->flags & SITE_IN_HANDLER) || !allocates_on_device(site))
            continue;

        /* The two stacks part in the function that has the handler. */
        struct calls retry = calls_of(process, site);
        unsigned level = count_shared(&failed, &retry);
        const struct site_record *kept =
            level < retry.count ? kept_by_exception(process, &failed, level) : nullptr;

        if (!kept)
            continue;

        GPtrArray *place = place_at(evidence, site, level);
        struct finding *finding =
            accuse(evidence, excuse_if_foreign(place), FINDING_LEAK,
                   "it allocates again inside `except`, where the exception still holds the "
                   "memory of the attempt that failed");

        finding->advice = g_strdup("leave the `except` block first, and try again after it");
        finding_add_location(finding, place, "it tries again here")->is_cause = true;
        point_at(evidence, finding, process, kept, "this memory is still held", false);
        return true;
    }
    return false;
}

bool rule_spoiled_file(struct evidence *evidence)
{
    const struct recording *process = evidence->lead->process;

    for (unsigned index = 0; index < process->sites->len; index++) {
        const struct site_record *site = process->sites->pdata[index];

        if (!(site->flags & SITE_SPOILS_FILE))
            continue;

        struct finding *finding = accuse(
            evidence, is_made_for_script(evidence, process, site) ? nullptr : "it is not your code",
            FINDING_LASTING_DAMAGE,
            "the error path emptied a file, and a GPU call failed before it was written again");

        finding->advice = g_strdup("write a new file, and rename it once it is whole");
        point_at(evidence, finding, process, site, "the file's contents are lost here", true);
        return true;
    }
    return false;
}
