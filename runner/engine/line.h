/* Takes a line of a program's output apart into words and numbers. It knows no word's meaning. */
#pragma once

#include <glib.h>
#include <stdint.h>

struct number {
    long double value; /* of a hexadecimal one, such as an address or a checksum, a hash */
    bool is_fraction;
};

/* Start with line_init(). The parts of a line are what stands between its spaces. */
struct line {
    GString *shape;   /* its parts, with '#' for a number in a known one and "*" for any other */
    GArray *numbers;  /* struct number, of the parts that are known or are only a number */
    uint64_t unknown; /* a bit for each place, modulo 64, whose part is unknown */
    uint64_t worded;  /* those of them that have no digit */
};

void line_init(struct line *line);
void line_clear(struct line *line);

#define LINE [[gnu::cleanup(line_clear)]] struct line

/* `known` is a set of parts as they stand in a shape. With NULL, every part is known. */
void line_parse(struct line *line, const char *text, GHashTable *known);

/* Whole numbers must be equal, and fractions equal to about four digits. */
bool numbers_agree(const struct number *left, const struct number *right);

/* For sorting; NaN comes last. */
int number_compare(const void *left, const void *right);

/* A copy of `size` bytes without a terminal's escape sequences. Free it with g_free(). */
char *text_without_escapes(const char *text, size_t size);
