#include "cuda/execution.h"

#include "cuda/card.h"
#include "cuda/kernel_services.h"
#include "cuda/textures.h"
#include "state/adoption.h"
#include "state/budget.h"
#include "state/loss.h"
#include "state/monitor.h"
#include "state/remark.h"

#include <stdio.h>
#include <stdlib.h>

constexpr int TITLE_BYTES = 130;

/* libstdc++'s, which nearly every program with kernels has. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
[[gnu::weak]] char *__cxa_demangle(const char *name, char *buffer, size_t *size, int *status);

static const char *title_of(const struct kernel *kernel, char title[TITLE_BYTES])
{
    bool is_mangled = kernel->name && __cxa_demangle && strncmp(kernel->name, "_Z", 2) == 0;
    char *plain = is_mangled ? __cxa_demangle(kernel->name, nullptr, nullptr, nullptr) : nullptr;
    const char *name = plain ? plain + (strncmp(plain, "void ", 5) ? 0 : 5) : kernel->name;

    if (snprintf(title, TITLE_BYTES, name ? "the kernel %s" : "a kernel", name) >= TITLE_BYTES)
        memcpy(title + TITLE_BYTES - sizeof "...", "...", sizeof "...");
    free(plain);
    return title;
}

static void mark_outputs(const struct kernel_work *work, const struct ptx_kernel *code,
                         struct kernel_view *view, const struct cause *cause)
{
    if (!code) {
        uncomputed_mark_all(cause);
        return;
    }

    /* Machine code does not say which of the module's variables it uses. */
    const struct ptx_module *module = view->view.module->code;
    uint32_t count = code->has_ptx ? code->variable_count : module->variable_count;

    uncomputed_mark_reachable(work->parameters, code->parameter_bytes, cause);
    surfaces_mark(work->parameters, code->parameter_bytes, cause);
    for (uint32_t index = 0; index < count; index++) {
        const struct ptx_variable *variable =
            (code->has_ptx ? code->variables : module->variables)[index];
        /* The compiler's own, such as the text of a printf(), are never written. */
        uint64_t address = variable->name[0] == '$' || strncmp(variable->name, "__unnamed", 9) == 0
                               ? 0
                               : variable_address(&view->view.device, variable);

        uncomputed_mark_reachable(&address, sizeof address, cause);
    }
}

static struct ptx_launch *begin(const struct kernel_work *work, const struct kernel *kernel,
                                struct kernel_view *view)
{
    struct launch_shape shape = work->shape;
    uint32_t threads = shape.block.x * shape.block.y * shape.block.z;
    const struct ptx_shape own = {
        .grid = {shape.grid.x, shape.grid.y, shape.grid.z},
        .block = {shape.block.x, shape.block.y, shape.block.z},
        .shared_bytes = shape.shared_bytes,
        .processors = CARD_PROCESSORS,
        .resident_blocks = CARD_PROCESSORS * kernel_occupancy(kernel, threads, shape.shared_bytes),
        .is_cooperative = work->is_cooperative};

    return executor->begin(kernel->code, &own, work->parameters, &view->view.device);
}

static int status_for(enum ptx_state state)
{
    switch (state) {
    case PTX_BAD_ADDRESS:
        return STATUS_cudaErrorIllegalAddress;
    case PTX_MISALIGNED:
        return STATUS_cudaErrorMisalignedAddress;
    case PTX_BAD_CALL:
        return STATUS_cudaErrorInvalidPc;
    case PTX_ASSERTED:
        return STATUS_cudaErrorAssert;
    default:
        return STATUS_cudaErrorLaunchFailure;
    }
}

/* Why a launch that stopped early has computed nothing. NULL if it is the kernel's own fault. */
static const struct cause *cause_for(enum ptx_state state, const struct kernel *kernel,
                                     const struct kernel_view *view, const char *why)
{
    char title[TITLE_BYTES];

    if (state == PTX_REFUSED)
        return view->missing;
    title_of(kernel, title);
    if (state == PTX_OUT_OF_BUDGET)
        return budget_refusal(title);
    if (state == PTX_UNSUPPORTED)
        return cause_of(REASON_INSTRUCTION, "the simulated device cannot run %s, which %s", title,
                        why);
    remark_make(REMARK_KERNEL_FAULT, "%s %s, so the context is lost with error %d", title, why,
                status_for(state));
    loss_begin(view->view.context, status_for(state));
    return nullptr;
}

static const struct cause *cause_for_skipping(struct kernel *kernel)
{
    char title[TITLE_BYTES];

    if (kernel->skipped_for)
        return kernel->skipped_for;
    title_of(kernel, title);
    if (!kernel->name)
        kernel->skipped_for = cause_of(
            REASON_NO_PTX, "a kernel was launched that the runtime was not seen to register");
    else if (!kernel->code || !kernel->code->has_ptx)
        kernel->skipped_for = cause_of(REASON_NO_PTX, "%s has no PTX", title);
    else
        kernel->skipped_for = budget_refusal(title);
    return kernel->skipped_for;
}

static void end(struct kernel_work *work)
{
    if (work->running)
        executor->end(work->running);
    work->running = nullptr;
}

static bool run(struct work *base)
{
    struct kernel_work *work = (struct kernel_work *)base;
    struct kernel *kernel = object_find(work->kernel, OBJECT_KERNEL);
    struct ptx_error why;

    if (!kernel) {
        end(work);
        uncomputed_mark_all(cause_of(REASON_NO_PTX, "a module was unloaded before its kernel ran"));
        return true;
    }

    struct kernel_view view = kernel_view(kernel->module, work->context);

    if (!kernel->code || !kernel->code->has_ptx || budget_is_spent()) {
        end(work);
        mark_outputs(work, kernel->code, &view, cause_for_skipping(kernel));
        return true;
    }
    if (!work->running)
        work->running = begin(work, kernel, &view);

    enum ptx_state state = executor->run(work->running, &view.view.device, budget_left(), &why);

    if (state == PTX_WAITING) {
        queue_keep_polling();
        return false;
    }
    end(work);

    const struct cause *cause = state ? cause_for(state, kernel, &view, why.text) : nullptr;

    if (cause)
        mark_outputs(work, kernel->code, &view, cause);
    return true;
}

struct kernel_work *execution_create(const struct kernel *kernel, struct context *context,
                                     struct launch_shape shape, bool is_cooperative)
{
    uint64_t parameter_bytes = kernel->code ? kernel->code->parameter_bytes : 0;
    size_t size = sizeof(struct kernel_work) + rounded_up(parameter_bytes, sizeof(uint64_t));
    struct kernel_work *work = heap_zeroed(size);

    /* After an adoption, any result that the program asks for counts as missed data anyway. */
    work->work =
        (struct work){adoption_has_begun() ? nullptr : run, size, VALUE_cudaGraphNodeTypeKernel};
    work->kernel = kernel->object.handle;
    work->context = context;
    work->shape = shape;
    work->is_cooperative = is_cooperative;
    return work;
}
