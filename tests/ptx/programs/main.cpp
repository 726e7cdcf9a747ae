#include "scenario.h"

#include <dlfcn.h>
#include <string>

int main(int count, char **words)
{
    EXPECT(count == 2);

    void *scenario = dlsym(RTLD_DEFAULT, (std::string("scenario_") + words[1]).c_str());

    EXPECT(scenario);
    reinterpret_cast<void (*)()>(scenario)();
    puts("passed");
}
