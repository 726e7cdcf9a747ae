#include "sweep/session.h"

#include "process/interrupt.h"
#include "report/progress.h"
#include "report/report.h"
#include "sweep/confirm.h"
#include "sweep/fork_engine.h"

/* Trials share a GPU's memory, and too many at once would run out of it for real. */
constexpr int JOBS_ON_A_GPU = 4;

/* Findings wait no longer than this for their second run, so that an interrupt loses few. */
constexpr int ROUND_US = 20 * G_USEC_PER_SEC;

struct session {
    const struct session_options *options;
    struct sweep *sweep;
    struct symbols *symbols;
    int64_t deadline_us;       /* of the current command's share of the budget */
    int64_t clean_deadline_us; /* of the whole budget */
    size_t skipped_trials, skipped_commands;
};

/* The trials of one command. */
struct campaign {
    struct session *session;
    struct confirmer confirmer;
    GPtrArray *plan;
    GPtrArray *trials; /* for each of `plan`, its trial or NULL */
    size_t finished, failing;
    int64_t round_start_us;
    double confirming_s; /* how long the second runs will take, at most */
};

unsigned session_default_jobs(const char *device)
{
    unsigned processors = g_get_num_processors();

    return g_str_equal(device, "gpu") ? MIN(processors, JOBS_ON_A_GPU) : processors;
}

static bool must_confirm_now(const struct campaign *campaign)
{
    int64_t now_us = g_get_monotonic_time(), deadline_us = campaign->session->deadline_us;
    /* Doubled, for the trials that are still running and what they may find. */
    int64_t confirming_us = (int64_t)(2 * campaign->confirming_s * G_USEC_PER_SEC);

    return confirming_us > 0 && (now_us - campaign->round_start_us > ROUND_US ||
                                 (deadline_us && now_us + confirming_us > deadline_us));
}

static bool take_outcome(const struct request *request, struct outcome *outcome, void *data)
{
    struct campaign *campaign = data;
    const struct session *session = campaign->session;
    size_t index = GPOINTER_TO_SIZE(request->data);

    if (!outcome->was_cut_off) {
        struct trial *trial = judge(campaign->confirmer.baseline, outcome, session->symbols);

        campaign->trials->pdata[index] = trial;
        campaign->failing += report_trial_fails(trial);
        if (confirm_is_wanted(trial))
            campaign->confirming_s += trial->duration_s * (outcome->hang ? 2 : 1);
        if (trial->verdict == VERDICT_RECOVERED)
            plan_follow_recovery(campaign->plan, campaign->plan->pdata[index],
                                 &session->options->plan);
        progress_show("trials", ++campaign->finished, campaign->plan->len, campaign->failing);
    }
    outcome_free(outcome);
    return !must_confirm_now(campaign);
}

static struct request request_for(const struct campaign *campaign, size_t index)
{
    const struct planned_trial *planned = campaign->plan->pdata[index];

    return (struct request){.spec = planned->spec, .data = GSIZE_TO_POINTER(index)};
}

/* Runs the planned trials that have not run yet. */
static bool run_trials(struct campaign *campaign, struct error *err)
{
    g_autoptr(GArray) requests = g_array_new(FALSE, FALSE, sizeof(struct request));
    struct batch batch = campaign->confirmer.batch;

    for (size_t index = 0; index < campaign->plan->len; index++) {
        struct request request = request_for(campaign, index);

        if (!campaign->trials->pdata[index])
            g_array_append_val(requests, request);
    }
    batch.requests = (const struct request *)requests->data;
    batch.count = requests->len;
    batch.finished = take_outcome;
    batch.data = campaign;
    campaign->confirming_s = 0;
    campaign->round_start_us = g_get_monotonic_time();
    progress_show("trials", campaign->finished, campaign->plan->len, campaign->failing);

    enum engine_choice engine = campaign->session->options->engine;

    if (engine == ENGINE_CHOICE_RESTART)
        return restart_engine_run(&batch, err);
    return fork_engine_run(&batch, campaign->confirmer.baseline, engine == ENGINE_CHOICE_FORK, err);
}

/* What was planned names the trial, whether or not its fault fired. */
static void hand_over(struct campaign *campaign, struct trial *trial,
                      const struct planned_trial *planned)
{
    const struct function *function = site_function(planned->total->site);

    if (!trial->function) {
        trial->function = g_strdup(function_name(function));
        trial->error = g_strdup(catalog_status_name(function->library, planned->error));
        trial->site = g_strdup_printf(SITE_ID_FORMAT, planned->total->site->id);
        trial->stack = g_ptr_array_ref(planned->stack);
    }
    trial->spec = g_strdup(planned->spec);
    trial->test = g_strdup(campaign->confirmer.batch.subject->test);
    trial->rank = planned->rank;
    g_ptr_array_add(campaign->session->sweep->trials, trial);
}

/* Confirms, and hands over, the trials that have run and are not yet in the sweep. */
static bool settle_trials(struct campaign *campaign, struct error *err)
{
    bool is_good = true;

    for (size_t index = 0; index < campaign->trials->len; index++) {
        struct trial **trial = (struct trial **)&campaign->trials->pdata[index];
        struct request request = request_for(campaign, index);

        if (!*trial || (*trial)->spec)
            continue;
        if (confirm_is_wanted(*trial))
            progress_show("confirming", index, campaign->trials->len, campaign->failing);
        is_good = is_good && confirm_trial(&campaign->confirmer, &request, trial, err);
        hand_over(campaign, *trial, campaign->plan->pdata[index]);
    }
    return is_good;
}

