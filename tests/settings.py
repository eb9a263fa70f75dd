import atexit
import os
import shutil
import tempfile

os.environ["MUTSE_DATA_DIR"] = tempfile.mkdtemp(prefix="mutse-tests-")
atexit.register(shutil.rmtree, os.environ["MUTSE_DATA_DIR"], ignore_errors=True)
for name in [name for name in os.environ if name.endswith("_API_KEY")]:
    del os.environ[name]
# Tests empty their database, so they never use one that a developer's shell happens to name.
if "MUTSE_TEST_SERVICES" not in os.environ:
    os.environ |= {"DATABASE_URL": "", "REDIS_URL": ""}

from mutse.settings import *  # noqa: E402, F403
from mutse.settings import DATABASES  # noqa: E402

# Servers and commands that tests start as processes open the same database.
DATABASES["default"]["TEST"] = {"NAME": DATABASES["default"]["NAME"]}
