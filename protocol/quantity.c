#include "quantity.h"

#include <ctype.h>
#include <string.h>

struct unit {
    char name[8];
    uint64_t scale;
};

static const struct unit byte_units[] = {
    {"", 1},
    {"B", 1},
    {"K", 1ULL << 10},
    {"KiB", 1ULL << 10},
    {"KB", 1000},
    {"M", 1ULL << 20},
    {"MiB", 1ULL << 20},
    {"MB", 1000000},
    {"G", 1ULL << 30},
    {"GiB", 1ULL << 30},
    {"GB", 1000000000},
    {"T", 1ULL << 40},
    {"TiB", 1ULL << 40},
    {"TB", 1000000000000},
    {"", 0},
};

static const struct unit time_units[] = {
    {"ns", 1},          {"us", 1000},         {"ms", 1000000},      {"s", 1000000000},
    {"m", 60000000000}, {"min", 60000000000}, {"h", 3600000000000}, {"", 0},
};

bool quantity_scan_count(const char **cursor, uint64_t *count)
{
    const char *start = *cursor;

    for (*count = 0; isdigit((unsigned char)**cursor); ++*cursor)
        if (__builtin_mul_overflow(*count, 10, count) ||
            __builtin_add_overflow(*count, **cursor - '0', count))
            return false;
    return *cursor != start;
}

bool quantity_scan_real(const char **cursor, long double *real)
{
    uint64_t whole = 0;

    if (**cursor != '.' && !quantity_scan_count(cursor, &whole))
        return false;
    *real = whole;
    if (**cursor != '.')
        return true;

    const char *digits = ++*cursor;
    uint64_t fraction;
    long double divisor = 1;

    if (!quantity_scan_count(cursor, &fraction))
        return false;
    for (; digits < *cursor; digits++)
        divisor *= 10;
    *real += fraction / divisor;
    return true;
}

bool quantity_parse_count(const char *text, uint64_t *count, struct error *err)
{
    const char *cursor = text;

    return (quantity_scan_count(&cursor, count) && *cursor == '\0') ||
           error_set(err, "'%.80s' is not a whole number from 0 to 2^64-1", text);
}

static bool parse_with_unit(const char *text, const struct unit *units, uint64_t *value)
{
    long double number;

    if (!quantity_scan_real(&text, &number))
        return false;
    text += strspn(text, " \t");
    for (; units->scale; units++) {
        if (strcasecmp(text, units->name) == 0 && number * units->scale < 0x1p63L) {
            *value = (uint64_t)(number * units->scale + 0.25L);
            return true;
        }
    }
    return false;
}

bool quantity_parse_bytes(const char *text, uint64_t *bytes, struct error *err)
{
    return parse_with_unit(text, byte_units, bytes) ||
           error_set(err, "'%.80s' is not a size; write 4096, 512MiB or 1.5GiB", text);
}

bool quantity_parse_duration(const char *text, uint64_t *duration_ns, struct error *err)
{
    return parse_with_unit(text, time_units, duration_ns) ||
           error_set(err, "'%.80s' is not a duration; write 250ms, 1.5s or 2m", text);
}
