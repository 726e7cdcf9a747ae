/* gpufault list: what a spec can name. */
#include "commands/command.h"
#include "function_set.h"

#include <stdio.h>

static unsigned count_group(text_id name)
{
    g_autofree char *selector = g_strconcat("@", catalog_text(name), nullptr);
    struct function_set set = {};
    struct error unused;
    unsigned count = 0;

    (void)function_set_select(&set, selector, &unused);
    FOR_EACH_FUNCTION (function, &set)
        count++;
    return count;
}

static void print_group(text_id name, text_id summary)
{
    printf("  @%-11s %5u  %s\n", catalog_text(name), count_group(name), catalog_text(summary));
}

static void print_groups(void)
{
    puts("Classes, with the number of functions in each:");
    for (unsigned index = 0; index < CLASS_COUNT; index++)
        print_group(catalog_classes[index].name, catalog_classes[index].summary);
    puts("\nLibraries:");
    for (unsigned index = 0; index < LIBRARY_COUNT; index++)
        print_group(catalog_libraries[index].name, catalog_libraries[index].title);
    puts("\n'gpufault list @alloc' shows functions, and 'gpufault list cudaMalloc' its errors.");
}

static void print_error(const struct function *function, int code, bool is_auto)
{
    const struct status *status = catalog_find_status(function->library, code);

    printf("  %5d  %s%s%s%s%s%s\n", code, catalog_status_name(function->library, code),
           is_auto ? "  (auto)" : "", code == function->full_device ? "  (oom)" : "",
           code == function->expected ? "  (expected)" : "",
           code == function_library(function)->fatal ? "  (fatal)" : "",
           status && status->sticky ? "  (sticky)" : "");
}

static void print_function(unsigned id)
{
    const struct function *function = &catalog_functions[id];
    uint64_t traits = function->traits;
    text_id last_name = 0;

    printf("%s\nGroups:  @%s", function_name(function),
           catalog_text(function_library(function)->name));
    for (unsigned index = 0; index < CLASS_COUNT; index++)
        if (traits & catalog_classes[index].trait)
            printf(" @%s", catalog_text(catalog_classes[index].name));
    printf("\nSymbols:");
    for (const struct symbol *each = catalog_symbols; each < catalog_symbols + SYMBOL_COUNT; each++)
        if (each->function == id && each->name != last_name)
            printf(" %s", catalog_text(last_name = each->name));
    printf("\nOptions: the general ones%s%s%s%s%s%s\n", traits & TRAIT_SIZED ? ", size" : "",
           traits & TRAIT_NAMES_KERNEL ? ", kernel" : "",
           traits & TRAIT_FAILS_LATER ? ", async" : "", traits & TRAIT_LAUNCH ? ", trap" : "",
           traits & (TRAIT_ALLOC | TRAIT_CREATE) ? ", stays" : "",
           traits & TRAIT_ALLOC ? ", retries" : "");
    if (traits & TRAIT_CANNOT_FAIL)
        puts("It cannot really fail, so globs, classes and sweeps leave it out.");
    puts("Likely errors:");
    bool lacks_expected = function->expected != 0;

    for (unsigned index = 0; index < function->error_count; index++) {
        print_error(function, function->errors[index], index == 0);
        lacks_expected &= function->errors[index] != function->expected;
    }
    if (lacks_expected)
        print_error(function, function->expected, false);
}

static void print_statuses(unsigned id)
{
    const struct function *function = &catalog_functions[id];
    const struct library *library = function_library(function);

    printf("Every error of %s:\n", catalog_text(library->title));
    for (unsigned index = 0; index < library->status_count; index++)
        if (catalog_statuses[library->first_status + index].code != 0)
            print_error(function, catalog_statuses[library->first_status + index].code, false);
}

static gboolean all_errors;

static void add_flags(GOptionContext *flags)
{
    static const GOptionEntry entries[] = {
        {"all-errors", 0, 0, G_OPTION_ARG_NONE, &all_errors,
         "For a function, also show every other error of its library", nullptr},
        {0},
    };

    g_option_context_add_main_entries(flags, entries, nullptr);
}

static int run(char **operands, struct error *err)
{
    if (!operands[0])
        print_groups();
    for (; *operands; operands++) {
        const char *selector = g_strstrip(*operands);
        bool names_one = !strpbrk(selector, "@*?[");
        struct function_set set = {};

        if (!function_set_select(&set, selector, err))
            return -1;
        FOR_EACH_FUNCTION (function, &set) {
            if (names_one)
                print_function(function);
            else
                puts(function_name(&catalog_functions[function]));
            if (names_one && all_errors)
                print_statuses(function);
        }
    }
    return 0;
}

const struct command list_command = {
    .name = "list",
    .operands = "[FUNCTION | GLOB | @CLASS | @LIBRARY]...",
    .summary = "Show the classes, the functions in one, or a function's errors",
    .add_flags = add_flags,
    .run = run,
};
