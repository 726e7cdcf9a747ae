#include "libraries/algebra/cusparse.h"

#include "libraries/algebra/job.h"
#include "libraries/handle.h"
#include "state/companion.h"
#include "state/monitor.h"

#include <stdio.h>

enum { FORMAT_CSR = 1, FORMAT_CSC, FORMAT_COO };
enum { INDEX_32 = 2, INDEX_64 };
enum { ORDER_BY_ROWS = 2 };

/* Each getter has a descriptor and up to ten outputs, none of more than 8 bytes. Outside the
 * monitor. */
static bool ask(const char *name, uint64_t descriptor, int64_t out[10])
{
    typedef int getter(uint64_t, void *, void *, void *, void *, void *, void *, void *, void *,
                       void *, void *);
    getter *get = descriptor ? companion_vendor_function("libcusparse.so", name) : nullptr;

    memset(out, 0, 10 * sizeof *out);
    return get && get(descriptor, out, out + 1, out + 2, out + 3, out + 4, out + 5, out + 6,
                      out + 7, out + 8, out + 9) == 0;
}

struct sparse {
    int64_t format, rows, columns;
    struct operand values, major, minor;
    int base;
};

static int index_type(int64_t type)
{
    return type == INDEX_32 ? VALUE_CUDA_R_32I : type == INDEX_64 ? VALUE_CUDA_R_64I : -1;
}

static bool read_sparse(uint64_t descriptor, struct sparse *matrix)
{
    static const char getters[][20] = {[FORMAT_CSR] = "cusparseConstCsrGet",
                                       [FORMAT_CSC] = "cusparseConstCscGet",
                                       [FORMAT_COO] = "cusparseConstCooGet"};
    int64_t out[10];

    if (!ask("cusparseSpMatGetFormat", descriptor, out) || out[0] < FORMAT_CSR ||
        out[0] > FORMAT_COO)
        return false;

    int64_t format = out[0];
    bool is_compressed = format != FORMAT_COO;

    if (!ask(getters[format], descriptor, out))
        return false;
    *matrix = (struct sparse){
        format,
        out[0],
        out[1],
        .values = operand_vector(out[5], (int)out[8 + is_compressed], out[2]),
        .major = operand_vector(out[3], index_type(out[6]),
                                is_compressed ? out[format == FORMAT_CSC] + 1 : out[2]),
        .minor = operand_vector(out[4], index_type(out[6 + is_compressed]), out[2]),
        .base = (int)out[7 + is_compressed]};
    return true;
}

static bool read_dense(const struct request *request, unsigned index, struct operand *operand)
{
    uint64_t descriptor = argument(request, index);
    int64_t out[10];

    if (strstr(catalog_text(request_parameter(request, index)->type), "DnVec")) {
        bool is_known = ask("cusparseConstDnVecGet", descriptor, out);

        *operand = operand_vector(out[1], (int)out[2], out[0]);
        return is_known;
    }
    if (!ask("cusparseDnMatGetStridedBatch", descriptor, out) || out[0] > 1 ||
        !ask("cusparseConstDnMatGet", descriptor, out))
        return false;

    bool is_by_rows = out[5] == ORDER_BY_ROWS;

    *operand = operand_matrix(out[3], (int)out[4], out[is_by_rows], out[!is_by_rows], out[2]);
    operand->is_transposed = is_by_rows;
    return true;
}

/* cusparseSpMV, and cusparseSpMM, which has one argument more before alpha. */
int model_sparse_product(struct request *request)
{
    enum { OPERATION = 1, ALPHA, A, B, BETA, C, COMPUTE_TYPE };
    unsigned shift = request_function(request) == FN_cusparseSpMM;
    struct job job = job_create(request, ALGEBRA_SPARSE_PRODUCT);
    struct operand *in = job.inputs;
    int operation = argument_int(request, OPERATION);
    struct sparse a;

    if (!job_prepare())
        return model_compute(request);
    monitor_leave();
    bool is_known = read_sparse(argument(request, A + shift), &a) &&
                    read_dense(request, B + shift, &in[SLOT_B]) &&
                    read_dense(request, C + shift, &in[SLOT_C]);
    monitor_enter();

    const struct library_handle *handle = library_handle_of(request);
    int type = argument_int(request, COMPUTE_TYPE + shift);

    if (!is_known || !handle)
        return model_compute(request);
    in[SLOT_ALPHA] = operand_scalars(argument(request, ALPHA + shift), type, 1,
                                     library_handle_has_device_scalars(handle));
    in[SLOT_BETA] = operand_scalars(argument(request, BETA + shift), type, 1,
                                    library_handle_has_device_scalars(handle));
    in[SLOT_A] = a.values;
    in[SLOT_ROWS] = a.major;
    in[SLOT_COLUMNS] = a.minor;
    in[SLOT_B] = operand_operated(in[SLOT_B], shift ? argument_int(request, OPERATION + 1) : 0);
    job.outputs[SLOT_C] = in[SLOT_C];
    job.method.is_compressed = a.format != FORMAT_COO;
    job.method.is_transposed = (operation != 0) != (a.format == FORMAT_CSC);
    job.method.is_conjugated = operation == 2;
    job.method.index_base = a.base;

    struct dense b = operand_shape(&in[SLOT_B]), c = operand_shape(&in[SLOT_C]);

    if (!in[SLOT_ALPHA].address || !in[SLOT_BETA].address ||
        b.rows != (operation ? a.rows : a.columns) || c.rows != (operation ? a.columns : a.rows) ||
        b.columns != c.columns)
        return STATUS_CUSPARSE_STATUS_INVALID_VALUE;
    return job_has_known_types(&job) ? job_submit(request, &job) : model_compute(request);
}

static bool list_output(const char *type, uint64_t descriptor, struct handle_list *addresses)
{
    static const char kinds[][6] = {"DnVec", "DnMat", "SpVec", "SpMat"};
    struct sparse matrix;
    char name[32];
    int64_t out[10];

    for (size_t kind = 0; kind < sizeof kinds / sizeof *kinds; kind++) {
        if (!strstr(type, kinds[kind]) || strstr(type, "Const"))
            continue;
        snprintf(name, sizeof name, "cusparse%.5sGetValues", kinds[kind]);
        if (!ask(name, descriptor, out))
            return false;
        handle_list_append(addresses, out[0]);
    }
    if (strstr(type, "cusparseSpMat") && read_sparse(descriptor, &matrix)) {
        handle_list_append(addresses, matrix.major.address);
        handle_list_append(addresses, matrix.minor.address);
    }
    return true;
}

bool sparse_list_outputs(const struct request *request, struct handle_list *addresses)
{
    bool are_known = true;

    monitor_leave();
    for (unsigned index = 1; index < argument_count(request); index++)
        if (argument(request, index))
            are_known &= list_output(catalog_text(request_parameter(request, index)->type),
                                     argument(request, index), addresses);
    monitor_enter();
    return are_known;
}
