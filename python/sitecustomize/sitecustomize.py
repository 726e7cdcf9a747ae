"""Python imports this as it starts. It starts gpufault's agent, and then the module that it hides.

Any Python that the command starts reads it, however old.
"""

import os
import sys

_folder = os.path.dirname(__file__)

if sys.hexversion >= 0x030B0000:
    import gpufault_agent

    gpufault_agent.start()

sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != os.path.abspath(_folder)]
_this = sys.modules.pop(__name__)
try:
    __import__(__name__)
except ImportError as error:
    if __name__ not in str(error):
        raise
finally:
    sys.modules.setdefault(__name__, _this)
