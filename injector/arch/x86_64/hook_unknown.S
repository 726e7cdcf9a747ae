/* Starts with the hook in %r11. The function may take vectors, and %rax counts a variadic one's. */
#include "catalog_ids.h"
#include "hook.h"

#define VECTOR_BYTES 128

    .text
    .globl hook_unknown
    .hidden hook_unknown
    .type hook_unknown, @function
hook_unknown:
    .cfi_startproc
    push %rbp
    .cfi_def_cfa_offset 16
    .cfi_offset %rbp, -16
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    .irp register, rax, r11, rdi, rsi, rdx, rcx, r8, r9
    push %\register
    .endr
    sub $(VECTOR_BYTES), %rsp
    .irp number, 0, 1, 2, 3, 4, 5, 6, 7
    movups %xmm\number, 16 * \number(%rsp)
    .endr

    mov %r11, %rdi
    mov 8(%rbp), %rsi
    call hook_unknown_called

    .irp number, 0, 1, 2, 3, 4, 5, 6, 7
    movups 16 * \number(%rsp), %xmm\number
    .endr
    add $(VECTOR_BYTES), %rsp
    .irp register, r9, r8, rcx, rdx, rsi, rdi, r11, rax, rbp
    pop %\register
    .endr
    .cfi_def_cfa %rsp, 8
    jmp *HOOK_ORIGINAL(%r11)
    .cfi_endproc
    .size hook_unknown, . - hook_unknown

    .section .note.GNU-stack, "", @progbits
