/* The judge, on recordings that are made by hand and then damaged. */
#include "judge/judge.h"
#include "sweep/plan.h"
#include "unit.h"

enum { ALLOCATION = 1, COPY, RELEASE };

constexpr unsigned DROPPED = 1; /* among the faults: no status is read */

static const struct expectations nothing_expected;

static void append(GByteArray *bytes, struct record *record, enum record_type type, size_t size)
{
    record->type = type;
    record->bytes = size;
    g_byte_array_append(bytes, (const uint8_t *)record, size);
    ((struct recording_header *)bytes->data)->used_bytes = bytes->len;
}

static void append_site(GByteArray *bytes, uint64_t id, enum function_id function)
{
    size_t size = sizeof(struct site_record) + 2 * sizeof(struct recorded_frame);
    struct site_record *site = g_malloc0(size);

    *site = (struct site_record){.id = id, .function = function, .depth = 2};
    site->counts = (struct site_counts){.calls = 1, .first_order = id, .last_order = id};
    site->counts.acquired = site->counts.released = id == ALLOCATION;
    append(bytes, &site->record, RECORD_SITE, size);
    g_free(site);
}

/* Allocates, copies and frees. `faults` has a bit for each of those that fails. */
static GByteArray *recording_bytes(unsigned faults)
{
    struct recording_header header = {.magic = RECORDING_MAGIC, .rank = -1, .pid = 1};
    struct thread_record thread = {.thread = 1, .site = RELEASE};
    struct stack_record stack = {.cause = STACK_AT_EXIT, .thread = 1, .depth = 3};
    GByteArray *bytes = g_byte_array_new();

    header.needed_calls = 1;
    header.work[WORK_COPY] = !(faults & 1 << COPY);

    g_byte_array_append(bytes, (const uint8_t *)&header, sizeof header);
    append_site(bytes, ALLOCATION, FN_cudaMalloc);
    append_site(bytes, COPY, FN_cudaMemcpy);
    append_site(bytes, RELEASE, FN_cudaFree);
    for (unsigned site = ALLOCATION; site <= RELEASE; site++) {
        struct event_record fault = {.kind = EVENT_FAULT,
                                     .site = site,
                                     .order = site,
                                     .code = 1,
                                     .detail = faults & DROPPED ? STATUS_DROPPED : STATUS_TESTED};

        if (faults & 1 << site)
            append(bytes, &fault.record, RECORD_EVENT, sizeof fault);
    }
    append(bytes, &thread.record, RECORD_THREAD, sizeof thread);
    append(bytes, &stack.record, RECORD_STACK, sizeof stack);
    return bytes;
}

static struct outcome *outcome_of(GByteArray *array, int exit_status, const char *printed)
{
    g_autoptr(GBytes) bytes = g_byte_array_free_to_bytes(array);
    GPtrArray *processes = g_ptr_array_new_with_free_func((GDestroyNotify)recording_free);
    struct recording *recording = recording_parse(bytes);
    struct outcome *outcome = g_new(struct outcome, 1);

    if (recording)
        g_ptr_array_add(processes, recording);
    *outcome = (struct outcome){.recordings = recordings_new(processes),
                                .exit_status = exit_status,
                                .out = g_strdup(printed),
                                .err = g_strdup(""),
                                .files = g_hash_table_new(g_str_hash, g_str_equal),
                                .check_status = -1};
    return outcome;
}

static struct baseline *baseline;
static struct symbols *symbols;

static void set_up(void)
{
    baseline =
        baseline_new(outcome_of(recording_bytes(0), 0, "took 12 ms\nsum 7\n"),
                     outcome_of(recording_bytes(0), 0, "took 9.5 ms\nsum 7\n"), &nothing_expected);
    symbols = symbols_new();
}

static void tear_down(void)
{
    baseline_free(baseline);
    symbols_free(symbols);
}

