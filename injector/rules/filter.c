#include "rules/filter.h"

#include "base/process.h"
#include "device/device.h"
#include "device/last_error.h"
#include "rules/source_place.h"
#include "stack/code_name.h"
#include "stack/python_stack.h"
#include "stack/site.h"
#include "stack/source_name.h"

/* Asks NCCL about the communicator that the call is given, if it is given one. */
static bool ask_communicator(const struct invocation *invocation, enum function_id question,
                             uint64_t *answer)
{
    const struct call *call = &invocation->call;
    int index = symbol_find_resource(call->symbol, RESOURCE_COMMUNICATOR), value = 0;

    if (index < 0 || call_integer(call, index) == 0 ||
        DEVICE_ASK(invocation->entry->module, question, call_integer(call, index),
                   (uintptr_t)&value) != 0)
        return false;
    *answer = value;
    return true;
}

static bool find_rank(const struct invocation *invocation, uint64_t *rank)
{
    *rank = UINT64_MAX;
    if ((process_settings.rank < 0 || process_settings.rank_is_doubtful) &&
        !ask_communicator(invocation, FN_ncclCommUserRank, rank))
        *rank = call_role(&invocation->call, ROLE_RANK, UINT64_MAX);
    if (*rank == UINT64_MAX)
        *rank = process_settings.rank;
    return *rank != UINT64_MAX;
}

static const char *find_kernel(const struct invocation *invocation)
{
    const struct module *module = invocation->entry->module;
    uint64_t kernel = call_role(&invocation->call, ROLE_KERNEL, 0);
    const char *name = nullptr;

    if (kernel == 0)
        return nullptr;
    if (call_function(&invocation->call)->library == LIBRARY_RUNTIME) {
        /* A failure of our question must not show as the program's last error. */
        last_error_set_aside(module);
        if (DEVICE_ASK(module, FN_cudaFuncGetName, (uintptr_t)&name, kernel) == 0)
            return name;
        DEVICE_ASK(module, FN_cudaGetLastError, 0);
        return nullptr;
    }
    if (DEVICE_ASK(module, FN_cuFuncGetName, (uintptr_t)&name, kernel) == 0 ||
        DEVICE_ASK(module, FN_cuKernelGetName, (uintptr_t)&name, kernel) == 0)
        return name;
    return nullptr;
}

void filter_gather(struct facts *facts, struct invocation *invocation, unsigned options)
{
    *facts = (struct facts){.known = options};
    if (options & OPTION_RANK && !find_rank(invocation, &facts->rank))
        facts->known &= ~OPTION_RANK;
    if (options & OPTION_DEVICE &&
        !ask_communicator(invocation, FN_ncclCommCuDevice, &facts->device))
        facts->device = device_current();
    if (options & OPTION_SIZE)
        facts->bytes = call_size_bytes(&invocation->call);
    if (options & OPTION_KERNEL)
        facts->kernel = find_kernel(invocation);
    if (!facts->kernel)
        facts->known &= ~OPTION_KERNEL;
    if (options & OPTION_SITE)
        facts->site = site_of(invocation);
    if (options & (OPTION_IN | OPTION_AT))
        facts->native_site = site_native_of(invocation);
    if (options & OPTION_AT)
        source_place_prepare(facts->native_site);
}

static bool is_within(const struct site *site, const char *glob)
{
    const uintptr_t *frames;
    size_t count = site_frames(site, &frames);

    for (size_t index = 0; index < count; index++)
        if (source_name_matches(glob, code_name_of_return(frames[index])))
            return true;
    return python_stack_is_in(glob);
}

bool filter_passes(const struct live_rule *live, const struct facts *facts)
{
    const struct rule *rule = &live->rule;
    unsigned filters = rule->options & OPTION_FILTERS;

    return (filters & ~facts->known) == 0 &&
           (!(filters & OPTION_SITE) || site_id(facts->site) == rule->site) &&
           (!(filters & OPTION_RANK) || facts->rank == rule->rank) &&
           (!(filters & OPTION_DEVICE) || facts->device == rule->device) &&
           (!(filters & OPTION_SIZE) ||
            (facts->bytes >= rule->min_bytes && facts->bytes <= rule->max_bytes)) &&
           (!(filters & OPTION_THREAD) || pthread_equal(live->thread, pthread_self())) &&
           (!(filters & OPTION_PROCESS) || strcasecmp(rule->process, process_name()) == 0) &&
           (!(filters & OPTION_KERNEL) || source_name_matches(rule->kernel, facts->kernel)) &&
           (!(filters & OPTION_AT) || python_stack_is_at(rule->at_file, rule->at_line) ||
            source_place_matches(facts->native_site, rule->at_file, rule->at_line)) &&
           (!(filters & OPTION_IN) || is_within(facts->native_site, rule->in));
}
