/* Jumps, calls, barriers, and the instructions at which the lanes of a warp meet. */
#include "decode/decoder.h"

struct jump *emit_jump(struct decoder *decoder, ref predicate, bool inverts, struct slice label)
{
    struct jump *jump = arena_take(decoder->scratch, sizeof *jump);
    struct op *op = emit(decoder, predicate == REF_ZERO && inverts ? run_jump : run_branch);

    *jump = (struct jump){decoder->scope, label, 0};
    op->operands[1] = predicate;
    op->inverts = inverts;
    op->jumps = true;
    op->data = jump;
    return jump;
}

static const struct binding *named(struct decoder *decoder, const struct operand *operand)
{
    REQUIRE(decoder, operand->kind == OPERAND_NAME && operand->name.length);

    const struct binding *binding = scope_find(decoder, decoder->scope, operand->name);

    if (!binding)
        reader_fail(&decoder->reader, "'%.*s' is not declared", SLICE_ARGUMENTS(operand->name));
    return binding;
}

void lower_branch(struct decoder *decoder, struct instruction *instruction)
{
    const struct operand *operands = instruction->operands;

    take(instruction, "uni");
    if (slice_is(instruction->opcode, "bra")) {
        REQUIRE(decoder, instruction->operand_count == 1 && operands->name.length);
        emit_jump(decoder, decoder->guard, decoder->is_guard_negated, operands->name);
        return;
    }

    const struct binding *list = named(decoder, &operands[1]);
    ref chosen = source(decoder, operands, TYPE_u32);

    REQUIRE(decoder, take_flag(instruction, "idx") && list->targets);
    for (uint32_t index = 0; index < list->size; index++)
        emit_jump(decoder, COMPUTE(decoder, ROW_eq32, chosen, number32(decoder, index)), false,
                  list->targets[index]);
    emit(decoder, run_trap);
}

static void add_slots(struct decoder *decoder, struct call_site *site, const struct operand *list)
{
    for (uint32_t index = 0; index < list->count; index++) {
        const struct binding *binding = named(decoder, &list->items[index]);

        REQUIRE(decoder, binding->kind == BOUND_LOCAL);
        site->slots[site->count++] = (struct slot){binding->value, binding->size};
    }
}

void lower_call(struct decoder *decoder, struct instruction *instruction)
{
    static const struct operand none;
    bool has_results = instruction->operands->kind == OPERAND_LIST;
    const struct operand *results = has_results ? instruction->operands : &none;
    const struct operand *callee = instruction->operands + has_results;
    const struct operand *arguments = callee[1].kind == OPERAND_LIST ? &callee[1] : &none;
    const struct binding *binding = named(decoder, callee);
    struct call_site *site =
        arena_take(&decoder->function->symbol->module->arena,
                   sizeof *site + (results->count + arguments->count) * sizeof *site->slots);
    ref pointer = REF_ZERO;

    take(instruction, "uni");
    site->result_count = results->count;
    add_slots(decoder, site, results);
    add_slots(decoder, site, arguments);
    if (binding->kind == BOUND_SYMBOL) {
        REQUIRE(decoder, binding->symbol->kind == SYMBOL_FUNCTION);
        site->callee = linker_function(decoder->linker, binding->symbol);
    } else {
        pointer = source(decoder, callee, TYPE_u64);
        linker_take_all_functions(decoder->linker);
    }

    struct op *op = emit(decoder, run_call);

    op->operands[1] = pointer;
    op->data = site;
    op->polls = true;
}

void lower_end(struct decoder *decoder, struct instruction *instruction)
{
    bool is_kernel = decoder->function->symbol->kind == SYMBOL_KERNEL;
    handler *const ends[] = {is_kernel ? run_exit : run_return, run_exit, run_trap, run_trap};

    take(instruction, "uni");
    emit(decoder, ends[slice_among(instruction->opcode, "ret|exit|trap|brkpt")]);
}

static ref emit_reading(struct decoder *decoder, handler *run)
{
    ref result = temporary(decoder, WIDTH_32);

    set_values(emit(decoder, run), &result, 1, true);
    return result;
}

/* Returns the meeting's op. Its results are in new registers. */
static struct op *emit_meeting(struct decoder *decoder, handler *inner, ref offered,
                               const struct operand *members)
{
    const ref rows[] = {temporary(decoder, WIDTH_32), temporary(decoder, WIDTH_PREDICATE), offered,
                        source(decoder, members, TYPE_b32)};
    struct op *op = emit(decoder, run_meeting);

    set_values(op, rows, 4, false);
    op->outputs = 3;
    op->inner = inner;
    return op;
}

void emit_warp_barrier(struct decoder *decoder, const struct operand *members)
{
    emit_meeting(decoder, run_nothing, REF_ZERO, members);
}

static ref is_zero(struct decoder *decoder, ref value, bool inverts)
{
    ref result = COMPUTE(decoder, ROW_eq32, value, REF_ZERO);

    last_op(decoder)->inverts = inverts;
    return result;
}

