#include "report/wording.h"

#include "report/text.h"

#include <string.h>

/* Appends `before` and the quoted `word`, unless that is NULL. */
static void append_word(GString *line, const char *before, const char *word)
{
    if (!word)
        return;

    g_autofree char *quoted = text_shell_word(word);

    g_string_append_printf(line, "%s%s", before, quoted);
}

static void append_words(GString *line, char **words)
{
    for (; words && *words; words++)
        append_word(line, line->len > 0 ? " " : "", *words);
}

char *clean_run_line(const struct clean_run *run)
{
    GString *line = g_string_new(nullptr);

    append_words(line, run->command);
    return g_string_free(line, false);
}

/* True of a chaos run that passed, or that fixed rules could not repeat. */
static bool trial_is_random(const struct trial *trial)
{
    return trial->seed && strchr(trial->spec, '%');
}

char *trial_variables(const struct trial *trial)
{
    GString *line = g_string_new(nullptr);

    append_word(line, "FAULT_SPEC=", trial->spec);
    if (trial_is_random(trial))
        append_word(line, " FAULT_SEED=", trial->seed);
    return g_string_free(line, false);
}

char *trial_seed_text(const struct trial *trial)
{
    GString *text = g_string_new(nullptr);

    g_string_printf(text, "%s fired %d fault%s", trial->seed, trial->faults_fired,
                    plural(trial->faults_fired));
    if (!trial_is_random(trial) && (int)trial->faults->len < trial->faults_fired)
        g_string_append_printf(text, ", shrunk to %u", trial->faults->len);
    return g_string_free(text, false);
}

/* CTest gives the test its folder, environment and fixtures, so that a report need hold none. */
static void append_test(GString *line, const struct clean_run *run)
{
    g_autofree char *escaped = g_regex_escape_string(run->test, -1);
    g_autofree char *pattern = g_strconcat("^", escaped, "$", nullptr);

    append_word(line, " ctest -V --test-dir ", run->suite);
    append_word(line, " -C ", run->config);
    append_word(line, " -R ", pattern);
}

char *trial_repeat_line(const struct summary *summary, const struct trial *trial)
{
    const struct clean_run *run =
        g_hash_table_lookup(summary->clean_runs, trial->test ? trial->test : "");

    if (!run || !run->command)
        return trial_variables(trial);

    GString *line = g_string_new(nullptr);

    if (!run->suite && (run->directory || (run->environment && *run->environment))) {
        g_string_append(line, "env");
        append_word(line, " -C ", run->directory);
        append_words(line, run->environment);
        g_string_append_c(line, ' ');
    }
    g_string_append(line, "gpufault run");
    append_word(line, " --device ", run->device ? run->device : summary->sweep->device);
    append_word(line, " --memory ", summary->sweep->memory);
    append_word(line, " --spec ", trial->spec);
    if (trial_is_random(trial))
        append_word(line, " --seed ", trial->seed);
    g_string_append(line, " --");
    if (run->suite)
        append_test(line, run);
    else
        append_words(line, run->command);
    append_word(line, " < ", run->input);
    return g_string_free(line, false);
}

char *trial_outcome(const struct trial *trial)
{
    GString *text = g_string_new(nullptr);

    if (trial->faults->len > 1)
        g_string_printf(text, "%u calls failed", trial->faults->len);
    else if (trial->error)
        g_string_printf(text, "%s returned %s", trial->function, trial->error);
    else
        g_string_printf(text, "%s failed", trial->function);
    if (trial->kind)
        g_string_append_printf(text, " (%s)", trial->kind);
    if (trial->rank != NO_RANK)
        g_string_append_printf(text, " in rank %d", trial->rank);
    if (trial->test)
        g_string_append_printf(text, " in %s", trial->test);
    g_string_append_printf(text, "; verdict: %s", verdict_names[trial->verdict]);
    if (trial->verdict == VERDICT_HUNG || !trial_was_judged(trial))
        return g_string_free(text, false);
    if (trial->signal)
        g_string_append_printf(text, " (signal %d, %s)", trial->signal, g_strsignal(trial->signal));
    else
        g_string_append_printf(text, " (exit status %d)", trial->exit_status);
    return g_string_free(text, false);
}

char *rank_state_text(const struct rank_state *rank)
{
    const struct frame *frame = stack_user_frame(rank->stack);
    g_autofree char *place = frame_place(frame);
    GString *text = g_string_new(nullptr);

    g_string_printf(text, "rank %d %s", rank->rank, rank->failed ? "took the fault and " : "");
    if (rank->waits_in)
        g_string_append_printf(text, "waits in %s", rank->waits_in);
    else
        g_string_append(text, rank->state ? rank->state : "ended");
    if (frame)
        g_string_append_printf(text, " at %s", place);
    g_string_append_printf(text, "; it %s for errors and %s its communicator",
                           rank->polled ? "polled" : "never polled",
                           rank->aborted ? "aborted" : "did not abort");
    return g_string_free(text, false);
}
