/* Damaged copies of the kept samples must be refused with a message, or give sound reports.
 * MUTATION_ROUNDS in the environment makes a longer run. */
#include "model/json.h"
#include "report/accepted.h"
#include "report/accepted_file.h"
#include "report/formats.h"
#include "report/merge.h"
#include "unit.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static int rounds(void)
{
    const char *asked = getenv("MUTATION_ROUNDS");

    return asked ? atoi(asked) : 600;
}

static void gather_containers(json_t *json, GPtrArray *containers)
{
    const char *key;
    json_t *value;

    if (json_object_size(json) > 0 || json_array_size(json) > 0)
        g_ptr_array_add(containers, json);
    json_object_foreach (json, key, value)
        gather_containers(value, containers);
    for (size_t i = 0; i < json_array_size(json); i++)
        gather_containers(json_array_get(json, i), containers);
}

/* Replaces one value, which reaches deeper than damaged bytes do. */
static void mutate_value(json_t *document, GRand *random)
{
    static const char *const values[] = {"null",
                                         "null",
                                         "null",
                                         "0",
                                         "1",
                                         "-1",
                                         "1000000000",
                                         "1e300",
                                         "true",
                                         "[]",
                                         "[{}]",
                                         "{}",
                                         "\"\"",
                                         "\"/\"",
                                         "\"chaos\"",
                                         "\"hung\"",
                                         "\"a<(\\u0001 ) \"",
                                         "\"operator\""};
    g_autoptr(GPtrArray) containers = g_ptr_array_new();

    gather_containers(document, containers);

    json_t *container = containers->pdata[g_rand_int(random) % containers->len];
    json_t *value =
        json_loads(values[g_rand_int(random) % G_N_ELEMENTS(values)], JSON_DECODE_ANY, nullptr);
    void *member = json_object_iter(container);

    if (!member) {
        json_array_set_new(container, g_rand_int(random) % json_array_size(container), value);
        return;
    }
    for (size_t skip = g_rand_int(random) % json_object_size(container); skip > 0; skip--)
        member = json_object_iter_next(container, member);
    json_object_iter_set_new(container, member, value);
}

static GString *mutant(const char *path, int seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    json_t *document = json_load_file(path, 0, nullptr);
    GString *text = g_string_new(nullptr);

    for (int i = 0; i <= seed % 3; i++)
        mutate_value(document, random);
    json_append(text, document);
    if (seed % 5 == 0)
        text->str[g_rand_int(random) % text->len] = (char)g_rand_int(random);
    return text;
}

static void assert_reports_are_sound(const struct sweep *sweep)
{
    g_autofree char *json = nullptr;
    size_t json_size;
    FILE *stream = open_memstream(&json, &json_size);
    g_autoptr(GString) sarif = g_string_new(nullptr);
    g_autoptr(GString) junit = g_string_new(nullptr);
    g_autoptr(GString) text = g_string_new(nullptr);
    static const GMarkupParser no_handlers;
    g_autoptr(GMarkupParseContext) xml =
        g_markup_parse_context_new(&no_handlers, 0, nullptr, nullptr);
    struct summary summary;
    struct error err;

    summary_init(&summary, sweep, &(struct demands){});
    json_write(stream, &summary);
    fclose(stream);
    sarif_write(sarif, &summary);
    junit_write(junit, &summary);
    html_write(text, &summary);
    terminal_write(&(struct printer){.out = text, .verbose = true}, &summary);
    summary_clear(&summary);

    json_auto_t *sarif_document = json_loads(sarif->str, 0, nullptr);
    json_auto_t *document = json_loads(json, 0, nullptr);
    struct sweep *again = sweep_from_json(document, &err);

    ck_assert_msg(again, "%s", err.message);
    ck_assert_uint_eq(again->trials->len, sweep->trials->len);
    ck_assert(sarif_document);
    ck_assert(g_markup_parse_context_parse(xml, junit->str, -1, nullptr));
    ck_assert(g_utf8_validate(text->str, -1, nullptr) && !strpbrk(text->str, "\001\033"));
    sweep_free(again);
}

START_TEST(a_damaged_report_is_refused_or_sound)
{
    int opened = 0;

    for (int seed = 0; seed < rounds(); seed++) {
        g_autoptr(GString) text = mutant(SAMPLES "/schema-1.json", seed);
        json_auto_t *document = json_loads(text->str, 0, nullptr);
        struct error err = {""};
        struct sweep *part = sweep_from_json(document, &err);
        struct sweep *sweep = part ? sweeps_merge(&part, (char *[]){"part"}, 1, &err) : nullptr;

        ck_assert(sweep || *err.message);
        if (sweep) {
            json_auto_t *entries = accepted_collect(sweep, nullptr, &(unsigned){});

            assert_reports_are_sound(sweep);
            ck_assert_uint_eq(accepted_mark(entries, sweep), 0);
            opened++;
        }
        sweep_free(part);
        sweep_free(sweep);
    }
    ck_assert(opened > 0 && opened < rounds());
}

static json_t *load_accepted(const GString *text, struct error *err)
{
    int file = memfd_create("accepted", 0);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", file);

    ck_assert_int_eq(write(file, text->str, text->len), text->len);

    json_t *entries = accepted_load(path, err);

    close(file);
    return entries;
}

START_TEST(damaged_accepted_findings_are_refused_or_usable)
{
    struct error err;
    struct sweep *sweep = sweep_load(SAMPLES "/schema-1.json", &err);
    int opened = 0;

    for (int seed = 0; seed < rounds(); seed++) {
        g_autoptr(GString) text = mutant(SAMPLES "/accepted-1.json", seed);

        *err.message = '\0';

        json_auto_t *entries = load_accepted(text, &err);
        json_auto_t *rewritten = accepted_collect(sweep, entries, &(unsigned){});

        ck_assert(entries || *err.message);
        ck_assert_uint_le(accepted_mark(entries, sweep), json_array_size(entries));
        ck_assert_uint_ge(json_array_size(rewritten), 5);
        opened += entries != nullptr;
    }
    ck_assert(opened > 0 && opened < rounds());
    sweep_free(sweep);
}

START_TEST(bytes_that_are_not_utf8_stay_text)
{
    static const char bytes[] = "a\xff\xc3(\xed\xa0\x80\001";
    struct sweep *sweep = sweep_new();
    struct trial *trial = trial_new();

    g_ptr_array_add(sweep->trials, trial);
    sweep_add_clean_run(sweep)->command = g_strsplit(bytes, " ", -1);
    trial->function = g_strdup(bytes);
    trial->spec = g_strdup(bytes);
    trial->output = g_strdup(bytes);
    trial->stack = stack_new();
    stack_add(
        trial->stack,
        &(struct frame){.function = bytes, .file = bytes, .source = bytes, .line = 1, .column = 4});
    finding_add(trial->findings, FINDING_CRASHED, "%s", bytes);
    assert_reports_are_sound(sweep);
    sweep_free(sweep);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_damaged_report_is_refused_or_sound);
    tcase_add_test(tests, damaged_accepted_findings_are_refused_or_usable);
    tcase_add_test(tests, bytes_that_are_not_utf8_stay_text);
}
