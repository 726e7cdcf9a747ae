/* Reads one instruction, and hands it to the code that knows its opcode. */
#include "decode/decoder.h"

#include <string.h>

/* Any other opcode is looked for in the tables of rows. */
static const struct {
    const char *opcodes;
    lowering *lower;
} lowerings[] = {
    {"mov", lower_move},
    {"ld|ldu|st", lower_load_or_store},
    {"setp|set", lower_comparison},
    {"bra|brx", lower_branch},
    {"cvt", lower_conversion},
    {"cvta|isspacep", lower_address_conversion},
    {"selp|slct", lower_selection},
    {"addc|subc|madc", lower_carried},
    {"atom|red", lower_atomic},
    {"cp", lower_copy},
    {"mbarrier", lower_mbarrier},
    {"tex", lower_texture},
    {"suld|sust", lower_surface},
    {"mma|wmma", lower_matrix},
    {"ldmatrix|stmatrix", lower_tile_transfer},
    {"call", lower_call},
    {"ret|exit|trap|brkpt", lower_end},
    {"bar|barrier", lower_barrier},
    {"shfl", lower_shuffle},
    {"vote", lower_vote},
    {"match", lower_match},
    {"redux", lower_reduction},
    {"activemask", lower_active_mask},
    {"nanosleep", lower_sleep},
    {"membar|fence|prefetch|prefetchu|applypriority|discard|createpolicy|griddepcontrol|pmevent",
     lower_hint},
};

void refuse(struct decoder *decoder)
{
    longjmp(decoder->refusal, 1);
}

int take(struct instruction *instruction, const char *words)
{
    for (uint32_t index = 0; index < instruction->modifier_count; index++) {
        int which = slice_among(instruction->modifiers[index], words);

        if (which >= 0) {
            instruction->modifiers[index] = instruction->modifiers[--instruction->modifier_count];
            return which;
        }
    }
    return -1;
}

static struct number read_product(struct reader *reader)
{
    struct number product = reader_number(reader);

    while (reader_accept(reader, '*'))
        product.bits *= reader_number(reader).bits;
    return product;
}

static void read_scalar(struct decoder *decoder, struct operand *operand)
{
    struct reader *reader = &decoder->reader;

    operand->is_negated = reader_accept(reader, '!');
    if (reader->token.kind == TOKEN_NAME) {
        operand->name = reader_name(reader);
        if (reader->token.kind == TOKEN_WORD)
            operand->part = reader_take(reader).text;
    } else {
        operand->kind = OPERAND_NUMBER;
        operand->number = read_product(reader);
    }
    while (reader_accept(reader, '+') || reader_sees(reader, '-'))
        operand->number.bits += read_product(reader).bits;
    /* PTX has all of C's operators for constants, but compilers use none. */
    REQUIRE(decoder,
            reader->token.kind != TOKEN_SIGN || !strchr("/<>&^?", *reader->token.text.start));
}

static struct operand read_operand(struct decoder *decoder, int depth)
{
    static const char OPENING[] = "{[(", CLOSING[] = "}])";
    struct reader *reader = &decoder->reader;
    struct operand operand = {};

    for (int index = 0; depth < 2 && !operand.kind && OPENING[index]; index++) {
        if (!reader_accept(reader, OPENING[index]))
            continue;
        operand.kind = OPERAND_VECTOR + index;
        while (!reader_accept(reader, CLOSING[index])) {
            if (operand.count > 0)
                reader_expect(reader, ',');

            struct operand item = read_operand(decoder, depth + 1);

            *ARENA_APPEND(decoder->scratch, operand.items, operand.count) = item;
        }
    }
    if (!operand.kind)
        read_scalar(decoder, &operand);
    if (reader_accept(reader, '|')) {
        operand.partner = arena_take(decoder->scratch, sizeof operand);
        read_scalar(decoder, operand.partner);
    }
    return operand;
}

static void read_instruction(struct decoder *decoder, struct instruction *instruction)
{
    struct reader *reader = &decoder->reader;

    instruction->opcode = reader_name(reader);
    while (reader->token.kind == TOKEN_WORD) {
        struct slice word = reader_take(reader).text;
        enum type type = type_named(word);

        REQUIRE(decoder,
                instruction->type_count < MAX_TYPES && instruction->modifier_count < MAX_MODIFIERS);
        if (type)
            instruction->types[instruction->type_count++] = type;
        else
            instruction->modifiers[instruction->modifier_count++] = word;
    }
    while (!reader_accept(reader, ';')) {
        if (instruction->operand_count > 0)
            reader_expect(reader, ',');
        REQUIRE(decoder, instruction->operand_count < MAX_OPERANDS);
        instruction->operands[instruction->operand_count++] = read_operand(decoder, 0);
    }
}

static void lower(struct decoder *decoder)
{
    struct instruction instruction = {};
    lowering *chosen = lower_arithmetic;

    read_instruction(decoder, &instruction);
    for (size_t index = 0;
         chosen == lower_arithmetic && index < sizeof lowerings / sizeof *lowerings; index++)
        if (slice_among(instruction.opcode, lowerings[index].opcodes) >= 0)
            chosen = lowerings[index].lower;
    chosen(decoder, &instruction);
    REQUIRE(decoder, instruction.modifier_count == 0);
}

static void emit_unsupported(struct decoder *decoder, const char *start)
{
    constexpr size_t LONGEST_TEXT = 100;
    struct arena *lasting = &decoder->function->symbol->module->arena;
    size_t length = strcspn(start, ";\n");
    char *text = arena_text(lasting, start, length < LONGEST_TEXT ? length : LONGEST_TEXT);

    for (char *tab = text; (tab = strchr(tab, '\t'));)
        if (tab > text && tab[-1] == ' ')
            memmove(tab, tab + 1, strlen(tab));
        else
            *tab = ' ';
    emit(decoder, run_unsupported)->data = text;
    reader_seek(&decoder->reader, start);
    reader_skip_statement(&decoder->reader);
}

void instruction_decode(struct decoder *decoder)
{
    struct reader *reader = &decoder->reader;
    struct jump *volatile around = nullptr;
    const char *volatile start = reader->token.text.start;
    volatile uint32_t op_count = decoder->op_count;

    reader->statement = start;
    decoder->guard = REF_ZERO;
    decoder->is_guard_negated = true;
    if (setjmp(decoder->refusal)) {
        decoder->op_count = op_count;
        emit_unsupported(decoder, start);
    } else {
        if (reader_accept(reader, '@')) {
            decoder->is_guard_negated = reader_accept(reader, '!');
            decoder->guard =
                source(decoder, &(struct operand){.name = reader_name(reader)}, TYPE_pred);
            if (!slice_is(reader->token.text, "bra"))
                around = emit_jump(decoder, decoder->guard, !decoder->is_guard_negated,
                                   (struct slice){});
            start = reader->token.text.start;
            op_count = decoder->op_count;
        }
        lower(decoder);
    }
    reader->statement = nullptr;
    if (around)
        around->op = decoder->op_count;
}
