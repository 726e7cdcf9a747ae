/* Splits PTX text into tokens. Every parser here fails by a jump to `escape`, and allocates only in
 * arenas, so that nothing is left to clean up. */
#pragma once

#include "base/arena.h"
#include "ptx.h"

#include <setjmp.h>

struct token {
    enum token_kind {
        TOKEN_END,
        TOKEN_NAME,
        TOKEN_WORD, /* a directive, a type or a modifier; its text lacks the dot */
        TOKEN_NUMBER,
        TOKEN_STRING,
        TOKEN_SIGN,
    } kind;
    struct slice text;
};

struct number {
    enum { NUMBER_INTEGER, NUMBER_FLOAT, NUMBER_DOUBLE } kind;
    uint64_t bits;
};

struct reader {
    const char *text; /* all of it, up to a NUL */
    const char *next;
    struct token token;    /* the first that has not been taken */
    const char *statement; /* if set, a failure names its line and not the token's */
    struct ptx_error *err;
    jmp_buf escape;
};

void reader_seek(struct reader *reader, const char *place);

[[noreturn, gnu::format(printf, 2, 3)]] void reader_fail(struct reader *reader, const char *format,
                                                         ...);

struct token reader_take(struct reader *reader);

static inline bool reader_sees(const struct reader *reader, char sign)
{
    return reader->token.kind == TOKEN_SIGN && *reader->token.text.start == sign;
}

bool reader_sees_label(const struct reader *reader);

/* These take the token only if it fits. `words` is as for slice_among(). */
bool reader_accept(struct reader *reader, char sign);
bool reader_accept_word(struct reader *reader, const char *words);

/* These fail unless it does. */
void reader_expect(struct reader *reader, char sign);
struct slice reader_name(struct reader *reader);
struct number reader_number(struct reader *reader);
uint64_t reader_count(struct reader *reader, uint64_t limit);

void reader_skip_line(struct reader *reader);
void reader_skip_statement(struct reader *reader);

/* From a { to just past its }. */
void reader_skip_braces(struct reader *reader);
