#include "trigger.h"

#include "hash.h"
#include "quantity.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Bounds the work of one look ahead under a very small probability. */
constexpr int MAX_DRAWS_AHEAD = 1024;

struct trigger trigger_once(uint64_t number)
{
    return (struct trigger){.first = number, .last = number, .step = 1};
}

bool trigger_resembles(const char *text)
{
    return text[0] == '\0' || strchr("0123456789*.+-%", text[0]);
}

static bool refuse(const char *text, struct error *err)
{
    return error_set(err, "'%.80s' does not say which calls; write 3, 3-5, 3+, 3+10, 3/7, * or 2%%",
                     text);
}

static bool parse_random(struct trigger *trigger, const char *text, struct error *err)
{
    const char *cursor = text;
    long double percent;

    if (!quantity_scan_real(&cursor, &percent) || strcmp(cursor, "%") != 0)
        return refuse(text, err);
    if (percent <= 0 || percent > 100)
        return error_set(err, "a chance must be above 0%% and at most 100%%");
    trigger->kind = TRIGGER_RANDOM;
    trigger->threshold = percent == 100 ? UINT64_MAX : (uint64_t)(percent / 100 * 0x1p64L);
    return true;
}

static int compare_numbers(const void *left, const void *right)
{
    return (*(const uint64_t *)left > *(const uint64_t *)right) -
           (*(const uint64_t *)left < *(const uint64_t *)right);
}

static bool parse_list(struct trigger *trigger, const char *text, struct error *err)
{
    const char *cursor = text;

    trigger->kind = TRIGGER_LIST;
    trigger->numbers = calloc(strlen(text) / 2 + 1, sizeof *trigger->numbers);
    if (!trigger->numbers)
        return error_set(err, "out of memory");
    do {
        if (!quantity_scan_count(&cursor, &trigger->numbers[trigger->number_count++]))
            return refuse(text, err);
    } while (*cursor++ == '/');
    if (cursor[-1] != '\0')
        return refuse(text, err);
    qsort(trigger->numbers, trigger->number_count, sizeof *trigger->numbers, compare_numbers);
    trigger->first = trigger->numbers[0];
    for (size_t index = 1; index < trigger->number_count; index++)
        if (trigger->numbers[index] == trigger->numbers[index - 1])
            return error_set(err, "call %" PRIu64 " is listed twice", trigger->numbers[index]);
    return true;
}

static bool parse_range(struct trigger *trigger, const char *text, struct error *err)
{
    const char *cursor = text;
    bool valid = quantity_scan_count(&cursor, &trigger->first);

    trigger->last = trigger->first;
    if (*cursor == '-') {
        cursor++;
        valid = valid && quantity_scan_count(&cursor, &trigger->last);
    } else if (*cursor == '+') {
        cursor++;
        trigger->last = UINT64_MAX;
        valid = valid && (*cursor == '\0' || quantity_scan_count(&cursor, &trigger->step));
    }
    if (!valid || *cursor != '\0')
        return refuse(text, err);
    if (trigger->last < trigger->first)
        return error_set(err, "the range ends before it starts; put the lower number first");
    return trigger->step > 0 || error_set(err, "the step must be at least 1");
}

bool trigger_parse(struct trigger *trigger, const char *text, struct error *err)
{
    bool parsed = true;

    *trigger = trigger_once(1);
    if (strcmp(text, "*") == 0)
        trigger->last = UINT64_MAX;
    else if (strchr(text, '%'))
        parsed = parse_random(trigger, text, err);
    else if (strchr(text, '/'))
        parsed = parse_list(trigger, text, err);
    else if (text[0] != '\0')
        parsed = parse_range(trigger, text, err);
    if (parsed && trigger->first == 0)
        parsed = error_set(err, "calls are counted from 1, so there is no call 0");
    if (!parsed)
        trigger_free(trigger);
    return parsed;
}

void trigger_free(struct trigger *trigger)
{
    free(trigger->numbers);
    trigger->numbers = nullptr;
}

static uint64_t next_in_range(const struct trigger *trigger, uint64_t number)
{
    uint64_t next;

    if (number < trigger->first)
        return trigger->first;
    if (__builtin_add_overflow(number - (number - trigger->first) % trigger->step, trigger->step,
                               &next))
        return UINT64_MAX;
    return next <= trigger->last ? next : UINT64_MAX;
}

static uint64_t next_in_list(const struct trigger *trigger, uint64_t number)
{
    size_t low = 0, high = trigger->number_count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (trigger->numbers[middle] <= number)
            low = middle + 1;
        else
            high = middle;
    }
    return low < trigger->number_count ? trigger->numbers[low] : UINT64_MAX;
}

bool trigger_selects(const struct trigger *trigger, uint64_t stream, uint64_t number)
{
    if (trigger->kind == TRIGGER_RANDOM)
        return hash_step(stream, number) <= trigger->threshold;
    return trigger_quiet_until(trigger, stream, number - 1) == number;
}

uint64_t trigger_quiet_until(const struct trigger *trigger, uint64_t stream, uint64_t number)
{
    if (trigger->kind == TRIGGER_RANGE)
        return next_in_range(trigger, number);
    if (trigger->kind == TRIGGER_LIST)
        return next_in_list(trigger, number);

    uint64_t next = number + 1;

    while (next - number < MAX_DRAWS_AHEAD && hash_step(stream, next) > trigger->threshold)
        next++;
    return next;
}
