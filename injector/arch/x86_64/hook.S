/* The handlers of hook.h. Each starts with the hook in %r11, and with the arguments and the stack
 * as the program left them. %rax and %r10 are free, because no vendor function is variadic. */
#include "catalog_ids.h"
#include "hook.h"

.macro function name
    .globl \name
    .hidden \name
    .type \name, @function
    .p2align 5
\name:
    .cfi_startproc
.endm

.macro end name
    .cfi_endproc
    .size \name, . - \name
.endm

.macro enter_frame
    push %rbp
    .cfi_def_cfa_offset 16
    .cfi_offset %rbp, -16
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
.endm

.macro leave_frame
    leave
    .cfi_def_cfa %rsp, 8
    ret
.endm

/* Pushes the hook's stack words, the first of which is at offset(base). */
.macro push_stack_words offset, base
    mov HOOK_STACK_WORDS(%r11), %r10
    test %r10, %r10
    jz 2f
1:  push \offset-8(\base, %r10, 8)
    dec %r10
    jnz 1b
2:
.endm

.macro for_each_word move, first, registers:vararg
    .set .Lword, \first * 8
    .irp register, \registers
    \move %\register, .Lword
    .set .Lword, .Lword + 8
    .endr
.endm

.macro for_each_integer_word move
    for_each_word \move, 0, rdi, rsi, rdx, rcx, r8, r9
.endm

.macro for_each_register_word move
    for_each_integer_word \move
    for_each_word \move, HOOK_INTEGER_WORDS, xmm0, xmm1, xmm2, xmm3, xmm4, xmm5, xmm6, xmm7
.endm

.macro save register, offset
    movq \register, \offset(%rsp)
.endm

.macro load register, offset
    movq \offset(%rax), \register
.endm

    .section .data.rel.ro
    .p2align 3
.Lscreened:
    .quad hook_screened

    .text

function hook_count
    mov hook_thread@gottpoff(%rip), %r10
    cmpl $0, %fs:THREAD_DEPTH(%r10)
    jne .Lnested
    mov hook_generation(%rip), %eax
    cmp %fs:THREAD_GENERATION(%r10), %eax
    jne hook_full
    mov (%rsp), %rax
    sub %fs:THREAD_CODE_START(%r10), %rax
    cmp %fs:THREAD_CODE_SIZE(%r10), %rax
    jae hook_full

    mov %fs:THREAD_SHARD_OFFSET(%r10), %r10
    mov HOOK_COUNTER(%r11), %rax
    cmp .Lscreened(%rip), %rax
    je hook_ask_screen
    lock decq (%rax, %r10)
    jns hook_pass
    jmp hook_full
.Lnested:
    cmpb $0, HOOK_WAS_NESTED(%r11)
    jne .Loriginal
    jmp hook_full
end hook_count

function hook_ask_screen
    enter_frame
    sub $CALL_REGISTER_WORDS * 8 + 16, %rsp
    for_each_integer_word save
    mov %r11, -8(%rbp)
    mov %r11, %rdi
    mov %rsp, %rsi
    lea 8(%rbp), %rdx
    call hook_screen
    test %al, %al
    mov %rsp, %rax
    for_each_integer_word load
    mov -8(%rbp), %r11
    leave
    .cfi_def_cfa %rsp, 8
    .cfi_same_value %rbp
    jnz hook_pass
    jmp hook_full
end hook_ask_screen

function hook_pass
    .cfi_personality 0x1b, hook_personality
    mov hook_thread@gottpoff(%rip), %rax
    cmpl $0, %fs:THREAD_DEPTH(%rax)
    jne .Loriginal
    movl $1, %fs:THREAD_DEPTH(%rax)
    enter_frame
    mov HOOK_STACK_WORDS(%r11), %r10
    test %r10, %r10
    jnz .Lpush
.Lcall:
    call *HOOK_ORIGINAL(%r11)
    mov hook_thread@gottpoff(%rip), %r10
    movl $0, %fs:THREAD_DEPTH(%r10)
    .cfi_remember_state
    leave_frame
    .cfi_restore_state
.Lpush:
    push_stack_words 16, %rbp
    jmp .Lcall
    .cfi_def_cfa %rsp, 8
    .cfi_same_value %rbp
.Loriginal:
    jmp *HOOK_ORIGINAL(%r11)
end hook_pass

function hook_full
    .cfi_personality 0x1b, hook_personality
    enter_frame
    sub $CALL_REGISTER_WORDS * 8, %rsp
    for_each_register_word save
    mov %r11, %rdi
    mov %rsp, %rsi
    lea 8(%rbp), %rdx
    call hook_dispatch
    leave_frame
end hook_full

function hook_forward
    enter_frame
    mov %rdi, %r11
    mov %rsi, %rax
    push_stack_words CALL_REGISTER_WORDS*8, %rax
    for_each_register_word load
    call *HOOK_ORIGINAL(%r11)
    leave_frame
end hook_forward

    .section .note.GNU-stack, "", @progbits
