/* Takes each call that needs attention through the rules, the state that earlier faults left, the
 * device, the ledger and the recorder. */
#include "configuration.h"
#include "device.h"
#include "fault/capture.h"
#include "fault/context_loss.h"
#include "fault/fault.h"
#include "fault/history.h"
#include "fault/last_error.h"
#include "fault/memory_cap.h"
#include "fault/nccl_async.h"
#include "fault/nccl_group.h"
#include "fork/host.h"
#include "intercept/vendor_code.h"
#include "ledger/ledger.h"
#include "lifetime.h"
#include "record/record.h"

#include <errno.h>

static uint64_t run(struct invocation *invocation)
{
    uint64_t traits = call_function(&invocation->call)->traits;
    uint64_t result = device_call(invocation);

    if (traits & TRAIT_LAST_ERROR)
        return last_error_merge(&invocation->call, (int)result);
    if (traits & TRAIT_REPORTS_MEMORY && result == 0)
        memory_cap_correct_answer(&invocation->call);
    if (traits & TRAIT_FOLLOWED)
        capture_follow(&invocation->call, (int)result);
    return result;
}

static uint64_t answer(struct invocation *invocation, struct counter *counted, uint64_t number)
{
    struct selection selection;
    int status;

    if (rules_select(invocation, counted, number, &selection)) {
        record_fault(invocation, &selection.fault);

        bool is_answered = fault_apply(invocation, &selection, &status);

        rules_settle(&selection);
        if (is_answered)
            return status;
    }
    if (invocation->nested)
        return device_call(invocation);
    if ((status = context_loss_status(&invocation->call)) ||
        (status = memory_cap_reserve(invocation)))
        return fault_fail_call(invocation, status);
    if (nccl_async_answer(invocation, &status))
        return status;
    return run(invocation);
}

static uint64_t answer_program(struct invocation *invocation, struct counter *counted,
                               uint64_t number)
{
    const struct function *function = call_function(&invocation->call);

    host_reach(invocation);
    history_count_call(invocation->call.symbol->function);
    last_error_note_use(invocation->call.copy);
    record_call_begin(invocation);

    uint64_t result = answer(invocation, counted, number);

    if (function->library == LIBRARY_NCCL && function->traits & TRAIT_FOLLOWED)
        result = nccl_group_follow(&invocation->call, (int)result);
    if (ledger_follows(function) && configuration_watches(WATCH_RESOURCES))
        ledger_note(invocation, (int)result, device_current());
    record_call_end(invocation, result);
    return result;
}

static uint64_t dispatch(struct hook *hook, const uint64_t *registers, void *const *return_slot,
                         struct counter *counted, uint64_t number)
{

    const struct entry *entry = (const struct entry *)hook;
    struct invocation invocation;

    invocation.nested = hook_thread.depth++ > 0 || vendor_code_holds(*return_slot);
    invocation.entry = entry;
    invocation.return_slot = return_slot;
    invocation.site = nullptr;
    invocation.reserved_bytes = 0;
    invocation.call.symbol = entry->symbol;
    invocation.call.copy = entry->module->copy;
    memcpy(invocation.call.words, registers, CALL_REGISTER_WORDS * sizeof *registers);
    for (unsigned index = 0; index < entry->symbol->stack_words; index++)
        invocation.call.words[CALL_REGISTER_WORDS + index] = (uintptr_t)return_slot[1 + index];

    if (invocation.nested && !hook->was_nested)
        hook->was_nested = true;
    if (configuration_is_asked() && !device_choose())
        return hook_forward(hook, invocation.call.words);
    if (symbol_function(entry->symbol)->traits & TRAIT_GLUE)
        return device_call(&invocation);
    lifetime_prepare_for_calls();
    return (invocation.nested ? answer : answer_program)(&invocation, counted, number);
}

uint64_t hook_dispatch(struct hook *hook, const uint64_t *registers, void *const *return_slot,
                       struct counter *counted, uint64_t number)
{
    int saved_errno = errno;
    uint64_t result = dispatch(hook, registers, return_slot, counted, number);

    hook_thread.depth--;
    errno = saved_errno;
    return result;
}
