/* The exceptions that checks throw in C++. Include <gpufault/check.h> instead of this. */
#pragma once

#include "expansion.h"
#include "failure.h"

#include <stdexcept>
#include <string>

namespace gf
{

/* For GF_CHECK_THROW_WITH. Each part is optional: gf::context().rank(3).description("warm-up") */
class context
{
public:
    context() = default;
    explicit context(const gf_context &gf_fields) noexcept : fields_(gf_fields) {}

    /* What gf_set_rank() and its kin have set on the calling thread. */
    static context of_thread() noexcept { return context(gf_get_context()); }

    context &rank(int gf_rank) noexcept
    {
        fields_.has_rank = true;
        fields_.rank = gf_rank;
        return *this;
    }

    context &communicator(uint64_t gf_hash) noexcept
    {
        fields_.has_communicator = true;
        fields_.communicator = gf_hash;
        return *this;
    }

    context &description(const char *gf_text) noexcept
    {
        gf_context_describe(&fields_, gf_text);
        return *this;
    }

    context &description(const std::string &gf_text) noexcept
    {
        return description(gf_text.c_str());
    }

    const gf_context *gf_fields_() const noexcept { return &fields_; }

private:
    gf_context fields_{};
};

/* Visible, so that one module can catch what another throws. */
#pragma GCC visibility push(default)

/* Any failed check. what() is the line that the default handler prints. */
class error : public std::runtime_error
{
public:
    explicit error(const gf_failure &gf_record)
        : std::runtime_error(describe(gf_record)), failure_(gf_record)
    {
    }

    const gf_failure &failure() const noexcept { return failure_; }

private:
    static std::string describe(const gf_failure &gf_record)
    {
        std::string gf_line(gf_format_failure(&gf_record, nullptr, 0), '\0');

        gf_format_failure(&gf_record, &gf_line[0], gf_line.size() + 1);
        return gf_line;
    }

    gf_failure failure_;
};

/* Releasing memory and trying again may work. */
class out_of_memory : public error
{
public:
    using error::error;
};

/* A sticky error: this process can use the device no more. */
class context_lost : public error
{
public:
    using error::error;
};

#pragma GCC visibility pop

} // namespace gf

#ifdef __cpp_exceptions

[[noreturn]] GF_COLD_ void gf_throw_(unsigned gf_code, const gf_site_ *gf_site,
                                     const gf_context *gf_where)
{
    const gf_context gf_nowhere{};
    gf_failure gf_record{};

    gf_failed_with_(gf_code, gf_site, gf_where ? gf_where : &gf_nowhere, &gf_record);
    if (gf_record.out_of_memory)
        throw gf::out_of_memory(gf_record);
    if (gf_record.context_lost)
        throw gf::context_lost(gf_record);
    throw gf::error(gf_record);
}

#define GF_THROW_(status, context, text, ...)                                                      \
    __extension__({                                                                                \
        GF_EVALUATE_(status, __VA_ARGS__);                                                         \
        if (GF_UNLIKELY_(status) && gf_is_failure_(GF_LIBRARY_OF_(status), status))                \
            gf_throw_(status, GF_SITE_(status, gf_continues_, text), context);                     \
        status;                                                                                    \
    })

#else

#define GF_THROW_(status, context, text, ...)                                                      \
    __extension__({                                                                                \
        static_assert(sizeof(text) == 0, "gpufault: GF_CHECK_THROW needs exceptions");             \
        (__VA_ARGS__);                                                                             \
    })

#endif
