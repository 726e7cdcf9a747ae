#include "leaks.h"

#include "fault/code_name.h"
#include "notice.h"
#include "record/site.h"

#include <inttypes.h>
#include <stdio.h>

enum { MAX_SAID = 20 };

struct search {
    uint64_t order;
    size_t wanted, count;
    struct resource found;
};

static void consider(const struct resource *resource, void *data)
{
    struct search *search = data;

    if (resource->order > search->order && !resource->release_failed &&
        search->count++ == search->wanted)
        search->found = *resource;
}

size_t leaks_count(uint64_t order)
{
    struct search search = {.order = order};

    ledger_each(consider, &search);
    return search.count;
}

bool leaks_describe(uint64_t order, size_t index, char text[LEAK_TEXT_BYTES])
{
    struct search search = {.order = order, .wanted = index};
    char size[40] = "", caller[340];

    ledger_each(consider, &search);
    if (index >= search.count)
        return false;

    const struct function *function = site_function(search.found.site);

    if (search.found.bytes)
        snprintf(size, sizeof size, " of %" PRIu64 " bytes", search.found.bytes);
    code_name_describe_caller(search.found.site, caller, sizeof caller);
    snprintf(text, LEAK_TEXT_BYTES, "%s%s from %s in %s",
             catalog_text(catalog_resource_names[search.found.kind]), size,
             function ? function_name(function) : "a call", caller);
    return true;
}

bool leaks_say(void)
{
    size_t count = leaks_count(0);
    char text[LEAK_TEXT_BYTES];

    for (size_t index = 0; index < MAX_SAID && leaks_describe(0, index, text); index++)
        notice("leaked %s", text);
    if (count > MAX_SAID)
        notice("leaked %zu more resources", count - MAX_SAID);
    return count > 0;
}
