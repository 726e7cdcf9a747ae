#include "judge/evidence.h"

void evidence_point_at(const struct evidence *evidence, struct finding *finding,
                       const struct recording *process, const struct site_record *site,
                       const char *message, bool is_cause)
{
    if (site)
        finding_add_location(finding, recording_name_site(process, evidence->symbols, site),
                             message)
            ->is_cause = is_cause;
}

void evidence_point_at_fault(const struct evidence *evidence, struct finding *finding,
                             const struct fired *fault)
{
    if (fault->site->id != evidence_fault(evidence, 0)->site->id)
        evidence_point_at(evidence, finding, fault->process, fault->site, "this call failed", true);
}

void evidence_decide(struct evidence *evidence, enum verdict verdict, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_free(evidence->trial->reason);
    evidence->trial->reason = g_strdup_vprintf(format, arguments);
    evidence->trial->verdict = verdict;
    va_end(arguments);
}
