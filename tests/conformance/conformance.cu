// conformance SCENARIO provoked|injected. With no arguments it lists the scenarios.
#include "scenario.h"

#include <gpufault/inject.h>

#include <cstdlib>
#include <map>
#include <string>

bool is_injecting;
static bool has_armed;

__global__ void noop() {}

static std::map<std::string, void (*)()> &scenarios()
{
    static std::map<std::string, void (*)()> by_name;

    return by_name;
}

bool add_scenario(const char *name, void (*run)()) noexcept
{
    return scenarios().emplace(name, run).second;
}

void inject(const char *spec)
{
    has_armed = is_injecting;
    if (is_injecting && (gf_unfired() > 0 || !gf_arm(spec))) {
        fprintf(stderr, "before %s: an earlier rule did not fire, or %s\n", spec, gf_error());
        exit(EXIT_FAILURE);
    }
}

int main(int argc, char **argv)
{
    setvbuf(stdout, NULL, _IONBF, 0);
    if (argc != 3) {
        for (const auto &scenario : scenarios())
            puts(scenario.first.c_str());
        return EXIT_SUCCESS;
    }
    is_injecting = std::string(argv[2]) == "injected";
    printf("[%s]\n", argv[1]);
    scenarios().at(argv[1])();
    return has_armed && (gf_fired() == 0 || gf_unfired() > 0) ? EXIT_FAILURE : EXIT_SUCCESS;
}