void lower_barrier(struct decoder *decoder, struct instruction *instruction)
{
    enum { COUNT, ALL, ANY };
    int reduction = take_flag(instruction, "red") ? take(instruction, "popc|and|or") : -1;
    bool reduces = reduction >= 0;
    const struct operand *operands = instruction->operands + reduces;
    bool has_count = instruction->operand_count == 2U + 2 * reduces;
    bool only_arrives = take_flag(instruction, "arrive");

    take(instruction, "sync");
    take(instruction, "cta");
    take(instruction, "aligned");
    REQUIRE(decoder, has_count || instruction->operand_count == 1U + 2 * reduces);
    if (take_flag(instruction, "warp")) {
        emit_warp_barrier(decoder, operands);
        return;
    }

    ref vote = reduces ? source(decoder, &operands[1 + has_count], TYPE_pred) : REF_ZERO;
    const ref rows[] = {REF_ZERO, source(decoder, operands, TYPE_u32),
                        has_count ? source(decoder, &operands[1], TYPE_u32) : REF_ZERO,
                        reduction == ALL ? logic(decoder, LOGIC_NOT, vote, REF_ZERO) : vote};
    struct op *op = emit(decoder, run_barrier);

    set_values(op, rows, 4, false);
    op->inverts = only_arrives;
    if (reduction == COUNT)
        assign(decoder, instruction->operands, emit_reading(decoder, run_barrier_votes), TYPE_u32);
    else if (reduces)
        assign(decoder, instruction->operands,
               is_zero(decoder, emit_reading(decoder, run_barrier_votes), reduction == ANY),
               TYPE_pred);
}

void lower_shuffle(struct decoder *decoder, struct instruction *instruction)
{
    const struct operand *operands = instruction->operands;
    int mode = take(instruction, "up|down|bfly|idx");

    REQUIRE(decoder,
            take_flag(instruction, "sync") && mode >= 0 && instruction->operand_count == 5);

    ref amount = source(decoder, &operands[2], TYPE_b32);
    ref bounds = source(decoder, &operands[3], TYPE_b32);
    struct op *op = emit_meeting(decoder, row_handler(ROW_shuffle),
                                 source(decoder, &operands[1], TYPE_b32), &operands[4]);
    ref is_valid = op->operands[1];

    op->mode = mode;
    op->operands[4] = amount;
    op->operands[5] = bounds;
    assign(decoder, operands, op->operands[0], TYPE_b32);
    if (operands->partner)
        assign(decoder, operands->partner, is_valid, TYPE_pred);
}

void lower_vote(struct decoder *decoder, struct instruction *instruction)
{
    enum { BALLOT, ANY, ALL, UNIFORM };
    const struct operand *operands = instruction->operands;
    int mode = take(instruction, "ballot|any|all|uni");

    REQUIRE(decoder,
            take_flag(instruction, "sync") && mode >= 0 && instruction->operand_count == 3);

    ref yes = number32(decoder, UINT32_MAX);
    ref vote = COMPUTE(decoder, ROW_select32, mode == ALL ? REF_ZERO : yes,
                       mode == ALL ? yes : REF_ZERO, source(decoder, &operands[1], TYPE_pred));
    struct op *op = emit_meeting(decoder, mode == UNIFORM ? run_match : row_handler(ROW_ballot),
                                 vote, &operands[2]);
    ref lanes = op->operands[0];

    op->inverts = mode == UNIFORM;
    if (mode == BALLOT)
        assign(decoder, operands, lanes, TYPE_b32);
    else
        assign(decoder, operands, is_zero(decoder, lanes, mode == ANY), TYPE_pred);
}

void lower_match(struct decoder *decoder, struct instruction *instruction)
{
    const struct operand *operands = instruction->operands;
    int wants_all = take(instruction, "any|all");
    enum type type = instruction->types[0];

    REQUIRE(decoder, take_flag(instruction, "sync") && wants_all >= 0 && type_bytes(type) >= 4 &&
                         instruction->operand_count == 3);

    struct op *op =
        emit_meeting(decoder, run_match, source(decoder, &operands[1], type), &operands[2]);
    ref lanes = op->operands[0];
    ref members = op->operands[MEMBERS];

    op->type = type;
    op->inverts = wants_all;
    if (wants_all) {
        ref are_all_same = is_zero(decoder, lanes, false);

        lanes = COMPUTE(decoder, ROW_select32, members, REF_ZERO, are_all_same);
        if (operands->partner)
            assign(decoder, operands->partner, are_all_same, TYPE_pred);
    }
    assign(decoder, operands, lanes, TYPE_b32);
}

void lower_reduction(struct decoder *decoder, struct instruction *instruction)
{
    const struct operand *operands = instruction->operands;
    int kind = take(instruction, "add|min|max|and|or|xor");
    enum type type = instruction->types[0];

    REQUIRE(decoder, take_flag(instruction, "sync") && kind >= 0 && type_bytes(type) == 4 &&
                         type_kind(type) < KIND_FLOAT && instruction->operand_count == 3);

    struct op *op =
        emit_meeting(decoder, run_reduction, source(decoder, &operands[1], type), &operands[2]);

    op->mode = kind;
    op->type = type;
    assign(decoder, operands, op->operands[0], type);
}

void lower_active_mask(struct decoder *decoder, struct instruction *instruction)
{
    assign(decoder, instruction->operands, emit_reading(decoder, run_active_mask), TYPE_b32);
}

void lower_sleep(struct decoder *decoder, struct instruction *)
{
    emit(decoder, run_nothing)->polls = true;
}

/* Fences and advice for caches change nothing here, but a loop with a fence may be waiting. */
void lower_hint(struct decoder *decoder, struct instruction *instruction)
{
    instruction->modifier_count = 0;
    if (slice_among(instruction->opcode, "membar|fence") >= 0)
        lower_sleep(decoder, instruction);
}
