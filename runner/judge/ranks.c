/* What each rank of a job was doing when a trial ended. */
#include "judge/rules.h"

static bool has_called(const struct recording *process, enum function_id function)
{
    for (unsigned index = 0; index < process->sites->len; index++)
        if (((const struct site_record *)process->sites->pdata[index])->function == function)
            return true;
    return false;
}

static void describe_wait(const struct evidence *evidence, const struct recording *process,
                          struct rank_state *rank)
{
    const struct thread_record *thread = waiting_thread(evidence, process);
    const struct site_record *site = thread ? recording_site(process, thread->site) : nullptr;
    const struct stack_record *stack =
        recording_stack(process, STACK_ON_REQUEST, thread ? thread->thread : 0);

    rank->state = g_strdup("waits");
    if (site && (thread->in_call || !function_repeats_alike(site_function(site)))) {
        const struct site_record *collective = recording_site(process, thread->last_collective);
        bool is_own_wait = site_function(site)->library == LIBRARY_NCCL && thread->in_call &&
                           site->function != FN_ncclGroupEnd;

        rank->waits_in =
            g_strdup(function_name(site_function(collective && !is_own_wait ? collective : site)));
        rank->stack = recording_name_site(process, evidence->symbols, site);
    } else if (stack) {
        rank->stack =
            recording_name_frames(process, evidence->symbols, stack->frames, stack->depth);
    }
}

static void describe_rank(const struct evidence *evidence, const struct recording *process)
{
    const struct recording_header *header = process->header;
    struct rank_state *rank = trial_add_rank(evidence->trial);

    rank->rank = header->rank;
    rank->failed = header->faults > 0;
    rank->polled = has_called(process, FN_ncclCommGetAsyncError);
    rank->aborted = has_called(process, FN_ncclCommAbort);
    if (recording_stack(process, STACK_ON_REQUEST, 0))
        describe_wait(evidence, process, rank);
    else if (header->exited || header->signal)
        rank->state = ending_text(header->exit_status, header->signal);
    else
        rank->state = g_strdup("was killed, or left by _exit");
}

/* A rank's helpers inherit its number. The one that made the most calls stands for it. */
void judge_ranks(struct evidence *evidence)
{
    const GPtrArray *processes = evidence->outcome->recordings->processes;
    const struct recording *busiest = nullptr;

    if (!evidence->baseline->clean->recordings->has_ranks)
        return;
    for (unsigned index = 0; index < processes->len; index++) {
        const struct recording *process = processes->pdata[index];
        bool starts_rank = !busiest || process->header->rank != busiest->header->rank;

        if (starts_rank && busiest)
            describe_rank(evidence, busiest);
        if (process->header->rank >= 0 &&
            (starts_rank || process->header->calls > busiest->header->calls))
            busiest = process;
    }
    if (busiest)
        describe_rank(evidence, busiest);
}
