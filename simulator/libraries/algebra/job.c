#include "libraries/algebra/job.h"

#include "libraries/algebra/elements.h"
#include "libraries/handle.h"
#include "state/adoption.h"
#include "state/budget.h"
#include "state/bytes.h"
#include "state/companion.h"
#include "state/loss.h"
#include "state/monitor.h"
#include "state/remark.h"

#include <inttypes.h>
#include <stdlib.h>

/* Of all the dense matrices of one problem, which take 8 or 16 bytes each. */
constexpr double MOST_ELEMENTS = 1 << 27;

static problem_solver *_Atomic solve;

bool job_prepare(void)
{
    if (adoption_has_begun())
        return false;
    if (!solve && !budget_is_spent()) {
        monitor_leave();
        solve = (problem_solver *)companion_load("libgpufault_blas.so", "gpufault_blas");
        monitor_enter();
    }
    return true;
}

static struct dense shape_of(const struct job *job, enum slot slot)
{
    return operand_shape(job->inputs[slot].exists ? &job->inputs[slot] : &job->outputs[slot]);
}

static double elements_of(const struct job *job, enum slot slot)
{
    return (double)shape_of(job, slot).rows * (double)shape_of(job, slot).columns;
}

static bool is_complex(const struct job *job)
{
    for (int slot = 0; slot < SLOT_COUNT; slot++)
        if (element_is_complex(job->inputs[slot].type) ||
            element_is_complex(job->outputs[slot].type))
            return true;
    return false;
}

/* Takes the job's cost from the budget: an instruction to move an element, and one for a warp's
 * multiplications. Returns why it cannot be run, or NULL. */
static const struct cause *charge(const struct job *job)
{
    double elements = 0;
    double products = 0;

    for (int slot = 0; slot < SLOT_COUNT; slot++)
        elements += elements_of(job, slot);
    if (job->method.algebra == ALGEBRA_SPARSE_PRODUCT)
        products = 32 * elements_of(job, SLOT_A) * (double)shape_of(job, SLOT_C).columns;
    else if (job->method.algebra == ALGEBRA_FACTOR)
        products = elements_of(job, SLOT_C) * (double)shape_of(job, SLOT_C).columns;
    else if (job->method.algebra < ALGEBRA_SUM)
        products = elements_of(job, SLOT_C) * (double)shape_of(job, SLOT_A).columns;

    double cost = (double)job->members * (elements + products / (is_complex(job) ? 8 : 32));

    if (budget_is_spent() || cost > (double)*budget_left())
        return budget_refusal(function_name(job->function));
    if (elements > MOST_ELEMENTS)
        return cause_of(REASON_LIBRARY, "the matrices of %s have more than %.0f elements",
                        function_name(job->function), MOST_ELEMENTS);
    *budget_left() -= (int64_t)cost;
    return nullptr;
}

static void lose_context(const struct job *job, const char *deed, uint64_t address)
{
    remark_make(REMARK_KERNEL_FAULT, "%s %s 0x%" PRIx64 ", so the context is lost with error %d",
                function_name(job->function), deed, address, STATUS_cudaErrorIllegalAddress);
    loss_begin(job->context, STATUS_cudaErrorIllegalAddress);
}

static bool admit(const struct job *job, const struct operand *operand)
{
    uint64_t address;

    if (operand_is_accessible(operand, &address))
        return true;
    lose_context(job, "reaches outside the device's allocations from", address);
    return false;
}

/* As in BLAS, what is multiplied by zero is not read. */
static bool is_needed(const struct problem *problem, enum slot slot)
{
    enum slot factor = slot == SLOT_C ? SLOT_BETA : SLOT_ALPHA;
    enum algebra algebra = problem->method.algebra;

    if (slot < SLOT_A || slot > SLOT_C || (algebra >= ALGEBRA_SOLVE && algebra != ALGEBRA_SUM))
        return true;
    return !problem->slots[factor].values || dense_get(&problem->slots[factor], 0) != 0;
}

static const struct cause *read_inputs(const struct job *job, int64_t member,
                                       struct problem *problem)
{
    const struct cause *cause = nullptr;
    bool has_two_parts = is_complex(job);

