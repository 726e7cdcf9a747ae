#include "parse/declaration.h"

#include <string.h>

constexpr uint64_t MAX_VARIABLE_BYTES = 1ULL << 36;
constexpr int MAX_ALIGNMENT = 1 << 20;

static const struct {
    char name[7];
    enum type_kind kind;
} types[] = {{},
#define X(name, bytes, kind) {#name, KIND_##kind},
             TYPES(X)
#undef X
};

enum type type_named(struct slice word)
{
#define X(name, bytes, kind) "|" #name
    int index = slice_among(word, TYPES(X));
#undef X

    return index < 0 ? TYPE_none : (enum type)index;
}

struct slice type_name(enum type type)
{
    return slice_of(types[type].name);
}

enum type_kind type_kind(enum type type)
{
    return types[type].kind;
}

uint64_t number_as(struct number number, enum type type)
{
    union {
        uint64_t bits;
        float narrow;
        double wide;
    } given = {number.bits}, wanted = {};

    if (type == TYPE_f32 && number.kind != NUMBER_FLOAT)
        wanted.narrow =
            number.kind == NUMBER_DOUBLE ? (float)given.wide : (float)(int64_t)given.bits;
    else if (type == TYPE_f64 && number.kind != NUMBER_DOUBLE)
        wanted.wide = number.kind == NUMBER_FLOAT ? given.narrow : (double)(int64_t)given.bits;
    else
        return number.bits;
    return wanted.bits;
}

bool declaration_is_next(const struct reader *reader)
{
    return reader->token.kind == TOKEN_WORD && slice_among(reader->token.text, SPACE_WORDS) >= 0;
}

static void read_attributes(struct reader *reader, struct declaration *declaration)
{
    reader_expect(reader, '(');
    for (size_t depth = 1; depth > 0;) {
        depth += reader_sees(reader, '(') - reader_sees(reader, ')');
        declaration->is_managed |= slice_is(reader_take(reader).text, "managed");
    }
}

static uint32_t read_alignment(struct reader *reader)
{
    uint32_t alignment = reader_count(reader, MAX_ALIGNMENT);

    if (!alignment || alignment & (alignment - 1))
        reader_fail(reader, "an alignment must be a power of two");
    return alignment;
}

static void read_qualifier(struct reader *reader, struct declaration *declaration)
{
    struct slice word = reader_take(reader).text;
    int vector = slice_among(word, "v2|v4");

    if (slice_is(word, "align")) {
        declaration->alignment = read_alignment(reader);
    } else if (slice_is(word, "attribute")) {
        read_attributes(reader, declaration);
    } else if (slice_is(word, "ptr")) {
        /* These describe what the parameter points to. */
        reader_accept_word(reader, SPACE_WORDS);
        if (reader_accept_word(reader, "align"))
            read_alignment(reader);
    } else if (vector >= 0) {
        declaration->elements = 2 << vector;
    } else if (slice_among(word, "texref|samplerref|surfref") >= 0) {
        declaration->type = TYPE_b64;
    } else if (type_named(word)) {
        declaration->type = type_named(word);
    } else {
        reader_fail(reader, "'.%.*s' is not a type", SLICE_ARGUMENTS(word));
    }
}

struct declaration declaration_read(struct reader *reader)
{
    struct declaration declaration = {.elements = 1};

    if (!declaration_is_next(reader))
        reader_fail(reader, "expected a declaration, not '%.*s'",
                    SLICE_ARGUMENTS(reader->token.text));
    declaration.space = (enum space)slice_among(reader_take(reader).text, SPACE_WORDS);
    while (reader->token.kind == TOKEN_WORD)
        read_qualifier(reader, &declaration);
    if (!declaration.type || (declaration.type == TYPE_pred && declaration.space != SPACE_REG))
        reader_fail(reader, "the declaration has no type that fits");
    if (declaration.alignment < type_bytes(declaration.type) * declaration.elements)
        declaration.alignment = type_bytes(declaration.type) * declaration.elements;
    declaration_read_name(reader, &declaration);
    return declaration;
}

void declaration_read_name(struct reader *reader, struct declaration *declaration)
{
    declaration->name = reader_name(reader);
    declaration->size = type_bytes(declaration->type) * declaration->elements;
    declaration->range = 0;
    if (reader_accept(reader, '<')) {
        declaration->range = reader_count(reader, UINT32_MAX);
        reader_expect(reader, '>');
    }
    while (reader_accept(reader, '[')) {
        uint64_t limit = MAX_VARIABLE_BYTES / (declaration->size + !declaration->size);

        declaration->size *= reader_sees(reader, ']') ? 0 : reader_count(reader, limit);
        reader_expect(reader, ']');
    }
}
