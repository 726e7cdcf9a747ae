/* Picks the sub-command, parses its flags and prints its error. */
#include "commands/command.h"

#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>

#define COMMAND(name) extern const struct command name##_command;
#include "commands.def"
#undef COMMAND

static const struct command *const commands[] = {
#define COMMAND(name) &name##_command,
#include "commands.def"
#undef COMMAND
    nullptr,
};

static void print_usage(FILE *stream)
{
    fputs("Usage: gpufault COMMAND [FLAG...] [OPERAND...]\n\n"
          "Makes chosen GPU calls fail, so that a program's error paths can be tested.\n\n"
          "Commands:\n",
          stream);
    for (const struct command *const *command = commands; *command; command++)
        fprintf(stream, "  %-10s %s\n", (*command)->name, (*command)->summary);
    fputs("\nFlags:\n"
          "  --help     Show this text; after a command, show that command's\n"
          "  --version  Show the version\n",
          stream);
}

/* GLib takes "-j 8" but not "-j8". Only flags are split: what follows "--", or a word that is no
 * flag and no flag's value, belongs to the program that is to be run. */
static char **split_jobs(char **words)
{
    g_autoptr(GStrvBuilder) split = g_strv_builder_new();
    bool is_flag = true;

    for (char **word = words; *word; word++) {
        if (is_flag && g_regex_match_simple("^-j[0-9]+$", *word, G_REGEX_RAW, 0))
            g_strv_builder_add_many(split, "-j", *word + 2, nullptr);
        else
            g_strv_builder_add(split, *word);
        if (word > words && (strcmp(*word, "--") == 0 ||
                             (**word != '-' && (*word[-1] != '-' || strchr(word[-1], '=')))))
            is_flag = false;
    }
    return g_strv_builder_end(split);
}

static int parse_and_run(const struct command *command, char **words, struct error *err)
{
    g_autoptr(GOptionContext) flags = g_option_context_new(command->operands);
    g_autofree char *name = g_strconcat("gpufault ", command->name, nullptr);
    g_auto(GStrv) left = split_jobs(words);
    g_autoptr(GError) problem = nullptr;

    g_set_prgname(name);
    g_option_context_set_summary(flags, command->summary);
    g_option_context_set_description(flags, command->description);
    g_option_context_set_strict_posix(flags, command->runs_a_program);
    if (command->add_flags)
        command->add_flags(flags);
    if (!g_option_context_parse_strv(flags, &left, &problem)) {
        error_set(err, "%s; see '%s --help'", problem->message, name);
        return -1;
    }
    return command->run(left + (g_strcmp0(left[1], "--") == 0 ? 2 : 1), err);
}

static int dispatch(char **words, struct error *err)
{
    if (!words[0]) {
        print_usage(stderr);
        return GF_EXIT_STATUS;
    }
    if (strcmp(words[0], "--help") == 0 || strcmp(words[0], "-h") == 0) {
        print_usage(stdout);
        return 0;
    }
    if (strcmp(words[0], "--version") == 0) {
        puts("gpufault " GPUFAULT_VERSION);
        return 0;
    }
    for (const struct command *const *command = commands; *command; command++)
        if (strcmp(words[0], (*command)->name) == 0)
            return parse_and_run(*command, words, err);
    error_set(err, "there is no command '%s'; see 'gpufault --help'", words[0]);
    return -1;
}

int main(int argc, char **argv)
{
    struct error err;

    setlocale(LC_CTYPE, "");

    int status = dispatch(argv + (argc > 0), &err);

    if (status >= 0 && fflush(stdout) != 0) {
        error_set(&err, "cannot write to standard output: %s", strerror(errno));
        status = -1;
    }
    if (status >= 0)
        return status;
    fprintf(stderr, "gpufault: %s\n", err.message);
    return GF_EXIT_STATUS;
}