    for (int slot = 0; slot < SLOT_COUNT && !cause && !job->context->failure; slot++) {
        struct dense *dense = &problem->slots[slot];

        if (!job->inputs[slot].exists && !job->outputs[slot].exists)
            continue;
        *dense = shape_of(job, slot);
        dense->is_complex = has_two_parts;
        dense->values = heap_zeroed(dense->rows * dense->columns * sizeof(double) << has_two_parts);
        if (!job->inputs[slot].exists || !is_needed(problem, slot))
            continue;

        struct operand input = job->inputs[slot];

        cause = operand_select(&input, member);
        if (!cause && admit(job, &input))
            cause = operand_read(&input, dense);
    }
    return cause;
}

/* An index stays in range. */
static void give_up_on_host(const struct job *job, const struct operand *output,
                            const struct cause *cause)
{
    bool is_index =
        job->method.algebra == ALGEBRA_LARGEST || job->method.algebra == ALGEBRA_SMALLEST;
    unsigned size = element_bytes(output->type);

    bytes_fill(output->address, output->rows * size, is_index, is_index ? size : 1);
    uncomputed_announce_read(cause);
}

static void write_output(const struct job *job, int64_t member, struct operand output,
                         const struct dense *dense, const struct cause *cause)
{
    const struct cause *is_lost = operand_select(&output, member);

    if (is_lost)
        uncomputed_mark_reachable(&output.address, sizeof output.address, is_lost);
    else if (!admit(job, &output))
        return;
    else if (!cause)
        operand_write(&output, dense);
    else if (output.is_held)
        give_up_on_host(job, &output, cause);
    else
        operand_mark(&output, cause);
}

static void run_member(const struct job *job, int64_t member, const struct cause *cause)
{
    struct problem problem = {job->method, {}};

    if (!cause)
        cause = read_inputs(job, member, &problem);
    if (!cause && !job->context->failure && !solve(&problem))
        lose_context(job, "finds an index out of range for the matrix at",
                     job->inputs[SLOT_A].address);
    for (int slot = 0; slot < SLOT_COUNT; slot++) {
        if (job->outputs[slot].exists && !job->context->failure)
            write_output(job, member, job->outputs[slot], &problem.slots[slot], cause);
        free(problem.slots[slot].values);
    }
}

static bool run(struct work *work)
{
    const struct job *job = (struct job *)work;
    const struct cause *cause = charge(job);

    for (int64_t member = 0; member < job->members && !job->context->failure; member++)
        run_member(job, member, cause);
    return true;
}

struct job job_create(const struct request *request, enum algebra algebra)
{
    return (struct job){{run, sizeof(struct job), VALUE_cudaGraphNodeTypeKernel},
                        call_function(request->call),
                        .method.algebra = algebra,
                        .members = 1,
                        .inputs = {operand_constant(1), operand_constant(0)}};
}

bool job_has_known_types(const struct job *job)
{
    for (int slot = 0; slot < SLOT_COUNT; slot++)
        if (!element_bytes(job->inputs[slot].type) || !element_bytes(job->outputs[slot].type))
            return false;
    return true;
}

int job_submit(const struct request *request, struct job *job)
{
    const struct library_handle *handle = library_handle_of(request);
    struct stream *stream = handle ? library_handle_stream(request, handle) : nullptr;
    bool is_empty = job->members == 0;
    bool waits = false;

    for (int slot = 0; slot < SLOT_COUNT; slot++) {
        is_empty |= job->outputs[slot].exists && elements_of(job, slot) == 0;
        waits |= job->outputs[slot].may_be_on_host;
    }
    if (!stream)
        return handle ? request_library(request)->fatal : library_handle_refusal(request);
    if (is_empty)
        return 0;
    job->context = stream->object.context;
    /* The result would be written after the call had returned. */
    if (waits && stream->capture)
        job->work.run = nullptr;
    if (stream_launch(stream, &job->work))
        return library_capture_refusal(request, true);
    return waits && stream_await(stream) ? library_capture_refusal(request, false) : 0;
}
