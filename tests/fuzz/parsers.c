/* One libFuzzer entry point for each parser. Each gives what was parsed to the code that uses it.
 */
#include "judge/judge.h"
#include "model/json.h"
#include "recording/replay.h"
#include "report/accepted.h"
#include "report/accepted_file.h"
#include "spec.h"
#include "survey.h"
#include "symbol_table.h"
#include <sys/mman.h>
#include <unistd.h>

static struct error err;

static void use_spec(const char *text)
{
    struct spec spec;

    if (!spec_parse(&spec, text, &err))
        return;
    for (size_t index = 0; index < spec.rule_count; index++) {
        const struct trigger *trigger = &spec.rules[index].trigger;

        g_assert(trigger->kind == TRIGGER_RANDOM || trigger_selects(trigger, 0, trigger->first));
    }
    spec_free(&spec);
}

int fuzz_spec(const char *bytes, size_t size)
{
    g_autofree char *text = g_strndup(bytes, size);

    use_spec(text);
    return 0;
}

int fuzz_log(const char *bytes, size_t size)
{
    FILE *log = fmemopen((char *)bytes, size, "r");
    g_autofree char *text = replay_spec(log, "log", &err);

    if (text)
        use_spec(text);
    fclose(log);
    return 0;
}

int fuzz_report(const char *bytes, size_t size)
{
    json_t *json = json_loadb(bytes, size, 0, nullptr);
    struct sweep *sweep = json ? sweep_from_json(json, &err) : nullptr;

    if (sweep) {
        FILE *nowhere = fopen("/dev/null", "w");
        unsigned fixed;

        json_decref(accepted_collect(sweep, nullptr, &fixed));
        sweep_write_json(nowhere, sweep, nullptr);
        fclose(nowhere);
        sweep_free(sweep);
    }
    json_decref(json);
    return 0;
}

int fuzz_accepted(const char *bytes, size_t size)
{
    int file = memfd_create("accepted", 0);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", file);
    json_t *entries = write(file, bytes, size) >= 0 ? accepted_load(path, &err) : nullptr;
    struct sweep *sweep = sweep_new();

    close(file);

    if (entries)
        accepted_mark(entries, sweep);
    sweep_free(sweep);
    json_decref(entries);
    return 0;
}

static struct outcome *outcome_of(const char *bytes, size_t size, int exit_status)
{
    g_autoptr(GBytes) copy = g_bytes_new(bytes, size);
    struct recording *recording = recording_parse(copy);
    GPtrArray *processes = g_ptr_array_new_with_free_func((GDestroyNotify)recording_free);
    struct outcome *outcome = g_new(struct outcome, 1);

    if (recording)
        g_ptr_array_add(processes, recording);
    *outcome = (struct outcome){.recordings = recordings_new(processes),
                                .exit_status = exit_status,
                                .out = g_strdup(""),
                                .err = g_strdup(""),
                                .injector = g_strdup(""),
                                .excerpt = g_strdup(""),
                                .files = g_hash_table_new(g_str_hash, g_str_equal),
                                .check_status = -1};
    return outcome;
}

int fuzz_recording(const char *bytes, size_t size)
{
    struct baseline *baseline =
        baseline_new(outcome_of(bytes, size, 0), nullptr, &(struct expectations){});
    struct outcome *outcome = outcome_of(bytes, size, size % 2);
    struct symbols *symbols = symbols_new();

    trial_free(judge(baseline, outcome, 0, symbols));
    symbols_free(symbols);
    outcome_free(outcome);
    baseline_free(baseline);
    return 0;
}

int fuzz_elf(const char *bytes, size_t size)
{
    struct image image;
    struct survey survey;

    if (!image_read(&image, bytes, size))
        return 0;

    struct symbol_table table = symbol_table_full(&image);

    symbol_table_function_at(&table, 0x9000);
    survey_module(&survey, &image, "");
    survey_free(&survey);
    return 0;
}
