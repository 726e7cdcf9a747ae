/* Check macros for CUDA and its libraries, in C11 and C++17: one macro for each policy.
 *
 * Include this and the headers of the libraries that you call, in any order, and link
 * gpufault::check. The type of the status selects the library; any other type is a compile error.
 *
 * Every macro evaluates its call once. A failure is reported to the handler (check/failure.h) and
 * cleared from the runtime's last-error slot. "Not finished yet" (cudaErrorNotReady,
 * CUDA_ERROR_NOT_READY, ncclInProgress) is no failure. */
#pragma once

#include "check/expansion.h"
#include "check/failure.h"

#ifdef __cplusplus
#include "check/error.h"
#endif

/* These end the process on failure. Their value is the status: success, or "not finished yet". */
#define GF_CHECK(...) GF_STATUS_(gf_aborts_, #__VA_ARGS__, __VA_ARGS__)
#define GF_CHECK_ABORT(...) GF_STATUS_(gf_aborts_, #__VA_ARGS__, __VA_ARGS__)
#define GF_CHECK_EXIT(...) GF_STATUS_(gf_exits_, #__VA_ARGS__, __VA_ARGS__)

/* As GF_CHECK, for the preceding <<<>>>. */
#define GF_CHECK_LAUNCH() GF_STATUS_(gf_aborts_, "the kernel launch", cudaGetLastError())

/* Carries on and never throws. False if the call failed. */
#define GF_CHECK_LOG(...) GF_PASSED_(gf_continues_, GF_NULL_, #__VA_ARGS__, __VA_ARGS__)

/* As GF_CHECK_LOG, and copies the failure into `*first`, a zeroed struct gf_failure, unless that
 * already holds one. */
#define GF_CHECK_INTO(first, ...) GF_PASSED_(gf_continues_, first, #__VA_ARGS__, __VA_ARGS__)

/* As GF_CHECK_LOG. Under NDEBUG the call runs and nothing is reported or cleared. */
#ifdef NDEBUG
#define GF_CHECK_DEBUG(...) GF_UNCHECKED_(GF_UNIQUE_, __VA_ARGS__)
#else
#define GF_CHECK_DEBUG(...) GF_PASSED_(gf_continues_, GF_NULL_, #__VA_ARGS__, __VA_ARGS__)
#endif

/* These leave on failure, and set gf_last_failure(). `value` is evaluated only then, and is left
 * empty in a function that returns nothing. */
/* NOLINTBEGIN(bugprone-macro-parentheses): a value may be empty or braced. */
#define GF_CHECK_RETURN(value, ...) GF_LEAVE_(return value, #__VA_ARGS__, __VA_ARGS__)
#define GF_CHECK_GOTO(label, ...) GF_LEAVE_(goto label, #__VA_ARGS__, __VA_ARGS__)
/* NOLINTEND(bugprone-macro-parentheses) */

#ifdef __cplusplus
/* These throw gf::error, and otherwise have the status as their value. `context` is a gf::context,
 * evaluated only on failure. */
#define GF_CHECK_THROW(...) GF_THROW_(GF_UNIQUE_, GF_NULL_, #__VA_ARGS__, __VA_ARGS__)
#define GF_CHECK_THROW_WITH(context, ...)                                                          \
    GF_THROW_(GF_UNIQUE_, (context).gf_fields_(), #__VA_ARGS__, __VA_ARGS__)
#endif

/* The call's status, or success in place of `expected`, which is then cleared from the last-error
 * slot. It goes inside any check, and nests:
 *     GF_CHECK(GF_EXPECT(cudaErrorPeerAccessAlreadyEnabled, cudaDeviceEnablePeerAccess(1, 0))); */
#define GF_EXPECT(expected, ...) GF_EXPECT_(GF_UNIQUE_, expected, __VA_ARGS__)

/* GF_CHECK for a status that came from elsewhere. The texts may be NULL. */
#ifdef __cplusplus
/* Static, or the loader could bind it to another module's copy of the runtime. */
template <class gf_type>
static gf_type gf_check_at(gf_type gf_status, const char *gf_call = nullptr,
                           const char *gf_file = __builtin_FILE(), int gf_line = __builtin_LINE(),
                           const char *gf_function = __builtin_FUNCTION())
{
    GF_REQUIRE_STATUS_(gf_status);
    if (GF_UNLIKELY_(gf_status))
        gf_failed_at_(GF_LIBRARY_OF_(gf_status), gf_status, gf_call, gf_file, gf_line, gf_function);
    return gf_status;
}
#else
#define gf_check_at(status, call, file, line, function)                                            \
    GF_CHECK_AT_(GF_UNIQUE_, status, call, file, line, function)
#endif
