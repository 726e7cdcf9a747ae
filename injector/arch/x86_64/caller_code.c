#include "arch/caller_code.h"

#include <Zydis/Zydis.h>

constexpr int INSTRUCTION_BUDGET = 8000;
constexpr int PATH_LIMIT = 256;
constexpr int COMPARISON_REACH = 4;

struct instruction {
    ZydisDecodedInstruction decoded;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

/* A place in the code that a search has reached. */
struct path {
    uintptr_t address;
    size_t frame;
};

struct search {
    const uintptr_t *returns;
    size_t return_count;
    struct path paths[PATH_LIMIT];
    unsigned path_count;
    unsigned budget;
    bool has_stored;
};

static bool decode(uintptr_t address, struct instruction *instruction)
{
    ZydisDecoder decoder;

    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    return ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, (const void *)address,
                                               ZYDIS_MAX_INSTRUCTION_LENGTH, &instruction->decoded,
                                               instruction->operands));
}

static bool is_status_register(ZydisRegister name)
{
    return ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name) == ZYDIS_REGISTER_RAX;
}

static bool touches_status(const struct instruction *instruction, ZydisOperandActions actions)
{
    for (unsigned index = 0; index < instruction->decoded.operand_count; index++) {
        const ZydisDecodedOperand *operand = &instruction->operands[index];

        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER && (operand->actions & actions) &&
            is_status_register(operand->reg.value))
            return true;
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY && (actions & ZYDIS_OPERAND_ACTION_READ) &&
            (is_status_register(operand->mem.base) || is_status_register(operand->mem.index)))
            return true;
    }
    return false;
}

static bool reads_status(const struct instruction *instruction)
{
    const ZydisDecodedOperand *operands = instruction->operands;
    ZydisMnemonic mnemonic = instruction->decoded.mnemonic;
    bool only_clears = mnemonic == ZYDIS_MNEMONIC_XOR &&
                       operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER &&
                       operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER &&
                       operands[0].reg.value == operands[1].reg.value;

    return mnemonic != ZYDIS_MNEMONIC_NOP && !only_clears &&
           touches_status(instruction, ZYDIS_OPERAND_ACTION_MASK_READ);
}

/* Unoptimised code stores the status, and may load it again, before it compares. */
static enum status_use use_from(uintptr_t address)
{
    struct instruction instruction;

    for (unsigned count = 0; count < COMPARISON_REACH && decode(address, &instruction); count++) {
        ZydisMnemonic mnemonic = instruction.decoded.mnemonic;

        if (mnemonic == ZYDIS_MNEMONIC_CMP || mnemonic == ZYDIS_MNEMONIC_TEST)
            return STATUS_USE_TESTED;
        if (mnemonic != ZYDIS_MNEMONIC_MOV)
            break;
        address += instruction.decoded.length;
    }
    return STATUS_USE_KEPT;
}

static bool search_add(struct search *search, uintptr_t address, size_t frame)
{
    for (unsigned index = 0; index < search->path_count; index++)
        if (search->paths[index].address == address && search->paths[index].frame == frame)
            return true;
    if (search->path_count == PATH_LIMIT)
        return false;
    search->paths[search->path_count++] = (struct path){address, frame};
    return true;
}

/* Adds where `instruction` leads to the search. False if that cannot be known. */
static bool search_branch(struct search *search, struct path at,
                          const struct instruction *instruction)
{
    ZyanU64 target;

    if (instruction->decoded.meta.category == ZYDIS_CATEGORY_RET)
        return at.frame + 1 < search->return_count &&
               search_add(search, search->returns[at.frame + 1], at.frame + 1);
    /* A jump through a fixed word is a tail call to another module, which reads no status. */
    if (instruction->operands[0].type == ZYDIS_OPERAND_TYPE_MEMORY)
        return instruction->operands[0].mem.base == ZYDIS_REGISTER_RIP;
    return ZYAN_SUCCESS(ZydisCalcAbsoluteAddress(&instruction->decoded, instruction->operands,
                                                 at.address, &target)) &&
           search_add(search, target, at.frame);
}

enum sighting { SIGHTING_NONE, SIGHTING_FOUND, SIGHTING_PATH_ENDS };

/* Looks at one instruction. `next` is the address after it. */
typedef enum sighting looker(const struct instruction *instruction, uintptr_t next, int64_t goal);

