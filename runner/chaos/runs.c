#include "chaos/runs.h"

#include "engine/kept_runs.h"
#include "process/scratch.h"

#include <unistd.h>

struct making {
    const struct chaos *chaos;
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

static char *log_path(const struct making *making, const struct chaos_run *run)
{
    return g_strdup_printf("%s/faults-%p.jsonl", making->folder, (const void *)run);
}

static GPtrArray *stack_of(const struct chaos *chaos, const struct recordings *recordings,
                           const struct logged_fault *fault)
{
    GPtrArray *stack = g_hash_table_lookup(chaos->site_stacks, GSIZE_TO_POINTER(fault->site));
    const struct recording *process = recordings_process(recordings, fault->pid);
    const struct site_record *site = process ? recording_site(process, fault->site) : nullptr;

    if (!stack && site) {
        stack = recording_name_site(process, chaos->harness.symbols, site);
        g_hash_table_insert(chaos->site_stacks, GSIZE_TO_POINTER(fault->site), stack);
    }
    return stack;
}

static bool take_outcome(const struct request *request, struct outcome *outcome, void *data)
{
    const struct making *making = data;
    const struct chaos *chaos = making->chaos;
    struct chaos_run *run = request->data;
    g_autofree char *log = log_path(making, run);

    if (!outcome->was_cut_off) {
        run->trial = judge(chaos->harness.baseline, outcome, 0, chaos->harness.symbols);
        run->faults = faults_read(log);
        run->has_processes = outcome->recordings->processes->len > 1 ||
                             chaos->harness.baseline->clean->recordings->processes->len > 1;
        for (unsigned i = 0; i < run->faults->len; i++)
            g_array_index(run->faults, struct logged_fault, i).stack =
                stack_of(chaos, outcome->recordings, run_fault(run, i));
        if (trial_was_judged(run->trial))
            policy_apply(chaos->harness.options->policy, run->trial);
    }
    unlink(log);
    outcome_free(outcome);
    return !run->trial || making->ended(run, making->data);
}

bool runs_make(const struct chaos *chaos, GPtrArray *runs,
               bool (*ended)(const struct chaos_run *run, void *data), void *data,
               struct error *err)
{
    struct making making = {chaos, scratch_folder(err), ended, data};
    struct batch batch = chaos->harness.batch;

    if (!making.folder)
        return false;

    struct request *requests = g_new(struct request, runs->len);

    for (unsigned i = 0; i < runs->len; i++) {
        struct chaos_run *run = runs->pdata[i];
        g_autofree char *log = log_path(&making, run);
        char **variables = g_environ_setenv(nullptr, "FAULT_LOG", log, true);

        if (run->seed)
            variables = g_environ_setenv(variables, "FAULT_SEED", run->seed, true);
        requests[i] = (struct request){.spec = run->spec, .variables = variables, .data = run};
    }
    batch.requests = requests;
    batch.count = runs->len;
    batch.finished = take_outcome;
    batch.data = &making;

    bool made = kept_runs_restart(&batch, err);

    for (unsigned i = 0; i < runs->len; i++)
        g_strfreev(requests[i].variables);
    g_free(requests);
    return made;
}
