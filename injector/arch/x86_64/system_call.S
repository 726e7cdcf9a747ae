/* See system_call.h. */
    .text
    .globl system_call_make, system_call_exit
    .hidden system_call_make, system_call_exit
    .type system_call_make, @function
system_call_make:
    .cfi_startproc
    mov (%rdi), %rax
    mov 16(%rdi), %rsi
    mov 24(%rdi), %rdx
    mov 32(%rdi), %r10
    mov 40(%rdi), %r8
    mov 48(%rdi), %r9
    mov 8(%rdi), %rdi
    syscall
system_call_exit:
    ret
    .cfi_endproc
    .size system_call_make, . - system_call_make

    .section .note.GNU-stack, "", @progbits
