#include "report/advice.h"

const struct advice advice[FINDING_KIND_COUNT] = {
    [FINDING_IGNORED] = {"A failed call was passed over",
                         "check the status and leave the work that depends on it; after a launch, "
                         "read cudaGetLastError()",
                         1},
    [FINDING_BAD_HANDLE] =
        {"A failed call's output, or a released resource, was used",
         "store a handle only once its creation has succeeded, and clear it when it is released",
         2},
    [FINDING_TERMINATED] = {"An exception met a noexcept frame or a destructor",
                            "remove the noexcept, or catch inside it; in a destructor, log the "
                            "failure instead of throwing",
                            3},
    [FINDING_CRASHED] = {"The program crashed after a failed call",
                         "check the status in every caller before the call's outputs are used", 4},
    [FINDING_HUNG] = {"The program made no progress after a failed call",
                      "bound each retry and stop on a lost context; release locks on the error "
                      "path; poll for a peer's error and abort the communicator",
                      5},
    [FINDING_DEAD_RETRY] =
        {"The program kept retrying on a lost context",
         "retry only on an error that can pass, such as lack of memory, and stop on any other", 6},
    [FINDING_CHANGED_RESULT] =
        {"The program exited 0 with a different result, and told nobody",
         "stop with an error, or redo the lost work, before the result is used", 7},
    [FINDING_LASTING_DAMAGE] = {"One passing fault made later work keep failing",
                                "leave the object as it was before the call when the call fails, "
                                "so that the next attempt can succeed",
                                8},
    [FINDING_FORBIDDEN_EXIT] =
        {"Code that must never end the process did so",
         "return the error to the caller, or throw an exception that it can catch", 9},
    [FINDING_STALE_ERROR] =
        {"A handled error was blamed on later work",
         "call cudaGetLastError() once the failure has been handled, to clear it", 10},
    [FINDING_UNBALANCED] = {"A group, a capture or a change of device was left open",
                            "end the group or capture, or restore the device, on the error path "
                            "too; a scope guard does it once",
                            11},
    [FINDING_LEAK] = {"The error path leaks a resource that the clean run releases",
                      "release what was acquired before returning the error, with one clean-up "
                      "label or an owning object",
                      12},
    [FINDING_MISREPORTED] = {"The error message describes another status",
                             "evaluate the call once, keep its status, and give that to the same "
                             "library's error-text function",
                             13},
    [FINDING_EXIT_ZERO] =
        {"The program gave up its work and exited 0",
         "exit with a non-zero status, so that scripts and schedulers see the failure", 14},
    [FINDING_NORMAL_STATUS] = {"A status that is no failure was treated as one",
                               "treat this status as \"not yet\" and ask again", 15},
    [FINDING_SILENT] = {"The program failed without a word",
                        "print which call failed, and the error's text, before giving up", 16},
    [FINDING_ABORTED] = {"The program aborted, which --fail-on forbids",
                         "return the error to the caller, or throw an exception that it can catch",
                         17},
    [FINDING_REPORTED] = {"The program exited with an error, which --fail-on forbids",
                          "hand the error back to the caller, or recover from it", 18},
    [FINDING_RECOVERED] = {"The program recovered, which --fail-on forbids",
                           "report the failure instead of working around it", 19},
    [FINDING_NOT_REACHED] =
        {"The fault never happened",
         "make the program take the same path in every run: fix its seeds and its inputs", 20},
    [FINDING_INCONCLUSIVE] = {"The outcome could not be judged",
                              "make the program behave the same in every run, then sweep again",
                              21},
    [FINDING_UNPROVEN] = {"The program exited 0 after lost work, with no result to compare",
                          "print or check the result, or give the sweep --check COMMAND", 22},
};

const char *advice_fix(const struct finding *finding)
{
    return finding->advice ? finding->advice : advice[finding->kind].fix;
}