static bool path_may_reach(struct search *search, struct path at, looker *look, int64_t goal)
{
    struct instruction instruction;

    for (; search->budget > 0 && decode(at.address, &instruction); search->budget--) {
        ZydisInstructionCategory category = instruction.decoded.meta.category;
        ZydisMnemonic mnemonic = instruction.decoded.mnemonic;
        uintptr_t next = at.address + instruction.decoded.length;
        enum sighting sighting = look(&instruction, next, goal);

        if (sighting != SIGHTING_NONE)
            return sighting == SIGHTING_FOUND;
        if (category == ZYDIS_CATEGORY_RET || mnemonic == ZYDIS_MNEMONIC_HLT ||
            mnemonic == ZYDIS_MNEMONIC_UD2)
            return false;
        if ((category == ZYDIS_CATEGORY_UNCOND_BR || category == ZYDIS_CATEGORY_COND_BR) &&
            !search_branch(search, at, &instruction))
            return true;
        if (category == ZYDIS_CATEGORY_UNCOND_BR)
            return false;
        /* Each call starts a path of its own, so that no long stretch of code is read twice. */
        if (category == ZYDIS_CATEGORY_CALL)
            return !search_add(search, next, at.frame);
        at.address = next;
    }
    return true;
}

/* False only if no path through the function, from `start`, comes to what `look` looks for. */
static bool may_reach(uintptr_t start, looker *look, int64_t goal)
{
    struct search search = {.budget = INSTRUCTION_BUDGET};

    search_add(&search, start, 0);
    for (unsigned index = 0; index < search.path_count; index++)
        if (path_may_reach(&search, search.paths[index], look, goal))
            return true;
    return false;
}

static enum sighting look_for_call(const struct instruction *instruction, uintptr_t next,
                                   int64_t return_address)
{
    return instruction->decoded.meta.category == ZYDIS_CATEGORY_CALL &&
                   next == (uintptr_t)return_address
               ? SIGHTING_FOUND
               : SIGHTING_NONE;
}

bool call_may_be_in_loop(uintptr_t return_address)
{
    return may_reach(return_address, look_for_call, (int64_t)return_address);
}

static bool is_local(const ZydisDecodedOperand *operand)
{
    return operand->type == ZYDIS_OPERAND_TYPE_MEMORY && operand->mem.base == ZYDIS_REGISTER_RBP &&
           operand->mem.index == ZYDIS_REGISTER_NONE && operand->mem.disp.value < 0;
}

static enum sighting look_for_read(const struct instruction *instruction, uintptr_t, int64_t local)
{
    for (unsigned index = 0; index < instruction->decoded.operand_count; index++) {
        const ZydisDecodedOperand *operand = &instruction->operands[index];

        if (is_local(operand) && operand->mem.disp.value == local)
            return operand->actions == ZYDIS_OPERAND_ACTION_WRITE ? SIGHTING_PATH_ENDS
                                                                  : SIGHTING_FOUND;
    }
    return SIGHTING_NONE;
}

/* Unoptimised code stores a status even in a variable that it never reads. */
static bool is_dead_store(const struct instruction *instruction, uintptr_t address)
{
    const ZydisDecodedOperand *target = &instruction->operands[0];

    return instruction->decoded.mnemonic == ZYDIS_MNEMONIC_MOV && is_local(target) &&
           !may_reach(address + instruction->decoded.length, look_for_read, target->mem.disp.value);
}

static enum status_use follow(struct search *search, struct path at)
{
    struct instruction instruction;

    for (; search->budget > 0 && decode(at.address, &instruction); search->budget--) {
        ZydisInstructionCategory category = instruction.decoded.meta.category;
        bool leaves = category == ZYDIS_CATEGORY_RET || category == ZYDIS_CATEGORY_UNCOND_BR;

        if (reads_status(&instruction)) {
            if (!is_dead_store(&instruction, at.address))
                return use_from(at.address);
            search->has_stored = true;
        }
        if (category == ZYDIS_CATEGORY_CALL ||
            touches_status(&instruction, ZYDIS_OPERAND_ACTION_WRITE))
            return STATUS_USE_DROPPED;
        if ((leaves || category == ZYDIS_CATEGORY_COND_BR) &&
            !search_branch(search, at, &instruction))
            break;
        if (leaves)
            return STATUS_USE_DROPPED;
        at.address += instruction.decoded.length;
    }
    return STATUS_USE_KEPT;
}

enum status_use status_use_at(const uintptr_t *returns, size_t count)
{
    struct search search = {returns, count, .budget = INSTRUCTION_BUDGET};

    if (count == 0)
        return STATUS_USE_KEPT;
    search_add(&search, returns[0], 0);
    for (unsigned index = 0; index < search.path_count; index++) {
        enum status_use use = follow(&search, search.paths[index]);

        if (use != STATUS_USE_DROPPED)
            return use;
    }
    return search.has_stored ? STATUS_USE_STORED : STATUS_USE_DROPPED;
}
