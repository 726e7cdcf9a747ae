/* What the check macros expand to. Private.
 *
 * A check is one compare and branch. All else that is known about it is in a constant site, so that
 * its failing path is one call with two arguments. Even parameters have the prefix here, so that
 * they shadow none of the user's globals. */
#pragma once

#include "failure.h"
#include "libraries.h"
#include <errno.h>

enum gf_policy_ { gf_continues_, gf_leaves_, gf_aborts_, gf_exits_ };

struct gf_site_ {
    const char *call;
    const char *file;
    const char *function;
    int line;
    enum gf_library_ library : 8;
    enum gf_policy_ policy : 8;
};

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* False for success and for "not finished yet". */
__attribute__((const, nothrow)) bool gf_is_failure_(enum gf_library_, unsigned);

/* Reports a failure, with the vendor's text and a context, each of which may be NULL, and applies
 * the site's policy. Fills the last argument unless it is NULL or holds a failure. */
__attribute__((nothrow)) void gf_report_(const struct gf_site_ *, unsigned, const char *,
                                         const struct gf_context *, struct gf_failure *);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#define GF_COLD_ static inline __attribute__((cold, unused))

/* Returns whether the status was a failure, if it returns. */
GF_COLD_ bool gf_failed_with_(unsigned gf_code, const struct gf_site_ *gf_site,
                              const struct gf_context *gf_where, struct gf_failure *gf_first)
{
    if (!gf_is_failure_(gf_site->library, gf_code))
        return false;

    /* Even the text of a status can make the runtime load the driver, which changes errno. */
    int gf_errno = errno;

    gf_clear_last_error_(gf_site->library, gf_code);
    gf_report_(gf_site, gf_code, gf_vendor_text_(gf_site->library, gf_code), gf_where, gf_first);
    errno = gf_errno;
    return true;
}

GF_COLD_ bool gf_failed_(unsigned gf_code, const struct gf_site_ *gf_site)
{
    return gf_failed_with_(gf_code, gf_site, GF_NULL_, GF_NULL_);
}

GF_COLD_ void gf_failed_at_(enum gf_library_ gf_library, unsigned gf_code, const char *gf_call,
                            const char *gf_file, int gf_line, const char *gf_function)
{
    const struct gf_site_ gf_site = {gf_call, gf_file,    gf_function,
                                     gf_line, gf_library, gf_aborts_};

    gf_failed_(gf_code, &gf_site);
}

#ifdef __cplusplus
#define GF_AUTO_ auto
#else
#define GF_AUTO_ __auto_type
#endif

/* Every compiler has __COUNTER__, but clang 22 calls it pedantically new wherever it is expanded.
 */
#ifdef __clang__
#if __has_warning("-Wc2y-extensions")
#pragma clang diagnostic ignored "-Wc2y-extensions"
#endif
#endif

/* A name for one check's status, which a check nested in its call does not shadow. */
#define GF_UNIQUE_ GF_JOIN_(gf_status_, __COUNTER__)
#define GF_JOIN_(left, right) GF_JOINED_(left, right)
#define GF_JOINED_(left, right) left##right

#define GF_UNLIKELY_(status) __builtin_expect((status) != 0, 0)

/* NOLINTBEGIN(bugprone-macro-parentheses): these arguments are names and statements. */

#define GF_EVALUATE_(status, ...)                                                                  \
    GF_AUTO_ status = (__VA_ARGS__);                                                               \
    GF_REQUIRE_STATUS_(status)

/* The address of a check's site. Nothing of the user's is in the scope of its names. */
#ifdef __cplusplus
/* In a template, nvcc accepts this static in a lambda but not in a statement expression.
 *
 * The linker merges an inline function's lambdas by their order, which differs between files if
 * NDEBUG or an #if removes a check. So the lambda is inlined, and its static is named by the line.
 */
#define GF_SITE_(status, policy, text)                                                             \
    ({                                                                                             \
        constexpr const char *gf_function_ = __func__;                                             \
        constexpr gf_library_ gf_owner_ = GF_LIBRARY_OF_(status);                                  \
        []() __attribute__((always_inline)) {                                                      \
            static constexpr gf_site_ GF_JOIN_(policy, __LINE__) = {                               \
                text, __FILE__, gf_function_, __LINE__, gf_owner_, policy};                        \
            return &GF_JOIN_(policy, __LINE__);                                                    \
        }();                                                                                       \
    })
#else
#define GF_SITE_(status, policy, text)                                                             \
    ({                                                                                             \
        static const struct gf_site_ gf_here_ = {                                                  \
            text, __FILE__, __func__, __LINE__, GF_LIBRARY_OF_(status), policy};                   \
        &gf_here_;                                                                                 \
    })
#endif

#define GF_STATUS_(...) GF_STATUS_AS_(GF_UNIQUE_, __VA_ARGS__)
#define GF_STATUS_AS_(status, policy, text, ...)                                                   \
    __extension__({                                                                                \
        GF_EVALUATE_(status, __VA_ARGS__);                                                         \
        if (GF_UNLIKELY_(status))                                                                  \
            gf_failed_(status, GF_SITE_(status, policy, text));                                    \
        status;                                                                                    \
    })

/* Passing a value through this keeps compilers from warning when it is not used. */
static inline __attribute__((always_inline, unused)) bool gf_optional_(bool gf_value)
{
    return gf_value;
}

#define GF_PASSED_(...) GF_PASSED_AS_(GF_UNIQUE_, __VA_ARGS__)
#define GF_PASSED_AS_(status, policy, first, text, ...)                                            \
    __extension__({                                                                                \
        GF_EVALUATE_(status, __VA_ARGS__);                                                         \
        gf_optional_(!GF_UNLIKELY_(status) ||                                                      \
                     !gf_failed_with_(status, GF_SITE_(status, policy, text), GF_NULL_, first));   \
    })

#define GF_LEAVE_(statement, ...)                                                                  \
    do {                                                                                           \
        if (!GF_PASSED_(gf_leaves_, GF_NULL_, __VA_ARGS__))                                        \
            statement;                                                                             \
    } while (0)

#define GF_UNCHECKED_(status, ...)                                                                 \
    __extension__({                                                                                \
        GF_EVALUATE_(status, __VA_ARGS__);                                                         \
        gf_optional_(!GF_UNLIKELY_(status) || !gf_is_failure_(GF_LIBRARY_OF_(status), status));    \
    })

#define GF_EXPECT_(status, expected, ...)                                                          \
    __extension__({                                                                                \
        GF_EVALUATE_(status, __VA_ARGS__);                                                         \
        __typeof__(status) GF_JOIN_(status, _expected) = (expected);                               \
        if (status == GF_JOIN_(status, _expected)) {                                               \
            gf_clear_last_error_(GF_LIBRARY_OF_(status), status);                                  \
            __builtin_memset(&status, 0, sizeof status);                                           \
        }                                                                                          \
        status;                                                                                    \
    })

#define GF_CHECK_AT_(status, value, ...)                                                           \
    __extension__({                                                                                \
        GF_EVALUATE_(status, value);                                                               \
        if (GF_UNLIKELY_(status))                                                                  \
            gf_failed_at_(GF_LIBRARY_OF_(status), status, __VA_ARGS__);                            \
        status;                                                                                    \
    })

/* NOLINTEND(bugprone-macro-parentheses) */
