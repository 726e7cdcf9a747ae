/* writes_files SCENARIO: a correct program that changes the files of the current folder, and aborts
 * unless it finds them as the test made them. */
#include <cuda_runtime.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void must(bool holds)
{
    if (!holds)
        abort();
}

static void put(const char *path, const char *mode, const char *text)
{
    FILE *file = fopen(path, mode);

    must(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static bool has(const char *path, const char *text)
{
    char found[64] = "";
    int file = open(path, O_RDONLY);

    must(read(file, found, sizeof found - 1) >= 0 && close(file) == 0);
    return strcmp(found, text) == 0;
}

static bool work(void)
{
    void *first, *second;

    return cudaMalloc(&first, 64) == 0 && cudaMemset(first, 0, 64) == 0 &&
           cudaMalloc(&second, 64) == 0 && cudaDeviceSynchronize() == 0;
}

static int finish(bool has_worked)
{
    fputs(has_worked ? "done\n" : "a GPU call failed\n", has_worked ? stdout : stderr);
    return !has_worked;
}

static void rearrange(void)
{
    must(rename("data", "old") == 0 && mkdir("data", 0700) == 0 && remove("old/b") == 0);
    put("data/a", "w", "new");
    must(unlink("link") == 0 && symlink("data/a", "link") == 0 && chmod("script", 0400) == 0);
    put("dangling", "w", "through a link");
    must(link("results.csv", "alias") == 0 && truncate("alias", 1) == 0);
    must(remove("keep/c") == 0 && rmdir("keep") == 0 && symlink("other", "keep") == 0);
}

int main(int argc, char **argv)
{
    const char *scenario = argc == 2 ? argv[1] : "";
    char line[16] = "";

    must(has("results.csv", "precious\n") && has("data/a", "a") && access("error.log", F_OK) != 0);
    if (strcmp(scenario, "overwrites") == 0) {
        FILE *results = fopen("results.csv", "w");

        bool has_worked = results && work() && fputs("42\n", results) >= 0;

        must(results && fclose(results) == 0);
        return finish(has_worked);
    }
    if (strcmp(scenario, "only_on_failure") == 0 && !work()) {
        put("error.log", "wx", "failed");
        put("results.csv", "a", "failed");
        usleep(20000);
        must(has("results.csv", "precious\nfailed"));
        return finish(false);
    }
    if (strcmp(scenario, "rearranges") == 0)
        rearrange();
    if (strcmp(scenario, "reads_input") == 0)
        must(fgets(line, sizeof line, stdin) && strcmp(line, "piped\n") == 0);
    if (strcmp(scenario, "waits") == 0) {
        put("results.csv", "w", "half");
        pause();
    }
    return finish(strcmp(scenario, "only_on_failure") == 0 || work());
}
