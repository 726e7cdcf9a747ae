import pytest


@pytest.fixture
def steps(product):
    """Runs steps under a spec. The result has `statuses`, the words that the program printed."""

    def run(spec, words, program="steps_static", **options):
        if not product.program(program).exists():
            pytest.skip("configure with -DGPUFAULT_CUDA12=FOLDER")
        result = product.run(spec, program, *words.split(), **options)
        result.statuses = " ".join(result.stdout.split())
        return result

    return run
