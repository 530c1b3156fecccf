"""A pytest plugin that fails any test during which a server or `semie site` logged "An action failed".

The server catches a bug in an action and sends the page an error message, which a test may never look at. The plugin
reads the log of this process and the standard error of its child processes. A test that provokes such a failure on
purpose is marked `action_fails`, and then has to provoke one.
"""

import pytest

LOGGED = "An action failed"


def pytest_configure(config):
    config.addinivalue_line("markers", "action_fails: the test makes an action fail on purpose")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    output = [text for title, text in report.sections if title.endswith(report.when)]
    has_failed = any(LOGGED in text for text in output)
    is_expected = report.when == "call" and item.get_closest_marker("action_fails") is not None
    if report.passed and has_failed != is_expected:
        report.outcome = "failed"
        report.longrepr = f'"{LOGGED}" was logged.' if has_failed else "It is marked action_fails, but none failed."
    return report
