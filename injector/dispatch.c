/* Takes each call that needs attention through the rules, the state that earlier faults left, the
 * device, the ledger and the recorder. */
#include "device/device.h"
#include "device/last_error.h"
#include "effects/absence.h"
#include "effects/context_loss.h"
#include "effects/doomed_work.h"
#include "effects/failure.h"
#include "effects/fault.h"
#include "effects/memory_cap.h"
#include "effects/nccl_async.h"
#include "effects/nccl_group.h"
#include "effects/nccl_text.h"
#include "fork/parent.h"
#include "intercept/routes.h"
#include "intercept/vendor_code.h"
#include "ledger/ledger.h"
#include "ledger/scopes.h"
#include "lifetime/lifetime.h"
#include "record/record.h"
#include "rules/history.h"
#include "rules/screen.h"
#include "stack/python_allocator.h"

#include <errno.h>

static uint64_t run(struct invocation *invocation)
{
    uint64_t traits = call_function(&invocation->call)->traits;
    uint64_t result = device_call(invocation);

    if (traits & TRAIT_LAST_ERROR)
        return last_error_merge(&invocation->call, (int)result);
    if (invocation->call.symbol->function == FN_ncclGetLastError)
        return (uintptr_t)nccl_text_merge((const char *)result);
    if (traits & TRAIT_REPORTS_MEMORY && result == 0)
        memory_cap_correct_answer(&invocation->call);

    return result;
}

static uint64_t answer(struct invocation *invocation)
{
    struct selection selection;
    int status;

    if (rules_select(invocation, &selection)) {
        if (!selection.fault.is_echo)
            record_fault(invocation, &selection.fault);

        bool is_answered = fault_apply(invocation, &selection, &status);

        firing_settle(&selection);
        if (is_answered)
            return status;
    }
    if (invocation->nested)
        return device_call(invocation);
    if (absence_answer(invocation, &status))
        return status;
    status = python_allocator_is_freeing(invocation) ? 0 : context_loss_status(&invocation->call);
    if (status == 0)
        status = memory_cap_reserve(invocation);
    if (status != 0)
        return failure_apply(invocation, status);
    if (nccl_async_answer(invocation, &status))
        return status;
    return doomed_work_skip(invocation) ? 0 : run(invocation);
}

static uint64_t answer_program(struct invocation *invocation)
{
    const struct function *function = call_function(&invocation->call);

    parent_reach(invocation);
    history_count_call(invocation->call.symbol->function);
    last_error_note_use(invocation->call.copy);
    record_call_begin(invocation);

    uint64_t result = answer(invocation);

    if (function->traits & TRAIT_FOLLOWED)
        scopes_note(invocation, (int)result);
    if (function->traits & TRAIT_ENDS_GROUP)
        result = nccl_group_end((int)result);
    if (result && function->library == LIBRARY_RUNTIME && !(function->traits & TRAIT_UNLISTED) &&
        !function_says_pending(function, (int)result))
        last_error_note_failure(invocation);
    if (function_changes_resources(function) && routes_watches(WATCH_RESOURCES))
        ledger_note(invocation, (int)result, device_current());
    record_call_end(invocation, result);
    return result;
}

static uint64_t dispatch(struct hook *hook, const uint64_t *registers, void *const *return_slot)
{

    const struct entry *entry = (const struct entry *)hook;
    struct invocation invocation;

    invocation.nested = hook_thread.depth++ > 0 || vendor_code_holds(*return_slot);
    invocation.entry = entry;
    invocation.return_slot = return_slot;
    invocation.site = nullptr;
    invocation.reserved_bytes = 0;
    invocation.is_unmodelled = invocation.read_uncomputed = false;
    invocation.call.symbol = entry->symbol;
    invocation.call.copy = entry->module->copy;
    hook_gather_words(invocation.call.words, registers, return_slot, entry->symbol->stack_words);

    screen_note_call(entry->symbol->function);
    if (invocation.nested && !hook->was_nested)
        hook->was_nested = true;
    if (routes_watches(WATCH_ASKED) && !device_choose())
        return hook_forward(hook, invocation.call.words);
    if (symbol_function(entry->symbol)->traits & TRAIT_GLUE)
        return device_call(&invocation);
    lifetime_prepare_for_calls();
    return (invocation.nested ? answer : answer_program)(&invocation);
}

uint64_t hook_dispatch(struct hook *hook, const uint64_t *registers, void *const *return_slot)
{
    int saved_errno = errno;
    uint64_t result = dispatch(hook, registers, return_slot);

    hook_thread.depth--;
    errno = saved_errno;
    return result;
}
