#include "fork/questions.h"

#include "arch/system_call.h"
#include "device/device.h"
#include "intercept/modules.h"

#include <pthread.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PARENT_END, TRIAL_END };
constexpr int MAX_OUTPUTS = 4;
constexpr int MAX_OUTPUT_BYTES = 2048;

/* Goes to the parent and back. */
struct question {
    struct call call;
    size_t entry; /* its place in its module */
    int status;
    alignas(16) char outputs[MAX_OUTPUTS][MAX_OUTPUT_BYTES];
};

static int ends[2];
static struct question question;

bool questions_open(void)
{
    return socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0;
}

/* The size of what argument `index` points to, if the call writes it. */
static size_t output_bytes(const struct call *call, unsigned index)
{
    const struct parameter *parameter = symbol_parameter(call->symbol, index);

    return parameter->kind == PARAMETER_OUTPUT && call_integer(call, index)
               ? parameter->pointee_size
               : 0;
}

static int make_call(struct call *call, const struct module *module)
{
    for (unsigned index = 0; index < call->symbol->parameter_count; index++) {
        if (output_bytes(call, index) == 0)
            continue;
        if (index >= MAX_OUTPUTS || output_bytes(call, index) > MAX_OUTPUT_BYTES)
            return -1;
        call->words[symbol_parameter(call->symbol, index)->word] =
            (uintptr_t)question.outputs[index];
    }

    int status = (int)hook_forward(&module->entries[question.entry].hook, call->words);

    if (status != 0 && call_function(call)->library == LIBRARY_RUNTIME)
        DEVICE_ASK(module, FN_cudaGetLastError, 0);
    return status;
}

void questions_answer(void)
{
    close(ends[TRIAL_END]);
    while (read(ends[PARENT_END], &question, sizeof question) == sizeof question) {
        const struct module *module = modules_get(question.call.copy);

        /* The trial may have loaded a module that the parent does not have. */
        if (module && question.entry < module->entry_count &&
            module->entries[question.entry].symbol == question.call.symbol)
            question.status = make_call(&question.call, module);
        send(ends[PARENT_END], &question, sizeof question, MSG_NOSIGNAL);
    }
    close(ends[PARENT_END]);
}

void questions_join(void)
{
    close(ends[PARENT_END]);
}

static bool ask_alone(const struct invocation *invocation)
{
    const struct call *call = &invocation->call;

    question.call = *call;
    question.entry = invocation->entry - invocation->entry->module->entries;
    question.status = -1;
    if (SYSTEM_CALL(SYS_sendto, ends[TRIAL_END], (long)&question, sizeof question) !=
            sizeof question ||
        SYSTEM_CALL(SYS_recvfrom, ends[TRIAL_END], (long)&question, sizeof question) !=
            sizeof question ||
        question.status != 0)
        return false;
    for (unsigned index = 0; index < call->symbol->parameter_count; index++)
        if (output_bytes(call, index) > 0)
            memcpy(call_pointer(call, index), question.outputs[index], output_bytes(call, index));
    return true;
}

bool questions_ask(const struct invocation *invocation)
{
    static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;

    pthread_mutex_lock(&turn);

    bool is_answered = ask_alone(invocation);

    pthread_mutex_unlock(&turn);
    return is_answered;
}
