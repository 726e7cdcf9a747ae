#include "rules/screen.h"

#include "base/process.h"
#include "hash.h"
#include "intercept/patch.h"
#include "stack/python_frames.h"
#include "stack/stack_cache.h"

#include <stdlib.h>

constexpr int VERDICT_BITS = 7;
constexpr uint64_t PASSED_MASK = (1 << SCREEN_MAX_RULES) - 1;
constexpr int STACK_FILTERS = OPTION_SITE | OPTION_IN | OPTION_AT;

/* Never freed, since it is read with no lock. One is made for each symbol that the program calls
 * under each set of rules, and none while a test or a sweep watches every call. */
struct screen {
    unsigned generation;
    unsigned filters; /* of all its rules */
    unsigned rule_count;
    int size_word, kernel_word; /* -1 if the size takes more than reading one word */
    struct {
        struct counter *counter;
        uint64_t min_bytes, max_bytes;
    } rules[SCREEN_MAX_RULES];
    /* A key, with the rules that pass in its low bits. */
    _Atomic uint64_t verdicts[1 << VERDICT_BITS];
};

static struct screen *_Atomic screens[SYMBOL_COUNT];
static atomic_uint generation, unloadings;
static struct function_set switching, unloading; /* filled before a rule needs them */

/* Valid while its generation is the current one, which is never 0. */
static thread_local struct {
    unsigned generation, device;
} current;

[[gnu::noinline]] static uint64_t size_of(const struct symbol *symbol, const uint64_t *registers,
                                          void *const *return_slot)
{
    struct call call;

    call.symbol = symbol;
    hook_gather_words(call.words, registers, return_slot, symbol->stack_words);
    return call_size_bytes(&call);
}

/* 0 if the call has to be looked at more closely. */
[[gnu::always_inline]] static inline uint64_t key_of(const struct screen *screen,
                                                     const struct symbol *symbol,
                                                     const uint64_t *registers,
                                                     void *const *return_slot)
{
    uint64_t key = 1;

    if (screen->filters & OPTION_SIZE) {
        uint64_t bytes = screen->size_word >= 0 ? registers[screen->size_word]
                                                : size_of(symbol, registers, return_slot);

        for (unsigned index = 0; index < screen->rule_count; index++)
            key = 2 * key + (bytes >= screen->rules[index].min_bytes &&
                             bytes <= screen->rules[index].max_bytes);
    }
    if (screen->filters & OPTION_DEVICE) {
        if (current.generation != screen->generation)
            return 0;
        key |= (uint64_t)current.device << 32;
    }
    if (screen->filters & OPTION_KERNEL)
        key += hash_step(registers[screen->kernel_word], unloadings);
    if (screen->filters & STACK_FILTERS) {
        uint32_t site = stack_cache_find(symbol->function, return_slot);

        if (site == 0)
            return 0;
        key += ((uint64_t)site << 40) + python_frames_key();
    }
    return key * 0x9e3779b97f4a7c15 | PASSED_MASK;
}

[[gnu::cold]] static bool give_back(const struct screen *screen, unsigned taken)
{
    for (; taken; taken &= taken - 1)
        counter_give(screen->rules[__builtin_ctz(taken)].counter, 1);
    return false;
}

bool hook_screen(const struct hook *hook, const uint64_t *registers, void *const *return_slot)
{
    const struct symbol *symbol = ((const struct entry *)hook)->symbol;
    const struct screen *screen = screens[symbol - catalog_symbols];

    if (!screen || screen->generation != generation)
        return false;

    uint64_t key = key_of(screen, symbol, registers, return_slot);
    uint64_t verdict = screen->verdicts[key >> (64 - VERDICT_BITS)];
    unsigned passed = verdict & PASSED_MASK;

    if ((verdict | PASSED_MASK) != key)
        return false;
    /* Branches are predicted, where an index made of `passed` would have to be waited for. */
    for (unsigned index = 0; index < screen->rule_count; index++)
        if (passed >> index & 1 && !counter_take(screen->rules[index].counter))
            return give_back(screen, passed & ((1U << index) - 1));
    return true;
}

/* The register word that is the whole of a call's size, or -1. */
static int find_size_word(const struct symbol *symbol)
{
    int word = -1, factors = 0;

    for (unsigned index = 0; index < symbol->parameter_count; index++) {
        const struct parameter *parameter = symbol_parameter(symbol, index);

        factors += parameter->role == ROLE_SIZE || parameter->role == ROLE_EXTENT ||
                   parameter->role == ROLE_DATATYPE;
        if (parameter->role == ROLE_SIZE && parameter->size == sizeof(uint64_t) &&
            parameter->word < CALL_REGISTER_WORDS)
            word = parameter->word;
    }
    return factors == 1 && !(symbol_function(symbol)->traits &
                             (TRAIT_ELEMENTS_OF_2_BYTES | TRAIT_ELEMENTS_OF_4_BYTES))
               ? word
               : -1;
}

