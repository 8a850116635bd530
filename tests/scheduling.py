"""A pytest plug-in that shares the tests among xdist's workers, so that nothing costly is set up twice."""

import gc
import re
from functools import cache

from xdist.scheduler import LoadFileScheduling

ASKS_FOR_THE_SERVER = re.compile(r"""[(,"]\s*real_server\b""")


@cache
def needs_the_server(path):
    return bool(ASKS_FOR_THE_SERVER.search(path.read_text("utf-8")))


class ByFile(LoadFileScheduling):
    """A file stays on one worker, and so do all the files that need the real server, which then starts once."""

    def _split_scope(self, nodeid):
        file = super()._split_scope(nodeid)
        return "real server" if needs_the_server(self.config.rootpath / file) else file


def pytest_xdist_make_scheduler(config, log):
    return ByFile(config, log)


def pytest_collection_modifyitems(items):
    """Long files go first, so that no worker is left alone with one at the end."""
    long = {item.path for item in items if item.get_closest_marker("slow")}
    items.sort(key=lambda item: (not needs_the_server(item.path), item.path not in long))


def pytest_collection_finish():
    # By default the collector takes 7% of the suite's time, much of it in walking torch and transformers.
    gc.freeze()
    gc.set_threshold(50_000)
