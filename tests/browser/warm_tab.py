"""One browser tab that is lent to test after test.

A tab keeps the scripts that it has compiled. Loading the page in it again takes a third of the time of a new tab.
"""

import secrets
from contextlib import ExitStack, contextmanager
from unittest.mock import patch
from urllib.parse import urlsplit

# A tab's sessionStorage can be cleared only from within a page, so the first page of each test does it.
CLEAR_SESSION = """try {
    if (sessionStorage.test !== "%(test)s") sessionStorage.clear();
    sessionStorage.test = "%(test)s";
} catch {}"""

# A tab's memory grows with every page that it loads, so it is replaced after this many tests.
TESTS_PER_TAB = 25


class WarmTab:
    def __init__(self, context):
        self._context = context
        self._page = context.new_page()
        self._tests = 0

    @contextmanager
    def lent_for(self, url):
        """Yields the blank tab. Afterwards removes all that the test added to it, and all that `url` stored."""
        page = self._page
        with _removing_additions(page):
            page.add_init_script(CLEAR_SESSION % {"test": secrets.token_hex(8)})
            yield page
            if not page.is_closed():
                page.goto("about:blank")
        self._tests += 1
        if page.is_closed() or self._tests == TESTS_PER_TAB:
            self._page, self._tests = self._context.new_page(), 0
        self._reset(url)

    def _reset(self, url):
        """Closes every other tab, and clears the routes, the pointer and the storage."""
        page = self._page
        page.unroute_all(behavior="ignoreErrors")
        page.mouse.move(0, 0)
        for other in self._context.pages:
            if other != page:
                other.close()
        origin = "{0.scheme}://{0.netloc}".format(urlsplit(url))
        devtools = self._context.new_cdp_session(page)
        devtools.send(
            "Storage.clearDataForOrigin", {"origin": origin, "storageTypes": "cookies,indexeddb,local_storage"}
        )
        devtools.detach()


@contextmanager
def _removing_additions(page):
    """Removes the listeners and the init scripts that are added to the page within the block."""
    add_listener, add_script = page.on, page.add_init_script

    def on(event, listener):
        add_listener(event, listener)
        additions.callback(page.remove_listener, event, listener)

    def add_init_script(script):
        added = add_script(script)
        additions.callback(lambda: page.is_closed() or added.close())

    with ExitStack() as additions, patch.multiple(page, on=on, add_init_script=add_init_script):
        yield
