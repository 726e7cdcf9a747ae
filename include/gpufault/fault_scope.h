/* Injects faults for the length of a C++17 scope, with any test framework or none.
 * Link with gpufault::inject. */
#pragma once

#include "inject.h"

#include <atomic>
#include <cstdio>
#include <cstdlib>

namespace gf
{

/* Resets the injector and arms `spec`. On leaving, also by an exception, makes the GF_VERIFY_*
 * `checks` and resets again. Since a reset drops every armed rule, there is one scope at a time. */
class fault_scope
{
public:
    /* Is told of a bad spec or a failed check. It must not throw. */
    using reporter = void (*)(const char *problems);

    explicit fault_scope(const char *spec, unsigned checks = GF_VERIFY_ALL,
                         reporter report = end_process)
        : checks_(checks), report_(report)
    {
        if (open_scopes_++ > 0)
            report_("fault scopes do not nest; give one scope several rules, or call gf_arm()");
        verify_and_reset(GF_VERIFY_FIRED);
        if (!gf_arm(spec)) {
            report_(gf_error());
            gf_reset();
        }
    }

    ~fault_scope()
    {
        verify_and_reset(checks_);
        open_scopes_--;
    }

    fault_scope(const fault_scope &) = delete;
    fault_scope &operator=(const fault_scope &) = delete;

    /* The default reporter. An exception could be caught as the very one that the test expects. */
    [[noreturn]] static void end_process(const char *problems)
    {

        std::fflush(stdout);
        std::fprintf(stderr, "gpufault: %s\n", problems);
        std::_Exit(GF_EXIT_STATUS);
    }

private:
    void verify_and_reset(unsigned checks) const
    {
        if (const char *problems = gf_verify(checks))
            report_(problems);
        gf_reset();
    }

    static inline std::atomic<unsigned> open_scopes_;
    unsigned checks_;
    reporter report_;
};

} // namespace gf
