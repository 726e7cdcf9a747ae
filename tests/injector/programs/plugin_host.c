/* Runs steps in plugins. "local:PATH" and "deep:PATH" open one and make it current, "close" closes
 * it, and any other word is a step. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv)
{
    void *plugin = nullptr;

    for (int index = 1; index < argc; index++) {
        const char *word = argv[index], *path = strchr(word, ':');

        if (path)
            plugin = dlopen(path + 1, RTLD_NOW | (word[0] == 'd' ? RTLD_DEEPBIND : RTLD_LOCAL));
        if (!plugin) {
            fprintf(stderr, "no plugin: %s\n", dlerror());
            return 1;
        }
        if (strcmp(word, "close") == 0)
            dlclose(plugin);
        else if (!path)
            ((void (*)(const char *))dlsym(plugin, "run_step"))(word);
    }
    return 0;
}
