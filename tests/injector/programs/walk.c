/* Calls every function of the catalog that the given libraries define, or with none that a static
 * runtime defines, and expects the error 12345 from each. Prints each symbol with "ok" or "WRONG".
 */
#include "catalog.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

/* Wide enough for any function's stack arguments to be zero. */
struct zeros {
    long words[CALL_MAX_WORDS];
};

typedef int any_function(long, long, long, long, long, long, struct zeros);

#ifdef WALK_STATIC_RUNTIME
#define SYMBOL(library, name) extern any_function name __attribute__((weak));
#include "catalog_symbols.def"
#undef SYMBOL
#endif

static void try(const char *name, any_function *function, enum library_id library)
{
    const struct function *known = symbol_function(catalog_find_symbol(name, CUDA_13));

    if (!function || known->library != library || known->traits & (TRAIT_NO_STATUS | TRAIT_GLUE))
        return;
    printf("%s %s\n", name, function(0, 0, 0, 0, 0, 0, (struct zeros){}) == 12345 ? "ok" : "WRONG");
}

static void list_unlisted(void)
{
    for (const struct function *each = catalog_functions; each < catalog_functions + FUNCTION_COUNT;
         each++)
        if (each->traits & (TRAIT_UNLISTED | TRAIT_CANNOT_FAIL) &&
            !(each->traits & (TRAIT_NO_STATUS | TRAIT_GLUE)))
            puts(function_name(each));
}

int main(int argc, char **argv)
{
    setvbuf(stdout, nullptr, _IOLBF, 0);
    if (argc == 2 && strcmp(argv[1], "--unlisted") == 0) {
        list_unlisted();
        return 0;
    }
#ifdef WALK_STATIC_RUNTIME
#define SYMBOL(library, name) try(#name, name, LIBRARY_RUNTIME);
#include "catalog_symbols.def"
#endif
    for (int index = 1; index < argc; index++) {
        void *library = dlopen(argv[index], RTLD_NOW);

        if (!library) {
            fprintf(stderr, "%s\n", dlerror());
            return 1;
        }
        for (const struct symbol *each = catalog_symbols; each < catalog_symbols + SYMBOL_COUNT;
             each++)
            try(catalog_text(each->name), dlsym(library, catalog_text(each->name)),
                catalog_library_of_file(basename(argv[index])));
    }
    return 0;
}
