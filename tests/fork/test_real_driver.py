"""A trial that is forked from a process with a real driver runs none of that driver's code."""


def test_the_drivers_exit_handler_does_not_hold_up_a_trial(product, sweep):
    flags = ["--device", "gpu", "--engine", "fork", "--quick", "--only", "cuMemAlloc"]
    result = sweep(product.program("uses_mock_driver"), flags=flags)
    result.assert_clean()
    assert [trial["engine"] for trial in result.trials] == ["fork"], result.text
