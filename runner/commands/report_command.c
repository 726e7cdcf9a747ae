/* gpufault report: converts and merges the JSON of earlier sweeps. */
#include "commands/command.h"
#include "model/json.h"
#include "report/destination.h"
#include "report/merge.h"
#include "report/report.h"

static struct report report;

static void add_flags(GOptionContext *flags)
{
    report_add_flags(&report, flags);
}

static bool is_input(const char *path, void *inputs)
{
    for (char **input = inputs; *input; input++)
        if (destination_same(path, *input))
            return true;
    return false;
}

/* `--json shard-*.json`, with the output's name forgotten, would cost the first shard. */
static bool is_shard(const char *path, void *unused G_GNUC_UNUSED)
{
    struct error ignored;
    bool is_file = !destination_is_stdout(path) && g_file_test(path, G_FILE_TEST_IS_REGULAR);
    struct sweep *sweep = is_file ? sweep_load(path, &ignored) : nullptr;
    bool shard = sweep && sweep->shard > 0;

    sweep_free(sweep);
    return shard;
}

static struct sweep *load_all(char **paths, struct error *err)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func((GDestroyNotify)sweep_free);

    for (char **path = paths; *path; path++) {
        struct sweep *part = sweep_load(*path, err);

        if (!part)
            return nullptr;
        g_ptr_array_add(parts, part);
    }
    return sweeps_merge((struct sweep **)parts->pdata, paths, parts->len, err);
}

static bool check_operands(char **paths, struct error *err)
{
    if (!paths[0])
        return error_set(err, "name the files that --json wrote; see 'gpufault report --help'");

    const char *clash = report_find_output(&report, is_input, paths);

    if (clash)
        return error_set(err, "%s is both read and written; choose another name", clash);
    clash = report_find_output(&report, is_shard, nullptr);
    return !clash ||
           error_set(err, "%s holds a shard, which writing there would lose; choose another name",
                     clash);
}

static int run(char **operands, struct error *err)
{
    if (!check_operands(operands, err) || !report_prepare(&report, err))
        return -1;

    struct sweep *sweep = load_all(operands, err);
    int status = sweep ? report_finish(&report, sweep, err) : -1;

    sweep_free(sweep);
    return status;
}

const struct command report_command = {
    .name = "report",
    .operands = "FILE.json...",
    .summary = "Convert a sweep's JSON to other reports, or merge shards",
    .description =
        "Give it one result, all the shards of one sweep, or sweeps of different commands.\n\n"
        "Exit status: 0 no findings; 1 findings, or too little coverage; 125 the result is\n"
        "incomplete, a shard is missing or repeated, or a file cannot be used.\n",
    .add_flags = add_flags,
    .run = run,
};
