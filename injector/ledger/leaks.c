#include "ledger/leaks.h"

#include "base/notice.h"
#include "stack/code_name.h"
#include "stack/site.h"

#include <inttypes.h>
#include <stdio.h>

constexpr int MAX_SAID = 20;

bool leaks_describe(uint64_t order, size_t index, char text[LEAK_TEXT_BYTES])
{
    char size[40] = "", caller[340];
    struct resource leak;

    if (!ledger_find_leak(order, index, &leak))
        return false;

    const struct function *function = site_function(leak.site);

    if (leak.bytes)
        snprintf(size, sizeof size, " of %" PRIu64 " bytes", leak.bytes);
    code_name_describe_caller(leak.site, caller, sizeof caller);
    snprintf(text, LEAK_TEXT_BYTES, "%s%s from %s in %s",
             catalog_text(catalog_resource_names[leak.kind]), size,
             function ? function_name(function) : "a call", caller);
    return true;
}

bool leaks_say(void)
{
    size_t count = ledger_leak_count();
    char text[LEAK_TEXT_BYTES];

    for (size_t index = 0; index < MAX_SAID && leaks_describe(0, index, text); index++)
        notice("leaked %s", text);
    if (count > MAX_SAID)
        notice("leaked %zu more resources", count - MAX_SAID);
    return count > 0;
}