/* The plan grows as trials recover, and a round ends early to leave time for its second runs. */
static bool run_campaign(struct campaign *campaign, struct error *err)
{
    while (campaign->finished < campaign->plan->len &&
           !engine_must_stop(campaign->session->deadline_us)) {
        g_ptr_array_set_size(campaign->trials, (int)campaign->plan->len);

        bool has_run = run_trials(campaign, err);

        if (!settle_trials(campaign, err) || !has_run)
            return false;
    }
    campaign->session->skipped_trials += campaign->plan->len - campaign->finished;
    return true;
}

bool session_explain_no_calls(const struct outcome *clean, struct error *err)
{
    g_autofree char *ending = ending_text(clean->exit_status, clean->signal);
    g_autofree char *said = g_strchomp(g_strconcat(clean->injector, clean->excerpt, nullptr));

    return error_set(err, "no GPU call was seen, so there is nothing to sweep; the command %s%s%s",
                     ending, *said ? ", and said:\n" : "", said);
}

static bool sweep_subject(struct session *session, const struct subject *subject, struct error *err)
{
    const struct session_options *options = session->options;
    struct sweep *sweep = session->sweep;
    struct baseline *baseline;

    progress_show("clean run", 0, 0, 0);
    if (!baseline_take(subject, session->clean_deadline_us, &baseline, err))
        return false;
    if (!baseline) {
        session->skipped_commands++;
        return true;
    }
    if (baseline->clean->trace->totals->len == 0 && !subject->test) {
        session_explain_no_calls(baseline->clean, err);
        baseline_free(baseline);
        return false;
    }
    baseline_report(baseline, subject, sweep);

    unsigned jobs = options->jobs ? options->jobs : session_default_jobs(sweep->device);
    g_autoptr(GPtrArray) trials = g_ptr_array_new();
    g_autoptr(GPtrArray) plan =
        plan_make(baseline, &options->plan, session->symbols, subject->test, sweep);
    struct batch batch = {.subject = subject,
                          .jobs = subject->runs_alone ? 1 : jobs,
                          .patience = patience_for(baseline->clean, options->timeout_s),
                          .deadline_us = session->deadline_us};
    struct campaign campaign = {
        session, {baseline, session->symbols, batch, nullptr}, plan, .trials = trials};
    bool is_good = run_campaign(&campaign, err);

    confirmer_clear(&campaign.confirmer);
    baseline_free(baseline);
    return is_good;
}

static void report_what_was_left(const struct session *session)
{
    enum gap_kind kind = interrupt_signal() ? GAP_INTERRUPTED : GAP_BUDGET;
    const char *cause =
        interrupt_signal() ? "the sweep was interrupted" : "the time budget ran out";

    if (session->skipped_commands > 0)
        sweep_add_gap(session->sweep, kind, "%s before %zu clean %s finished", cause,
                      session->skipped_commands, session->skipped_commands == 1 ? "run" : "runs");
    if (session->skipped_trials > 0 || (interrupt_signal() && session->skipped_commands == 0))
        sweep_add_gap(session->sweep, kind, "%s with %zu of %zu trials not run", cause,
                      session->skipped_trials,
                      session->skipped_trials + session->sweep->trials->len);
}

void session_describe(const struct subject *first, const struct session_options *options,
                      struct sweep *sweep)
{
    if (sweep->device)
        return;
    sweep->device = subject_device(first);
    sweep->memory = g_strdup(g_environ_getenv(first->environment, "FAULT_MEMORY"));
    sweep->shard = (int)options->plan.shard;
    sweep->shard_count = (int)options->plan.shard_count;
}

bool session_run(struct suite *suite, const struct session_options *options, struct sweep *sweep,
                 struct error *err)
{
    int64_t start_us = g_get_monotonic_time();
    struct session session = {options, sweep, .symbols = symbols_new()};
    bool is_good = true;

    int64_t end_us =
        options->budget_s > 0 ? start_us + (int64_t)(options->budget_s * G_USEC_PER_SEC) : 0;

    for (const struct subject *subject;
         is_good && (is_good = suite_next(suite, &subject, err)) && subject;) {
        session.deadline_us = suite_share(suite, end_us);
        session.clean_deadline_us = end_us;
        session_describe(subject, options, sweep);
        is_good = sweep_subject(&session, subject, err);
    }
    if (!interrupt_signal())
        suite_report(suite, sweep);
    progress_clear();
    report_what_was_left(&session);
    sweep->duration_s = (double)(g_get_monotonic_time() - start_us) / G_USEC_PER_SEC;
    symbols_free(session.symbols);
    if (is_good && !sweep->plan && sweep->gaps->len == 0)
        return error_set(err,
                         sweep->sites->len > 0 || options->plan.rank != NO_RANK
                             ? "none of the sites can be tried; check --only, --skip, --module, "
                               "--skip-module and --rank"
                             : "no GPU call that can fail was seen, so there is nothing to "
                               "sweep");
    return is_good;
}
