#include "commands/doctor.h"

#include "survey.h"
#include "symbol_table.h"

#include <dlfcn.h>
#include <glib.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/xattr.h>

struct examination {
    unsigned library_count, problem_count;
};

static void say_problem(struct examination *examination, const char *subject, const char *problem,
                        const char *remedy)
{
    printf("Problem:   %s: %s\n", subject, problem);
    if (remedy)
        printf("  Remedy:  %s\n", remedy);
    examination->problem_count++;
}

static size_t count_entry_points(const struct survey *survey, enum library_id library)
{
    size_t count = 0;

    for (size_t index = 0; index < survey->count; index++)
        count += symbol_function(survey->entry_points[index].symbol)->library == library;
    return count;
}

static void examine_module(struct examination *examination, struct image *image, const char *path)
{
    static const char *const linkages[] = {
        [LINKAGE_SHARED] = "shared, as",
        [LINKAGE_STATIC] = "static, in",
        [LINKAGE_STRIPPED] = "static and stripped, in",
    };
    struct survey survey;

    survey_module(&survey, image, path);
    for (enum library_id library = 0; library < LIBRARY_COUNT; library++) {
        if (!survey.has_library[library])
            continue;
        printf("  @%-9s %s %s (%zu entry points)\n", catalog_text(catalog_libraries[library].name),
               linkages[survey.linkage], path, count_entry_points(&survey, library));
        examination->library_count++;
    }
    if (survey.linkage == LINKAGE_SHARED && survey.count == 0)
        printf("  %-10s %s is NVIDIA's, but not in the catalog\n", "", path);
    if (survey.problem)
        say_problem(examination, path, survey.problem, nullptr);
    survey_free(&survey);
}

/* Asks this system's loader, and not the one that the program names, so none of its code runs. */
static char *list_libraries(const char *path, char **environment)
{
    g_auto(GStrv) tracing = g_environ_unsetenv(g_strdupv(environment), "LD_PRELOAD");
    char *listing = nullptr;
    Dl_info loader;

    tracing = g_environ_setenv(tracing, "LD_TRACE_LOADED_OBJECTS", "1", true);
    if (dladdr((void *)getauxval(AT_BASE), &loader))
        g_spawn_sync(nullptr, (char *[]){(char *)loader.dli_fname, (char *)path, nullptr}, tracing,
                     G_SPAWN_STDERR_TO_DEV_NULL, nullptr, nullptr, &listing, nullptr, nullptr,
                     nullptr);
    return listing ? listing : g_strdup("");
}

static void examine_libraries(struct examination *examination, const char *path, char **environment)
{
    g_autofree char *listing = list_libraries(path, environment);
    g_autoptr(GRegex) line = g_regex_new("^\\t(?:(.+) => )?(not found$|.*/.*(?= \\(0x))",
                                         G_REGEX_MULTILINE | G_REGEX_RAW, 0, nullptr);
    g_autoptr(GMatchInfo) match = nullptr;

    for (g_regex_match(line, listing, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, nullptr)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        g_autofree char *file = g_match_info_fetch(match, 2);
        struct image image;

        if (!image_open(&image, file)) {
            say_problem(examination, name, "the program needs it, and it is not found",
                        "install it, or add its folder to LD_LIBRARY_PATH");
            continue;
        }
        examine_module(examination, &image, file);
        image_close(&image);
    }
}

static bool is_privileged(const char *path)
{
    struct stat status;

    if (stat(path, &status) != 0)
        return false;
    return (status.st_mode & S_ISUID && status.st_uid != getuid()) ||
           (status.st_mode & S_ISGID && status.st_gid != getgid()) ||
           (getuid() != 0 && getxattr(path, "security.capability", nullptr, 0) > 0);
}

static bool open_whole(struct image *image, const char *path)
{
    if (!image_open(image, path))
        return false;
    for (size_t index = 0; index < image->segment_count; index++) {
        if (!image_file_at(image, image->segments[index].p_offset,
                           image->segments[index].p_filesz)) {
            image_close(image);
            return false;
        }
    }
    return true;
}

bool program_examine(const char *path, char **environment)
{
    struct examination examination = {};
    struct image image;

    printf("Program:   %s\n", path);
    if (!open_whole(&image, path)) {
        say_problem(&examination, path, "it is no 64-bit ELF file, or is damaged",
                    "for a script, name the program or the library that it loads");
        return false;
    }
    examine_module(&examination, &image, path);
    if (symbol_table_dynamic(&image).import_limit <= 1)
        say_problem(&examination, path, "it is fully static, so the injector cannot be loaded",
                    "link it without -static");
    else
        examine_libraries(&examination, path, environment);
    image_close(&image);
    if (is_privileged(path))
        say_problem(&examination, path, "it gains privileges, so FAULT_* variables are ignored",
                    "test a copy that is not setuid or setgid and has no capabilities");
    if (examination.library_count == 0 && examination.problem_count == 0)
        puts("  It has no GPU library. One that it loads later will be intercepted then.");
    return examination.problem_count == 0;
}