static const struct {
    unsigned faults;
    int exit_status;
    const char *printed;
    const char *expected; /* the verdict, and then each finding */
} cases[] = {
    {0, 0, "", "not-reached"},
    {1 << COPY | DROPPED, 0, "took 3 ms\nsum 7\n", "ignored ignored"},
    {1 << COPY | DROPPED, 1, "wrong sum\n", "reported ignored"},
    {1 << RELEASE | DROPPED, 0, "took 3 ms\nsum 7\n", "ignored"},
    {1 << RELEASE | 1 << COPY | 1 << ALLOCATION | DROPPED, 0, "took 3 ms\nsum 7\n",
     "ignored ignored ignored"},
    {1 << COPY, 0, "took 3 ms\nsum 0\n", "ignored changed-result"},
    {1 << COPY, 0, "took 3 ms\nsum nan\n", "ignored changed-result"},
    {1 << COPY, 0, "Kopie fehlgeschlagen\ntook 3 ms\nsum 7\n", "recovered"},
    {1 << COPY, 0, "took 3 ms\nsum 7 (on the processor)\n", "recovered"},
    {1 << COPY, 0, "falling back to the CPU\n", "ignored exit-zero"},
    {1 << COPY, 0, "copy failed\ntook 3 ms\nsum 0\n", "ignored exit-zero"},
    {1 << COPY, 0, "[  PASSED  ] 1 test.\n", "recovered"},
    {1 << COPY, 0, "[  SKIPPED ] 1 test, listed below:\n", "reported"},
    {1 << COPY, 0, "test cases: 2 | 1 passed | 1 failed\n", "ignored exit-zero"},
    {1 << COPY, 0, "=== 1 failed, 3 passed in 0.12s ===\n", "ignored exit-zero"},
    {1 << COPY, 0, "100%: Checks: 4, Failures: 0, Errors: 0\n", "recovered"},
    {1 << COPY, 1, "took 1e3 ms\n", "reported silent"},
    {1 << COPY, 1, "*** CUDA error detected ***\n", "reported"},
    {1 << COPY, 1, "\xff\xfe\n", "reported"},
    {1 << COPY, 1, "==1==ERROR: AddressSanitizer: SEGV\n", "crashed crashed"},
    {1 << COPY, 23, "==1==ERROR: LeakSanitizer: detected memory leaks\n", "reported leak"},
};

START_TEST(gives_the_verdict)
{
    struct outcome *outcome =
        outcome_of(recording_bytes(cases[_i].faults), cases[_i].exit_status, cases[_i].printed);
    struct trial *trial = judge(baseline, outcome, 0, symbols);
    g_autoptr(GString) words = g_string_new(verdict_names[trial->verdict]);

    for (unsigned index = 0; index < trial->findings->len; index++) {
        const struct finding *finding = trial->findings->pdata[index];

        g_string_append_printf(words, " %s", finding_kind_names[finding->kind]);
    }
    ck_assert_str_eq(words->str, cases[_i].expected);
    trial_free(trial);
    outcome_free(outcome);
}

static struct outcome *damaged_outcome(GRand *random, unsigned faults)
{
    GByteArray *bytes = recording_bytes(faults);
    int reach = (int)(bytes->len - sizeof(struct recorded_frame[STACK_LIMIT]));

    for (int count = g_rand_int_range(random, 1, 12); count > 0; count--)
        bytes->data[g_rand_int_range(random, 8, reach)] =
            g_rand_int_range(random, 0, g_rand_boolean(random) ? 10 : 256);
    if (g_rand_int_range(random, 0, 10) == 0)
        g_byte_array_set_size(bytes, g_rand_int_range(random, 0, (int)bytes->len));

    struct outcome *outcome = outcome_of(bytes, g_rand_boolean(random), "");

    outcome->hang = g_rand_boolean(random) ? HANG_NONE : HANG_BLOCKED;
    return outcome;
}

START_TEST(a_damaged_recording_never_passes_and_never_crashes_it)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    struct plan_options options = {.depth = DEPTH_THOROUGH, .rank = NO_RANK};

    memset(&options.functions, 0xff, sizeof options.functions);
    for (int round = 0; round < 20000; round++) {
        struct baseline *damaged =
            baseline_new(damaged_outcome(random, 0), nullptr, &nothing_expected);
        struct outcome *outcome = damaged_outcome(random, g_rand_int(random));
        struct trial *trial = judge(round % 2 ? damaged : baseline, outcome, 0, symbols);
        struct sweep *sweep = sweep_new();

        if (outcome->recordings->incomplete && trial_was_judged(trial) && trial->findings->len == 0)
            ck_abort_msg("round %d passed", round);
        g_autoptr(GHashTable) tried = g_hash_table_new(nullptr, nullptr);
        struct plan plan = {damaged, &options, symbols, nullptr, sweep, .tried = tried};

        plan_make(&plan);
        g_ptr_array_unref(plan.trials);
        sweep_free(sweep);
        trial_free(trial);
        outcome_free(outcome);
        baseline_free(damaged);
    }
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, gives_the_verdict, 0, G_N_ELEMENTS(cases));
    tcase_add_test(tests, a_damaged_recording_never_passes_and_never_crashes_it);
}
