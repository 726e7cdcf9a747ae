#include "chaos/runs.h"

#include "process/scratch.h"
#include "report/report.h"

#include <unistd.h>

struct play {
    const struct arena *arena;
    const char *folder;
    bool (*ended)(const struct chaos_run *run, void *data);
    void *data;
};

void run_free(struct chaos_run *run)
{
    if (!run)
        return;
    g_free(run->spec);
    g_free(run->seed);
    trial_free(run->trial);
    g_clear_pointer(&run->faults, g_array_unref);
    g_free(run);
}

GPtrArray *runs_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)run_free);
}

struct chaos_run *runs_add(GPtrArray *runs, char *spec, char *seed)
{
    struct chaos_run *run = g_new0(struct chaos_run, 1);

    run->spec = spec;
    run->seed = seed;
    g_ptr_array_add(runs, run);
    return run;
}

static char *log_path(const struct play *play, const struct chaos_run *run)
{
    return g_strdup_printf("%s/faults-%p.jsonl", play->folder, (const void *)run);
}

static GPtrArray *stack_of(const struct arena *arena, const struct trace *trace,
                           const struct logged_fault *fault)
{
    GPtrArray *stack = g_hash_table_lookup(arena->site_stacks, GSIZE_TO_POINTER(fault->site));
    const struct recording *process = trace_process(trace, fault->pid);
    const struct site_record *site = process ? recording_site(process, fault->site) : nullptr;

    if (!stack && site) {
        stack = recording_name_site(process, arena->symbols, site);
        g_hash_table_insert(arena->site_stacks, GSIZE_TO_POINTER(fault->site), stack);
    }
    return stack;
}

static bool take_outcome(const struct request *request, struct outcome *outcome, void *data)
{
    const struct play *play = data;
    const struct arena *arena = play->arena;
    struct chaos_run *run = request->data;
    g_autofree char *log = log_path(play, run);

    if (!outcome->was_cut_off) {
        run->trial = judge(arena->baseline, outcome, arena->symbols);
        run->faults = faults_read(log);
        run->has_processes =
            outcome->trace->processes->len > 1 || arena->baseline->clean->trace->processes->len > 1;
        for (unsigned i = 0; i < run->faults->len; i++)
            g_array_index(run->faults, struct logged_fault, i).stack =
                stack_of(arena, outcome->trace, run_fault(run, i));
        if (trial_was_judged(run->trial))
            report_apply_policy(run->trial);
    }
    unlink(log);
    outcome_free(outcome);
    return !run->trial || play->ended(run, play->data);
}

bool runs_play(const struct arena *arena, GPtrArray *runs,
               bool (*ended)(const struct chaos_run *run, void *data), void *data,
               struct error *err)
{
    struct play play = {arena, scratch_folder(err), ended, data};
    struct batch batch = arena->batch;

    if (!play.folder)
        return false;

    struct request *requests = g_new(struct request, runs->len);

    for (unsigned i = 0; i < runs->len; i++) {
        struct chaos_run *run = runs->pdata[i];
        g_autofree char *log = log_path(&play, run);
        char **variables = g_environ_setenv(nullptr, "FAULT_LOG", log, true);

        if (run->seed)
            variables = g_environ_setenv(variables, "FAULT_SEED", run->seed, true);
        requests[i] = (struct request){.spec = run->spec, .variables = variables, .data = run};
    }
    batch.requests = requests;
    batch.count = runs->len;
    batch.finished = take_outcome;
    batch.data = &play;

    bool played = restart_engine_run(&batch, err);

    for (unsigned i = 0; i < runs->len; i++)
        g_strfreev(requests[i].variables);
    g_free(requests);
    return played;
}
