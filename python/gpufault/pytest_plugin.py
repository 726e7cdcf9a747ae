"""Loads the plugin from a source tree, with -p gpufault.pytest_plugin. The wheel needs no flag."""

import pytest

import gpufault_pytest


def pytest_addoption(pluginmanager: pytest.PytestPluginManager) -> None:
    # Under its entry point's name, so that an installed copy is not loaded as well.
    if not pluginmanager.is_registered(gpufault_pytest):
        pluginmanager.register(gpufault_pytest, "gpufault")
