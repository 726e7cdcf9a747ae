#include "sweep/targets.h"

#include "hash.h"
#include "model/model.h"
#include "symbols/ownership.h"

/* The stack that is shown ends at main(), so exit() is looked for one frame at a time. */
static bool runs_after_main(const struct site_total *total, struct symbols *symbols)
{
    static const char *const exits[] = {"exit", "__GI_exit", "__run_exit_handlers", nullptr};

    for (unsigned index = 0; index < total->site->depth; index++) {
        const struct recorded_frame *frame = &total->site->frames[index];

        if (!module_is_c_library(recording_module(total->process, frame)))
            continue;

        g_autoptr(GPtrArray) named = recording_name_frames(total->process, symbols, frame, 1);
        const char *function = ((const struct frame *)named->pdata[named->len - 1])->function;

        if (function && g_strv_contains(exits, function))
            return true;
    }
    return false;
}

static uint64_t hash_frame(uint64_t hash, const struct frame *frame)
{
    const char *name = frame->file ? frame->file : frame->module;

    return hash_step(hash_text(hash, name ? basename(name) : ""),
                     frame->file ? (uint64_t)frame->line : frame->offset);
}

static const char *file_of_test(const GPtrArray *stack)
{
    for (unsigned index = 0; index < stack->len; index++)
        if (frame_is_test_body(stack->pdata[index]))
            return ((const struct frame *)stack->pdata[index])->file;
    return nullptr;
}

/* The lines from the call out to the test that it serves, or a helper in the test's file. What a
 * test does with a failure is not what is being tested, and neither is which of a package's calls
 * failed for a line of Python. */
static uint64_t path_of(const struct target *target)
{
    uint64_t path = target->is_scripted ? 0 : hash_text(0, function_name(target->function));
    const char *test_file = file_of_test(target->stack);
    bool has_own = false, has_other_file = false;

    for (unsigned index = 0; index < target->stack->len; index++) {
        const struct frame *frame = target->stack->pdata[index];
        bool is_test = frame_is_test_body(frame);

        if ((is_test && has_own) || (test_file && frame->file == test_file && has_other_file))
            break;
        if (!frame_is_installed(frame) || (index == 0 && !target->is_scripted))
            path = hash_frame(path, frame);
        if (is_test)
            break;
        has_own |= !frame_is_installed(frame);
        has_other_file |= !frame_is_installed(frame) && frame->file != test_file;
    }
    if (target->is_scripted)
        return path;
    /* Two programs that are built from one source may differ on any line. */
    if (!test_file && target->stack->len > 0) {
        const char *program =
            ((const struct frame *)target->stack->pdata[target->stack->len - 1])->module;

        path = hash_text(path, program ? program : "");
    }
    return hash_step(path, (uint64_t)target->rank);
}

struct target target_describe(const struct recordings *recordings, const struct site_total *total,
                              struct symbols *symbols)
{
    const struct function *function = site_function(total->site);
    struct target target = {
        .site = total->site->id,
        .function = function,
        .stack = recording_name_site(total->process, symbols, total->site),
        .rank = recordings->has_ranks ? MAX(total->rank, NO_RANK) : NO_RANK,
        .error = function->library == LIBRARY_RUNTIME && runs_after_main(total, symbols)
                     ? STATUS_cudaErrorCudartUnloading
                     : function->errors[0],
        .calls = 1,
        .early_query = total->site->counts.early_query,
        .flags = total->site->flags,
    };
    const struct frame *own = stack_user_frame(target.stack);

    target.is_scripted = own && own->python;
    target.path = path_of(&target);
    return target;
}

/* One line may hold several calls of one function, as a macro does. Sites whose whole stacks read
 * alike are numbered, so that each stays a path of its own. */
static uint64_t number_among_alike(GHashTable *counts, const struct target *target)
{
    uint64_t whole = target->path;

    for (unsigned index = 0; index < target->stack->len; index++) {
        const struct frame *frame = target->stack->pdata[index];

        whole = hash_text(hash_frame(whole, frame), frame->function ? frame->function : "");
    }

    size_t number = GPOINTER_TO_SIZE(g_hash_table_lookup(counts, GSIZE_TO_POINTER(whole)));

    g_hash_table_insert(counts, GSIZE_TO_POINTER(whole), GSIZE_TO_POINTER(number + 1));
    return number;
}

static bool can_meet_no_device(const struct function *function)
{
    return (function->library == LIBRARY_RUNTIME || function->library == LIBRARY_DRIVER) &&
           !(function->traits & (TRAIT_UNLISTED | TRAIT_NO_STATUS | TRAIT_CANNOT_FAIL));
}

/* Launches with no wait between them fail at the same later call, so the last stands for all. */
static void mark_waited_for(GArray *targets, const GPtrArray *totals)
{
    const struct recording *process = nullptr;
    uint64_t last_observation = 0;
    bool is_followed_by_launch = false;

    for (unsigned index = totals->len; index-- > 0;) {
        const struct site_total *total = totals->pdata[index];
        struct target *target = &g_array_index(targets, struct target, index);

        if (total->process != process) {
            process = total->process;
            last_observation = 0;
            is_followed_by_launch = false;
            for (unsigned number = 0; number < process->sites->len; number++) {
                const struct site_record *site = process->sites->pdata[number];

                if (site->flags & SITE_OBSERVES)
                    last_observation = MAX(last_observation, site->counts.last_order);
            }
        }
        if (target->function->traits & TRAIT_LAUNCH &&
            target->function->traits & TRAIT_FAILS_LATER) {
            target->is_waited_for =
                !is_followed_by_launch && last_observation > total->site->counts.first_order;
            is_followed_by_launch = !(target->flags & SITE_IN_CAPTURE);
        } else if (target->flags & SITE_OBSERVES) {
            is_followed_by_launch = false;
        }
    }
}

static void target_clear(void *target)
{
    g_ptr_array_unref(((struct target *)target)->stack);
}

GArray *targets_describe(const struct recordings *recordings, const struct recordings *again,
                         struct symbols *symbols)
{
    const GPtrArray *totals = recordings->totals;
    GArray *targets = g_array_sized_new(false, false, sizeof(struct target), totals->len);
    g_autoptr(GHashTable) counts = g_hash_table_new(nullptr, nullptr);
    bool has_first = false, has_script = false;

    g_array_set_clear_func(targets, target_clear);
    for (unsigned index = 0; index < totals->len; index++) {
        const struct site_total *total = totals->pdata[index],
                                *last = totals->pdata[totals->len - 1];
        const struct site_total *other = recordings_total(again, total->rank, total->site->id);
        struct target target = target_describe(recordings, total, symbols);

        if (other && function_repeats_alike(target.function))
            target.calls = MIN(total->site->counts.calls, other->site->counts.calls);
        if (!target.is_scripted)
            target.path = hash_step(target.path, number_among_alike(counts, &target));
        target.is_first = !has_first && can_meet_no_device(target.function);
        target.is_last_rank = target.rank != NO_RANK && total->rank == last->rank;
        has_first |= target.is_first;
        has_script |= target.is_scripted;
        g_array_append_val(targets, target);
    }
    for (unsigned index = 0; index < targets->len && has_script; index++) {
        struct target *target = &g_array_index(targets, struct target, index);
        const struct frame *own = stack_user_frame(target->stack);

        target->is_unscripted = !own || own->foreign;
    }
    mark_waited_for(targets, totals);
    return targets;
}
