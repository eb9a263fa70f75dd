import os

import pytest

from tests.browser.conftest import browser, open_page, shared_database  # noqa: F401
from tests.lab.services import Services
from tests.processes import Server, Worker

if "MUTSE_TEST_SERVICES" not in os.environ:  # `make test-lab` runs these.
    collect_ignore_glob = ["test_*.py"]


@pytest.fixture(scope="package")
def server(django_db_setup):
    with Server() as first:
        yield first


@pytest.fixture(scope="package")
def second_server(server):
    with Server() as second:
        yield second


@pytest.fixture(scope="package")
def workers(server):
    with Worker() as first, Worker() as second:
        yield first, second


@pytest.fixture
def services():
    return Services(*os.environ["MUTSE_TEST_SERVICES"].split(","))
