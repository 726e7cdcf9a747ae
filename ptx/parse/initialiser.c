#include "parse/initialiser.h"

#include <string.h>

void initialiser_skip(struct reader *reader, struct symbol *symbol)
{
    uint64_t count = 1;
    size_t depth = 0;

    if (symbol->variable.size && reader_sees(reader, '{')) {
        reader_skip_braces(reader);
        return;
    }
    while (depth > 0 || !(reader_sees(reader, ',') || reader_sees(reader, ';'))) {
        depth += reader_sees(reader, '{') - reader_sees(reader, '}');
        count += reader_sees(reader, ',');
        reader_take(reader);
    }
    if (!symbol->variable.size)
        symbol->variable.size = count * type_bytes(symbol->type);
}

/* name, generic(name), or either with an offset. */
static uint64_t read_address(struct reader *reader, const struct symbol *owner,
                             struct ptx_device *device)
{
    struct slice name = reader_name(reader);

    if (slice_is(name, "generic") && reader_accept(reader, '(')) {
        name = reader_name(reader);
        reader_expect(reader, ')');
    }

    const struct symbol *symbol = module_resolve(owner->module, owner->unit, name);
    bool has_offset = reader_accept(reader, '+') || reader_sees(reader, '-');
    uint64_t offset = has_offset ? reader_number(reader).bits : 0;

    if (symbol && symbol->kind >= SYMBOL_FUNCTION)
        return function_address(symbol);
    if (!symbol || symbol->kind != SYMBOL_VARIABLE || !symbol->is_defined)
        reader_fail(reader, "'%.*s' has no address", SLICE_ARGUMENTS(name));
    return device->address_of(device, &symbol->variable) + offset;
}

static uint64_t read_value(struct reader *reader, const struct symbol *owner,
                           struct ptx_device *device)
{
    if (reader->token.kind == TOKEN_NAME)
        return read_address(reader, owner, device);

    struct number number = reader_number(reader);

    if (!number.bits || !reader_accept(reader, '('))
        return number_as(number, owner->type);

    /* 0xFF00(address) is one byte of the address. */
    uint64_t whole = reader->token.kind == TOKEN_NAME ? read_address(reader, owner, device)
                                                      : reader_number(reader).bits;

    reader_expect(reader, ')');
    return (whole & number.bits) >> __builtin_ctzll(number.bits);
}

static void write_values(struct reader *reader, const struct symbol *symbol, unsigned char *bytes,
                         struct ptx_device *device)
{
    unsigned size = type_bytes(symbol->type);
    uint64_t offset = 0;

    reader_seek(reader, symbol->text);

    bool is_list = reader_accept(reader, '{');

    do {
        uint64_t value[2] = {read_value(reader, symbol, device)};

        if (offset + size > symbol->variable.size)
            reader_fail(reader, "'%s' has too many values", symbol->variable.name);
        memcpy(bytes + offset, value, size);
        offset += size;
    } while (is_list && reader_accept(reader, ','));
    if (is_list)
        reader_expect(reader, '}');
}

bool initialiser_write(const struct ptx_variable *variable, unsigned char *bytes,
                       struct ptx_device *device, struct ptx_error *err)
{
    const struct symbol *symbol = (const struct symbol *)variable;
    struct reader reader = {.text = symbol->module->image.text.bytes, .err = err};

    if (setjmp(reader.escape))
        return false;
    if (symbol->first_value)
        memcpy(bytes, symbol->first_value, variable->size);
    else if (symbol->text)
        write_values(&reader, symbol, bytes, device);
    return true;
}
