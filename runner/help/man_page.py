"""Writes gpufault(1)."""

from usage import Command, Flag, Usage


def roff(text: str) -> str:
    for plain, escaped in ("\\", r"\e"), ("-", r"\-"), ("'", r"\(aq"), ("`", r"\(ga"):
        text = text.replace(plain, escaped)
    return r"\&" + text


def flag_entry(flag: Flag) -> list[str]:
    names = ", ".join(rf"\fB{roff(name)}\fR" for name in flag.names)
    return [".TP", names + (rf"=\fI{roff(flag.value)}\fR" if flag.value else ""), roff(flag.text)]


def paragraph(text: str) -> list[str]:
    lines = [roff(line) for line in text.splitlines()]
    is_laid_out = "  " in text
    return [".PP", ".nf", *lines, ".fi"] if is_laid_out else [".PP", *lines]


def command_section(command: Command) -> list[str]:
    lines = [f'.SS "gpufault {command.name}"', roff(command.summary + ".")]
    for text in filter(None, command.description.split("\n\n")):
        lines += paragraph(text)
    for flag in command.flags:
        lines += flag_entry(flag)
    return lines


def man_page(usage: Usage) -> str:
    lines = [f'.TH GPUFAULT 1 "" "{usage.version}" "User Commands"', ".nh", ".ad l"]
    lines += [".SH NAME", r"gpufault \- fault injection for GPU error paths", ".SH SYNOPSIS", ".nf"]
    for command in usage.commands:
        lines.append(rf"\fBgpufault {command.name}\fR [FLAG...] {roff(command.operands)}")
    lines += [".fi", ".SH DESCRIPTION", roff(usage.summary), ".SH COMMANDS"]
    for command in usage.commands:
        lines += command_section(command)
    return "\n".join(lines) + "\n"
