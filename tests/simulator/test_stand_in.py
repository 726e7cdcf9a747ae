"""The stand-in libcuda, and what happens to a function that is not modelled."""


def test_an_unmodelled_function_fails_and_is_named(product):
    result = product.run(None, "driver_only", flags=["--device", "sim"])
    assert result.stdout == "sharing: 801\n"
    assert "does not model cuIpcGetMemHandle" in result.stderr


def test_the_stand_in_alone_never_pretends_to_work(product):
    folder = product.injector.parent / "gpufault"
    result = product.start(product.program("driver_only"), env={"LD_LIBRARY_PATH": folder})
    assert result.stdout == "cannot start: 34\n"
