import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from django.core.management import call_command
from django.db import connection, transaction
from django.urls import reverse

from evaluations.analysis import analyse, store_analysis
from evaluations.models import Analysis, Output
from tests.factories import make_study

pytestmark = pytest.mark.django_db(transaction=True)


@contextmanager
def analysis_being_stored(output):
    """Another connection has written it, and commits while the block runs."""
    analysis, written = analyse(output, output.session), threading.Event()

    def store():
        try:
            with transaction.atomic():
                store_analysis(output, analysis)
                written.set()
                time.sleep(0.5)
        finally:
            written.set()
            connection.close()

    with ThreadPoolExecutor() as pool:
        storing = pool.submit(store)
        written.wait()
        yield
        storing.result()


@pytest.mark.parametrize("kind", ["session", "study"])
def test_deleting_waits_for_an_analysis_that_is_being_stored(own, researcher, kind):
    study = make_study(researcher, texts=1)
    subject = {"study": study, "session": study.sessions.get()}[kind]
    with analysis_being_stored(Output.objects.first()):
        assert own.post(reverse(f"delete_{kind}", args=[subject.pk])).status_code == 302
    assert Output.objects.count() == Analysis.objects.count() == 0


def test_the_flush_between_tests_waits_for_it_too(researcher):
    make_study(researcher, texts=1)
    with analysis_being_stored(Output.objects.first()):
        call_command("flush", interactive=False)
    assert Output.objects.count() == Analysis.objects.count() == 0
