#include "engine/line.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

constexpr double TOLERANCE = 1e-4;

static const char SPACES[] = " \t\v\f";

void line_init(struct line *line)
{
    *line = (struct line){g_string_new(nullptr), g_array_new(false, false, sizeof(struct number)),
                          0, 0};
}

void line_clear(struct line *line)
{
    g_string_free(line->shape, true);
    g_array_unref(line->numbers);
}

static size_t word_length(const char *text)
{
    size_t length = 0;

    while (g_ascii_isalnum(text[length]))
        length++;
    return length;
}

/* How many bytes of `text`, which starts a word or follows a letter, are a number; or 0. */
static size_t read_number(const char *text, bool starts_word, bool has_digit, struct number *number)
{
    const char *digits = text + (*text == '-' && starts_word);
    size_t length = word_length(digits);
    char *end;

    if (starts_word && length == 3 &&
        (g_ascii_strncasecmp(digits, "nan", 3) == 0 ||
         g_ascii_strncasecmp(digits, "inf", 3) == 0)) {
        *number = (struct number){strtold(text, nullptr), true};
        return digits + length - text;
    }

    size_t prefix = g_str_has_prefix(digits, "0x") ? 2 : 0;
    bool is_hexadecimal = starts_word && has_digit && length > prefix &&
                          strspn(digits + prefix, "0123456789abcdefABCDEF") == length - prefix;

    if (g_ascii_isdigit(*digits) && !prefix) {
        number->value = strtold(text, &end);
        number->is_fraction = strcspn(text, ".eE") < (size_t)(end - text);
        if (!is_hexadecimal || end >= digits + length)
            return end - text;
    }
    if (!is_hexadecimal)
        return 0;
    *number = (struct number){};
    for (size_t index = 0; index < length; index++)
        number->value = (long double)((uint64_t)number->value * 131 + (unsigned char)digits[index]);
    return digits + length - text;
}

static void add_part(struct line *line, const char *part, size_t size, unsigned place,
                     GHashTable *known)
{
    size_t start = line->shape->len;
    unsigned earlier_numbers = line->numbers->len;
    bool has_digit = false;

    for (size_t at = 0; at < size; at++)
        has_digit |= g_ascii_isdigit(part[at]);
    for (size_t at = 0; at < size;) {
        struct number number;
        size_t used =
            read_number(part + at, at == 0 || !g_ascii_isalnum(part[at - 1]), has_digit, &number);

        if (used)
            g_array_append_val(line->numbers, number);
        g_string_append_c(line->shape, used ? '#' : part[at]);
        at += MAX(used, 1);
    }

    const char *shape = line->shape->str + start;
    bool is_number = g_str_equal(shape, "#") && line->numbers->len > earlier_numbers;

    if (!is_number && (!known || g_hash_table_contains(known, shape)))
        return;
    g_string_append_c(g_string_truncate(line->shape, start), '*');
    if (is_number)
        return;
    g_array_set_size(line->numbers, earlier_numbers);
    line->unknown |= 1ULL << place % 64;
    line->worded |= (uint64_t)!has_digit << place % 64;
}

void line_parse(struct line *line, const char *text, GHashTable *known)
{
    g_string_truncate(line->shape, 0);
    g_array_set_size(line->numbers, 0);
    line->unknown = line->worded = 0;
    for (unsigned place = 0; *(text += strspn(text, SPACES)); place++) {
        size_t size = strcspn(text, SPACES);

        if (place > 0)
            g_string_append_c(line->shape, ' ');
        add_part(line, text, size, place, known);
        text += size;
    }
}

bool numbers_agree(const struct number *left, const struct number *right)
{
    if (number_compare(left, right) == 0)
        return true;
    return (left->is_fraction || right->is_fraction) && isfinite(left->value) &&
           isfinite(right->value) &&
           fabsl(left->value - right->value) <=
               TOLERANCE * fmaxl(fabsl(left->value), fabsl(right->value));
}

int number_compare(const void *left, const void *right)
{
    long double one = ((const struct number *)left)->value,
                other = ((const struct number *)right)->value;

    if (isnan(one) || isnan(other))
        return !!isnan(one) - !!isnan(other);
    return (one > other) - (one < other);
}

char *text_without_escapes(const char *text, size_t size)
{
    char *plain = g_malloc(size + 1), *end = plain;

    for (size_t at = 0; at < size; at++) {
        if (text[at] != '\033' || at + 1 == size || text[at + 1] != '[') {
            *end++ = text[at];
            continue;
        }
        for (at += 2; at < size && text[at] >= ' ' && text[at] < '@';)
            at++;
    }
    *end = '\0';
    return plain;
}
