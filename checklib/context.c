/* The rank, communicator and description that a thread's failures carry. */
#include <gpufault/check.h>

#include <string.h>

static thread_local struct gf_context thread_context;

void gf_set_rank(int rank)
{
    thread_context.has_rank = true;
    thread_context.rank = rank;
}

void gf_set_communicator(uint64_t hash)
{
    thread_context.has_communicator = true;
    thread_context.communicator = hash;
}

void gf_set_description(const char *description)
{
    gf_context_describe(&thread_context, description);
}

struct gf_context gf_get_context(void)
{
    return thread_context;
}

void gf_set_context(const struct gf_context *context)
{
    thread_context = context ? *context : (struct gf_context){};
}

void gf_context_describe(struct gf_context *context, const char *description)
{
    static const char ellipsis[] = "...";
    const char *text = description ? description : "";
    size_t length = strnlen(text, sizeof context->description);
    const char *ending = "";

    if (length == sizeof context->description) {
        ending = ellipsis;
        length -= sizeof ellipsis;
        /* Half a UTF-8 character would make a logger refuse the whole record. */
        while (length > 0 && (text[length] & 0xc0) == 0x80)
            length--;
    }
    memmove(context->description, text, length);
    memcpy(context->description + length, ending, strlen(ending) + 1);
}
