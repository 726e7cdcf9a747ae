#include "parse/reader.h"

#include "base/error.h"

#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void reader_fail(struct reader *reader, const char *format, ...)
{
    char what[sizeof reader->err->text];
    unsigned line = 1;
    va_list arguments;

    const char *place = reader->statement ? reader->statement : reader->token.text.start;

    for (const char *each = reader->text; each < place; each++)
        line += *each == '\n';
    va_start(arguments, format);
    vsnprintf(what, sizeof what, format, arguments);
    va_end(arguments);
    error_fill(reader->err, PTX_BAD_TEXT, "line %u of the PTX: %s", line, what);
    longjmp(reader->escape, 1);
}

/* Not those of ctype.h, which follow the program's locale. */
static bool is_digit(char letter)
{
    return letter >= '0' && letter <= '9';
}

static bool is_in_name(char letter)
{
    return ((letter | ' ') >= 'a' && (letter | ' ') <= 'z') || is_digit(letter) || letter == '_' ||
           letter == '$';
}

static const char *past_comment(const char *next)
{
    if (next[0] != '/' || (next[1] != '/' && next[1] != '*'))
        return next;
    if (next[1] == '/')
        return strchrnul(next, '\n');

    const char *end = strstr(next + 2, "*/");

    return end ? end + 2 : strchr(next, '\0');
}

static const char *past_blanks(const char *next)
{
    for (const char *before = nullptr; next != before;) {
        while (*next == ' ' || (*next >= '\t' && *next <= '\r'))
            next++;
        before = next;
        next = past_comment(next);
    }
    return next;
}

static const char *past_string(const char *next)
{
    next += 1 + strcspn(next + 1, "\"\n");
    return next + (*next == '"');
}

static const char *past_name(const char *next)
{
    while (is_in_name(*next))
        next++;
    return next;
}

static const char *past_number(const char *start)
{
    const char *next = past_name(start);
    bool is_decimal = !is_in_name(start[1]) || is_digit(start[1]) || (start[1] | ' ') == 'e';

    if (is_decimal && *next == '.')
        next = past_name(next + 1);
    if (is_decimal && (next[-1] | ' ') == 'e' && (*next == '-' || *next == '+'))
        next = past_name(next + 1);
    return next;
}

void reader_seek(struct reader *reader, const char *place)
{
    const char *start = past_blanks(place);
    enum token_kind kind = *start ? TOKEN_SIGN : TOKEN_END;
    const char *end = start + !!*start;

    if (is_digit(*start)) {
        kind = TOKEN_NUMBER;
        end = past_number(start);
    } else if (is_in_name(*start) || *start == '%') {
        kind = TOKEN_NAME;
        end = past_name(end);
    } else if (*start == '.' && is_in_name(start[1])) {
        kind = TOKEN_WORD;
        for (end = past_name(++start); end[0] == ':' && end[1] == ':';)
            end = past_name(end + 2);
    } else if (*start == '"') {
        kind = TOKEN_STRING;
        end = past_string(start);
    }
    reader->token = (struct token){kind, {start, end - start}};
    reader->next = end;
}

struct token reader_take(struct reader *reader)
{
    struct token token = reader->token;

    if (token.kind == TOKEN_END)
        reader_fail(reader, "the text ends too soon");
    reader_seek(reader, reader->next);
    return token;
}

bool reader_sees_label(const struct reader *reader)
{
    return reader->token.kind == TOKEN_NAME && *past_blanks(reader->next) == ':';
}

bool reader_accept(struct reader *reader, char sign)
{
    return reader_sees(reader, sign) && reader_take(reader).kind;
}

bool reader_accept_word(struct reader *reader, const char *words)
{
    return reader->token.kind == TOKEN_WORD && slice_among(reader->token.text, words) >= 0 &&
           reader_take(reader).kind;
}

[[noreturn]] static void fail_for_lack(struct reader *reader, const char *wanted)
{
    reader_fail(reader, "expected %s, not '%.*s'", wanted, SLICE_ARGUMENTS(reader->token.text));
}

void reader_expect(struct reader *reader, char sign)
{
    if (!reader_accept(reader, sign))
        fail_for_lack(reader, (char[]){'\'', sign, '\'', '\0'});
}

struct slice reader_name(struct reader *reader)
{
    if (reader->token.kind != TOKEN_NAME)
        fail_for_lack(reader, "a name");
    return reader_take(reader).text;
}

static uint64_t decimal_bits(const char *text, char **end)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);
    union {
        double value;
        uint64_t bits;
    } number = {strtod_l(text, end, plain)};

    freelocale(plain);
    return number.bits;
}

struct number reader_number(struct reader *reader)
{
    bool is_negative = reader_accept(reader, '-');
    const char *text = reader->token.text.start;
    struct number number = {};
    char *end;

    if (reader->token.kind != TOKEN_NUMBER)
        fail_for_lack(reader, "a number");

    int prefix = text[0] == '0' ? text[1] | ' ' : 0;

    if (prefix == 'f' || prefix == 'd')
        number = (struct number){prefix == 'f' ? NUMBER_FLOAT : NUMBER_DOUBLE,
                                 strtoull(text + 2, &end, 16)};
    else
        number.bits = prefix == 'b' ? strtoull(text + 2, &end, 2) : strtoull(text, &end, 0);
    if (number.kind == NUMBER_INTEGER && (*end == '.' || (*end | ' ') == 'e'))
        number = (struct number){NUMBER_DOUBLE, decimal_bits(text, &end)};
    if (end + (*end == 'U') != reader->next)
        fail_for_lack(reader, "a number");
    reader_take(reader);
    if (is_negative && number.kind == NUMBER_INTEGER)
        number.bits = -number.bits;
    else if (is_negative)
        number.bits ^= 1ULL << (number.kind == NUMBER_FLOAT ? 31 : 63);
    return number;
}

uint64_t reader_count(struct reader *reader, uint64_t limit)
{
    struct number number = reader_number(reader);

    if (number.kind != NUMBER_INTEGER || number.bits > limit)
        reader_fail(reader, "expected a whole number of at most %llu", (unsigned long long)limit);
    return number.bits;
}

void reader_skip_line(struct reader *reader)
{
    reader_seek(reader, strchrnul(reader->token.text.start, '\n'));
}

/* The next of the `signs` that is in no comment or string. They must include / and ". */
static const char *find_sign(struct reader *reader, const char *next, const char *signs)
{
    for (;;) {
        next += strcspn(next, signs);
        if (!*next)
            reader_fail(reader, "no '%c' ends what starts here", signs[0]);
        if (*next == '"')
            next = past_string(next);
        else if (*next == '/')
            next = past_comment(next) > next ? past_comment(next) : next + 1;
        else
            return next;
    }
}

void reader_skip_statement(struct reader *reader)
{
    reader_seek(reader, find_sign(reader, reader->token.text.start, ";/\"") + 1);
}

void reader_skip_braces(struct reader *reader)
{
    const char *next = reader->next;

    if (!reader_sees(reader, '{'))
        fail_for_lack(reader, "'{'");
    for (size_t depth = 1; depth > 0; next++) {
        next = find_sign(reader, next, "}{/\"");
        depth += *next == '{' ? 1 : -1;
    }
    reader_seek(reader, next);
}