static struct screen *screen_create(const struct symbol *symbol, const struct screening *screening)
{
    struct screen *screen = process_allocate(sizeof *screen);
    int kernel = symbol_find_role(symbol, ROLE_KERNEL);

    screen->generation = generation;
    screen->rule_count = screening->rule_count;
    screen->size_word = find_size_word(symbol);
    screen->kernel_word = kernel < 0 ? 0 : symbol_parameter(symbol, kernel)->word;
    for (unsigned index = 0; index < screening->rule_count; index++) {
        const struct live_rule *live = screening->rules[index];

        screen->filters |= live->rule.options & OPTION_FILTERS;
        screen->rules[index].counter = live->count.counter;
        screen->rules[index].min_bytes = live->rule.min_bytes;
        screen->rules[index].max_bytes = live->rule.max_bytes;
    }
    return screen;
}

void screen_learn(const struct invocation *invocation, const struct screening *screening,
                  uint64_t device)
{
    const struct symbol *symbol = invocation->call.symbol;
    struct screen *_Atomic *place = &screens[symbol - catalog_symbols];
    struct screen *screen = *place;

    if (!screen || screen->generation != generation) {
        struct screen *made = screen_create(symbol, screening);

        if (atomic_compare_exchange_strong(place, &screen, made))
            screen = made;
        else
            free(made);
    }
    if (screen->filters & OPTION_DEVICE)
        current = (typeof(current)){screen->generation, device};

    uint64_t key = key_of(screen, symbol, invocation->call.words, invocation->return_slot);
    _Atomic uint64_t *verdict = &screen->verdicts[key >> (64 - VERDICT_BITS)];
    uint64_t learnt = (key & ~PASSED_MASK) | screening->passed;

    if (key && *verdict != learnt)
        *verdict = learnt;
}

void screen_forget_all(void)
{
    generation++;
}

static void add_globs(struct function_set *set, const char *const *globs, size_t count)
{
    struct error none_matches;

    if (function_set_next(set, 0) == FUNCTION_COUNT)
        for (size_t index = 0; index < count; index++)
            (void)function_set_select(set, globs[index], &none_matches);
}

void screen_add_upsetting(struct function_set *functions, unsigned options)
{
    static const char *const switches[] = {
        "cuda*Set*Device", "cudaSetValidDevices", "cudaDeviceReset", "cudaThreadExit",
        "cuCtxSetCurrent", "cuCtxP*Current",      "cu*CtxCreate",    "cu*CtxDe*"};
    static const char *const unloads[] = {"cu*Unload", "cu*CtxDe*", "cudaDeviceReset",
                                          "cuDevicePrimaryCtxRe[ls]e*"};

    if (options & OPTION_DEVICE) {
        add_globs(&switching, switches, sizeof switches / sizeof *switches);
        function_set_join(functions, &switching);
    }
    if (options & OPTION_KERNEL) {
        add_globs(&unloading, unloads, sizeof unloads / sizeof *unloads);
        function_set_add(&unloading, FN___cudaUnregisterFatBinary);
        function_set_join(functions, &unloading);
    }
}

static bool takes_floats(enum function_id function)
{
    static struct function_set found;

    if (function_set_next(&found, 0) < FUNCTION_COUNT)
        return function_set_has(&found, function);
    for (const struct symbol *each = catalog_symbols; each < catalog_symbols + SYMBOL_COUNT; each++)
        for (unsigned index = 0; index < each->parameter_count; index++)
            if (symbol_parameter(each, index)->word >= HOOK_INTEGER_WORDS &&
                symbol_parameter(each, index)->word < CALL_REGISTER_WORDS)
                function_set_add(&found, each->function);
    return function_set_has(&found, function);
}

/* It cannot ask NCCL about a communicator. */
bool screen_suits(enum function_id function, unsigned options, unsigned rule_count)
{
    return rule_count <= SCREEN_MAX_RULES && !(options & OPTION_THREAD) &&
           !(options & (OPTION_RANK | OPTION_DEVICE) &&
             catalog_functions[function].library == LIBRARY_NCCL) &&
           !takes_floats(function);
}

bool screen_is_upset_by(enum function_id function)
{
    return function_set_has(&switching, function) || function_set_has(&unloading, function);
}

void screen_note_call(enum function_id function)
{
    if (function_set_has(&switching, function))
        current.generation = 0;
    if (function_set_has(&unloading, function))
        unloadings++;
}
