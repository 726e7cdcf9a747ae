#include "judge/rules.h"

#include "judge/places.h"
#include "model/intern.h"

#include <string.h>

bool decide(struct evidence *evidence, enum verdict verdict, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_free(evidence->trial->reason);
    evidence->trial->reason = g_strdup_vprintf(format, arguments);
    evidence->trial->verdict = verdict;
    va_end(arguments);
    return true;
}

static const char *foreign_excuse(const char *name)
{
    g_autofree char *excuse =
        name ? g_strdup_printf("the cause is at %s, which is not your code", name) : nullptr;

    return excuse ? intern(excuse) : nullptr;
}

const char *excuse_if_foreign(const GPtrArray *place)
{
    return foreign_excuse(foreign_name(place));
}

struct finding *accuse(struct evidence *evidence, const char *excuse, enum finding_kind kind,
                       const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);

    g_autofree char *message = g_strdup_vprintf(format, arguments);

    va_end(arguments);
    if (!excuse)
        excuse = foreign_excuse(evidence->foreign_cause);
    return finding_add(excuse ? evidence->trial->notes : evidence->trial->findings, kind, "%s%s%s",
                       message, excuse ? "; " : "", excuse ? excuse : "");
}

void point_at(const struct evidence *evidence, struct finding *finding,
              const struct recording *process, const struct site_record *site, const char *message,
              bool is_cause)
{
    if (site)
        finding_add_location(finding, recording_name_site(process, evidence->symbols, site),
                             message)
            ->is_cause = is_cause;
}

void point_at_fault(const struct evidence *evidence, struct finding *finding,
                    const struct fired *fault)
{
    if (fault->site->id != evidence->lead->site->id)
        point_at(evidence, finding, fault->process, fault->site, "this call failed", true);
}

bool is_in_cxx_runtime(const struct recording *process, const struct recorded_frame *frame)
{
    const char *path = recording_module(process, frame);

    return strstr(path, "/libstdc++.") || strstr(path, "/libc++");
}
