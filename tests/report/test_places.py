"""A real sweep's findings stand at the user's own lines."""

import re


def test_a_launch_is_shown_where_it_was_written_and_not_in_a_stub(product):
    words = ["--quick", "--only", "@launch", "--", product.program("report_launches")]
    result = product.gpufault("sweep", *words)
    shown = re.findall(r"launches.cu:\d+: error: .*\n.*\| +(\S+)<<<", result.stdout)
    assert shown == ["fill", "kernels::scale", "plain"]
