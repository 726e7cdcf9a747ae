#include "device/device.h"

#include "base/notice.h"
#include "base/process.h"
#include "driver.h"
#include "intercept/modules.h"
#include "intercept/routes.h"
#include "simulator.h"
#include "stack/code_name.h"
#include "stack/site.h"

static_assert((int)SETTINGS_MAX_DEVICES == SIMULATOR_MAX_DEVICES, "FAULT_DEVICE=sim:N");

static _Atomic enum device_choice choice = DEVICE_AUTO;
static atomic_uint driver_copy;
static uint64_t (*replacement)(struct invocation *);

void device_start(void)
{
    if (process_settings.device == DEVICE_SIM)
        choice = DEVICE_SIM;
    else if (process_settings.device == DEVICE_GPU || driver_is_in_kernel())
        choice = DEVICE_GPU;
    if (choice == DEVICE_GPU)
        return;
    simulator_start(process_settings.device_count, !process_settings.skips_kernels);
    routes_watch(WATCH_SIMULATED);
}

void device_note_module(const struct module *module)
{
    if (module->has_library[LIBRARY_DRIVER])
        driver_copy = module->copy;
    if (module->has_library[LIBRARY_RUNTIME])
        simulator_note_runtime(module->copy, module->version);
}

const struct module *device_driver(void)
{
    const struct module *module = modules_get(driver_copy);

    return module && module->has_library[LIBRARY_DRIVER] ? module : nullptr;
}

void device_replace(uint64_t (*call)(struct invocation *))
{
    choice = DEVICE_SIM;
    replacement = call;
}

bool device_choose(void)
{
    static thread_local bool is_choosing;

    /* First, since another thread may have chosen meanwhile, and would simulate the answer. */
    if (is_choosing)
        return false;
    if (choice != DEVICE_AUTO)
        return true;
    is_choosing = true;

    enum device_choice found = driver_is_installed() ? DEVICE_GPU : DEVICE_SIM;

    is_choosing = false;
    atomic_compare_exchange_strong(&choice, &(enum device_choice){DEVICE_AUTO}, found);
    if (choice == DEVICE_GPU)
        routes_unwatch(WATCH_SIMULATED);
    return true;
}

bool device_is_simulated(void)
{
    return choice == DEVICE_SIM;
}

bool device_may_be_simulated(void)
{
    return choice != DEVICE_GPU;
}

static void say_unmodelled(struct invocation *invocation)
{
    static atomic_bool is_said[FUNCTION_COUNT];

    if (!atomic_exchange(&is_said[invocation->call.symbol->function], true))
        notice("the simulated device does not model %s, so it fails with \"not supported\"",
               function_name(call_function(&invocation->call)));
    invocation->is_unmodelled = true;
}

static void say_remark(struct invocation *invocation)
{
    struct simulator_remark remark;
    char caller[400];

    while (simulator_take_remark(&remark)) {
        invocation->read_uncomputed |= remark.kind == REMARK_UNCOMPUTED;
        code_name_describe_caller(site_of(invocation), caller, sizeof caller);
        notice("%s in %s: %s", function_name(call_function(&invocation->call)), caller,
               remark.text);
    }
}

static uint64_t call_beneath(struct invocation *invocation)
{
    uint64_t traits = call_function(&invocation->call)->traits;
    enum simulator_answer answer = SIMULATOR_DECLINED;
    uint64_t result = 0;

    if (device_is_simulated() || (device_may_be_simulated() && traits & TRAIT_GLUE))
        answer = simulator_call(&invocation->call, &result);
    /* The runtime probes the driver even to find an error's text, and does without. */
    if (answer == SIMULATOR_UNMODELLED && !invocation->nested)
        say_unmodelled(invocation);
    if (answer != SIMULATOR_DECLINED)
        say_remark(invocation);
    if (answer == SIMULATOR_DECLINED)
        result = hook_forward(&invocation->entry->hook, invocation->call.words);
    return result;
}

uint64_t device_call(struct invocation *invocation)
{
    uint64_t result = replacement ? replacement(invocation) : call_beneath(invocation);

    return call_function(&invocation->call)->traits & TRAIT_NO_STATUS ? result : (uint32_t)result;
}

int device_ask(const struct module *module, enum function_id function, const uint64_t *arguments,
               size_t count)
{
    const struct module *owner =
        catalog_functions[function].library == LIBRARY_DRIVER ? device_driver() : module;
    const struct entry *entry = owner ? module_entry(owner, function) : nullptr;
    uint64_t result = -1;
    struct call call;

    if (!entry && !device_is_simulated())
        return -1;
    call.copy = owner ? owner->copy : 0;
    call.symbol = entry ? entry->symbol
                        : catalog_find_symbol(function_name(&catalog_functions[function]), CUDA_13);
    memset(call.words, 0, (CALL_REGISTER_WORDS + call.symbol->stack_words) * sizeof *call.words);
    for (size_t index = 0; index < count && index < call.symbol->parameter_count; index++)
        call.words[symbol_parameter(call.symbol, index)->word] = arguments[index];
    hook_thread.depth++;
    if ((!device_is_simulated() || simulator_call(&call, &result) == SIMULATOR_DECLINED) && entry)
        result = hook_forward(&entry->hook, call.words);
    hook_thread.depth--;
    return (int)result;
}

/* -1 for a thread with no context. */
static int device_of_context(void)
{
    int device = 0;

    return DEVICE_ASK(nullptr, FN_cuCtxGetDevice, (uintptr_t)&device) == 0 ? device : -1;
}

int device_current(void)
{
    int device = device_of_context();

    return device < 0 ? 0 : device % DEVICE_LIMIT;
}

bool device_has_context(void)
{
    return device_of_context() >= 0;
}
