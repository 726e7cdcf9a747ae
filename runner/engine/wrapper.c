#include "engine/wrapper.h"

#include "hash.h"

static bool ends_well(const struct outcome *outcome)
{
    return outcome->exit_status == 0 && outcome->signal == 0;
}

/* The same for any order of the files. */
static uint64_t digest_of(const struct outcome *outcome)
{
    uint64_t digest = hash_text(hash_step(hash_text(0, outcome->out), 0), outcome->err);
    GHashTableIter each;
    void *path, *bytes;

    for (g_hash_table_iter_init(&each, outcome->files);
         g_hash_table_iter_next(&each, &path, &bytes);)
        digest += hash_text(g_bytes_hash(bytes), path);
    return digest;
}

static uint64_t last_work_of(const struct outcome *outcome)
{
    const struct recording *process = outcome->recordings->processes->pdata[0];

    return process->header->last_work_order;
}

static bool has_said_why(const struct outcome *outcome)
{
    return outcome->out[outcome->out_marks.fault] || outcome->err[outcome->err_marks.fault];
}

/* After a success a wrapper may look at anything. After a failure it may still look for a result.
 */
char *wrapper_kind_of(const struct outcome *forked, const struct baseline *baseline)
{
    if (ends_well(forked))
        return g_strdup_printf("%" PRIx64, digest_of(forked));
    return g_strdup_printf("%d %d %d %d", forked->exit_status, forked->signal, has_said_why(forked),
                           last_work_of(forked) >= last_work_of(baseline->clean));
}

static void replace(char **text, const char *by)
{
    g_free(*text);
    *text = g_strdup(by);
}

static void copy_file(void *path, void *bytes, void *files)
{
    g_hash_table_insert(files, g_strdup(path), g_bytes_ref(bytes));
}

static bool has_same_marks(const struct outcome *one, const struct outcome *other)
{
    return one->out_marks.fault == other->out_marks.fault &&
           one->err_marks.fault == other->err_marks.fault;
}

/* The wrapper would have been given what the sample's was, so all that it leaves is the same. */
static bool apply_to_success(struct wrapper_sample sample, struct outcome *forked)
{
    const struct outcome *restarted = sample.restarted;

    /* Output that passes through a wrapper's pipe has no marks. Otherwise they are the trial's own.
     */
    if (!has_same_marks(forked, sample.forked) &&
        (has_same_marks(restarted, sample.forked) || restarted->out_marks.fault ||
         restarted->err_marks.fault))
        return digest_of(restarted) == digest_of(forked) && ends_well(restarted);
    replace(&forked->out, restarted->out);
    replace(&forked->err, restarted->err);
    replace(&forked->excerpt, restarted->excerpt);
    forked->out_marks = restarted->out_marks;
    forked->err_marks = restarted->err_marks;
    g_hash_table_remove_all(forked->files);
    g_hash_table_foreach(restarted->files, copy_file, forked->files);
    return true;
}

static enum test_verdict verdict_with(const struct subject *subject, const struct outcome *ending,
                                      const struct outcome *printed)
{
    g_autofree char *output = g_strconcat(printed->out, printed->err, nullptr);

    return subject->criteria
               ? criteria_apply(subject->criteria, ending->exit_status, ending->signal, output)
               : ending->test_verdict;
}

/* The trial keeps its own words, so the wrapper must have failed too, and must neither have
 * silenced the program nor have spoken for it. */
static bool apply_to_failure(const struct subject *subject, struct wrapper_sample sample,
                             const struct outcome *forked)
{
    const struct outcome *restarted = sample.restarted;

    return !ends_well(restarted) && has_said_why(restarted) == has_said_why(forked) &&
           verdict_with(subject, restarted, forked) == restarted->test_verdict;
}

bool wrapper_apply(const struct subject *subject, struct wrapper_sample sample,
                   struct outcome *forked)
{
    const struct outcome *restarted = sample.restarted;

    if (restarted->hang || restarted->was_cut_off || restarted->recordings->processes->len != 1 ||
        !(ends_well(forked) ? apply_to_success(sample, forked)
                            : apply_to_failure(subject, sample, forked)))
        return false;
    forked->exit_status = restarted->exit_status;
    forked->signal = restarted->signal;
    forked->test_verdict = restarted->test_verdict;
    forked->check_status = restarted->check_status;
    forked->check_output = g_strdup(restarted->check_output);
    return true;
}
