"""The side process. Requests come on descriptor 3 and replies leave on 4; the arguments are the path that leads to ansible-core."""
import importlib
import os
import shutil
import sys

home = os.path.dirname(__file__)
sys.path[:] = sys.argv[1:] + [home]
for descriptor in (3, 4):
    os.set_inheritable(descriptor, False)

from tsible_plugins import OPERATIONS  # noqa: E402
from tsible_wire import Line  # noqa: E402

# Action plugins take much of ansible-core, which a run with only filters need not load.
for name in ('fork', 'stop'):
    OPERATIONS[name] = lambda *args, name=name: getattr(importlib.import_module('tsible_actions'), name)(*args)

try:
    Line(os.fdopen(3, 'rb'), os.fdopen(4, 'wb'), OPERATIONS).serve()
except (KeyboardInterrupt, BrokenPipeError):
    shutil.rmtree(home, ignore_errors=True)
    os._exit(0)
