#include "engine/check.h"

#include "process/process.h"
#include "process/scratch.h"

/* A check that takes longer has failed, with the status that timeout(1) gives. */
constexpr int CHECK_LIMIT_S = 600;
constexpr int STATUS_TIMED_OUT = 124;

static void watch(struct process *process)
{
    const struct batch *batch = process->data;

    if (engine_must_stop(batch->deadline_us) || process->elapsed_s > CHECK_LIMIT_S)
        process_kill(process);
}

static void take_result(const struct batch *batch, const struct process *process,
                        struct outcome *outcome)
{
    outcome->was_cut_off = process->killed && engine_must_stop(batch->deadline_us);
    outcome->check_status = process->killed   ? STATUS_TIMED_OUT
                            : process->signal ? 128 + process->signal
                                              : process->exit_status;
    outcome->check_output = process_excerpt(process);
}

bool check_run(const struct batch *batch, struct outcome *outcome, struct error *err)
{
    const struct subject *subject = batch->subject;

    if (!subject->check || outcome->exit_status || outcome->signal || outcome->was_cut_off)
        return true;

    g_autofree char *input = g_build_filename(scratch_folder(err), "check-input", nullptr);
    g_autoptr(GError) problem = nullptr;

    if (!g_file_set_contents_full(input, outcome->out, -1, G_FILE_SET_CONTENTS_NONE, 0600,
                                  &problem))
        return error_set(err, "--check: %s", problem->message);

    struct process_pool *pool = process_pool_new();
    struct process_options options = {.command = (char *[]){"sh", "-c", subject->check, nullptr},
                                      .directory = subject->directory,
                                      .input = input,
                                      .poll = watch,
                                      .data = (void *)batch};
    struct process *process =
        process_start(pool, &options, err) ? process_pool_wait(pool) : nullptr;
    bool has_run = process != nullptr;

    if (has_run)
        take_result(batch, process, outcome);
    process_free(process);
    process_pool_free(pool);
    return has_run;
}
