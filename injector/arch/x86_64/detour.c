#include "detour.h"

#include <Zydis/Zydis.h>
#include <string.h>

constexpr int OPCODE_JUMP = 0xe9;

struct writer {
    uint8_t *at, *end;
    const char *problem;
};

static void write_bytes(struct writer *writer, const void *bytes, size_t size)
{
    if (size > (size_t)(writer->end - writer->at)) {
        writer->problem = "its first instructions are too long to move";
        return;
    }
    memcpy(writer->at, bytes, size);
    writer->at += size;
}

#define WRITE(writer, ...)                                                                         \
    write_bytes(writer, (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))

/* Writes the displacement to `target` of an instruction that has `trailing` more bytes. */
static void write_displacement(struct writer *writer, uintptr_t target, size_t trailing)
{
    intptr_t distance = (intptr_t)(target - (uintptr_t)writer->at - sizeof(int32_t) - trailing);
    int32_t displacement = (int32_t)distance;

    if (displacement != distance)
        writer->problem = "there is no free memory near enough to it";
    write_bytes(writer, &displacement, sizeof displacement);
}

static void write_jump(struct writer *writer, uintptr_t target)
{
    WRITE(writer, OPCODE_JUMP);
    write_displacement(writer, target, 0);
}

/* The callee must return into the function itself, where the unwinder knows the frame. */
static void write_call(struct writer *writer, uintptr_t target, uintptr_t return_address)
{
    uint32_t low = (uint32_t)return_address, high = return_address >> 32;

    WRITE(writer, 0x68); /* push $low */
    write_bytes(writer, &low, sizeof low);
    WRITE(writer, 0xc7, 0x44, 0x24, 0x04); /* movl $high, 4(%rsp) */
    write_bytes(writer, &high, sizeof high);
    write_jump(writer, target);
}

static void move_branch(struct writer *writer, const ZydisDecodedInstruction *instruction,
                        const uint8_t *from, const uint8_t *function)
{
    uintptr_t next = (uintptr_t)from + instruction->length;
    uintptr_t target = next + instruction->raw.imm[0].value.s;

    if (target - (uintptr_t)function < DETOUR_PATCH_BYTES) {
        writer->problem = "it branches into its own first bytes";
    } else if (instruction->mnemonic == ZYDIS_MNEMONIC_CALL) {
        write_call(writer, target, next);
    } else if (instruction->mnemonic == ZYDIS_MNEMONIC_JMP) {
        write_jump(writer, target);
    } else if (instruction->opcode >> 4 == 0x7 || instruction->opcode >> 4 == 0x8) {
        WRITE(writer, 0x0f, 0x80 | (instruction->opcode & 0xf)); /* the same condition, near */
        write_displacement(writer, target, 0);
    } else {
        writer->problem = "it starts with a branch that has no long form";
    }
}

static void move(struct writer *writer, const ZydisDecodedInstruction *instruction,
                 const uint8_t *from, const uint8_t *function)
{
    if (instruction->mnemonic == ZYDIS_MNEMONIC_INT3) {
        writer->problem = "a debugger has a breakpoint at its entry; set it after main starts";
    } else if (instruction->raw.imm[0].is_relative) {
        move_branch(writer, instruction, from, function);
    } else if (instruction->attributes & ZYDIS_ATTRIB_IS_RELATIVE) {
        size_t leading = instruction->raw.disp.offset;
        size_t trailing = instruction->length - leading - sizeof(int32_t);

        write_bytes(writer, from, leading);
        write_displacement(
            writer, (uintptr_t)from + instruction->length + instruction->raw.disp.value, trailing);
        write_bytes(writer, from + instruction->length - trailing, trailing);
    } else {
        write_bytes(writer, from, instruction->length);
    }
}

static bool is_padding(const ZydisDecodedInstruction *instruction)
{
    return instruction->mnemonic == ZYDIS_MNEMONIC_NOP ||
           instruction->mnemonic == ZYDIS_MNEMONIC_INT3;
}

const char *detour_build(uint8_t *detour, struct hook *hook, const uint8_t *function)
{
    struct writer writer = {detour, detour + DETOUR_BYTES, nullptr};
    uintptr_t hook_address = (uintptr_t)hook;
    const uint8_t *from = function;
    bool has_ended = false;
    ZydisDecoder decoder;

    WRITE(&writer, 0x49, 0xbb); /* movabs $hook, %r11 */
    write_bytes(&writer, &hook_address, sizeof hook_address);
    WRITE(&writer, 0x41, 0xff, 0x23, 0xcc, 0xcc, 0xcc); /* jmp *(%r11), and padding */
    hook->original = (void (*)(void))writer.at;

    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    while (from < function + DETOUR_PATCH_BYTES) {
        ZydisDecodedInstruction instruction;

        if (ZYAN_FAILED(ZydisDecoderDecodeInstruction(&decoder, nullptr, from,
                                                      ZYDIS_MAX_INSTRUCTION_LENGTH, &instruction)))
            return "its first instructions cannot be decoded";
        if (has_ended && !is_padding(&instruction))
            return "it is shorter than a jump";
        if (!has_ended)
            move(&writer, &instruction, from, function);
        has_ended |= instruction.mnemonic == ZYDIS_MNEMONIC_RET ||
                     instruction.mnemonic == ZYDIS_MNEMONIC_JMP;
        from += instruction.length;
    }
    write_jump(&writer, (uintptr_t)from);
    if (detour - function - DETOUR_PATCH_BYTES != (int32_t)(detour - function - DETOUR_PATCH_BYTES))
        return "there is no free memory near enough to it";
    return writer.problem;
}

void detour_install(const uint8_t *detour, uint8_t *function)
{
    int32_t displacement = (int32_t)(detour - function - DETOUR_PATCH_BYTES);
    uint64_t word;

    /* One store, so that no other thread meets half a jump. */
    memcpy(&word, function, sizeof word);
    word = word >> 40 << 40 | (uint64_t)(uint32_t)displacement << 8 | OPCODE_JUMP;
    memcpy(function, &word, sizeof word);
}

const void *detour_of(const uint8_t *function)
{
    int32_t displacement;

    memcpy(&displacement, function + 1, sizeof displacement);
    return function[0] == OPCODE_JUMP ? function + DETOUR_PATCH_BYTES + displacement : nullptr;
}
