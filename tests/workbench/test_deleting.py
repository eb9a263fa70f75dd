import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from django.core.management import call_command
from django.db import connection, transaction
from django.urls import reverse

from evaluations import budget, workbench
from evaluations.analysis import analyse, store_analysis
from evaluations.models import Analysis, Output
from tests.factories import make_model, make_study, start_session

pytestmark = pytest.mark.django_db(transaction=True)


@contextmanager
def meanwhile(begin, end=lambda: None):
    """Another connection is halfway through a transaction, and ends it while the block runs."""
    begun = threading.Event()

    def work():
        try:
            with transaction.atomic():
                begin()
                begun.set()
                time.sleep(0.5)
                end()
        finally:
            begun.set()
            connection.close()

    with ThreadPoolExecutor() as pool:
        other = pool.submit(work)
        begun.wait()
        yield
        other.result()


def analysis_being_stored(output):
    analysis = analyse(output, output.session)
    return meanwhile(lambda: store_analysis(output, analysis))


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


def test_deleting_does_not_deadlock_with_cancelling(researcher, monkeypatch):
    session, refund = start_session(researcher, [make_model()]), budget.refund_for
    refunded = threading.Event()

    def refund_and_linger(outputs):
        refund(outputs)
        refunded.set()
        time.sleep(0.3)

    monkeypatch.setattr(budget, "refund_for", refund_and_linger)
    with meanwhile(lambda: None, lambda: workbench.cancel(session.outputs.all())):
        refunded.wait(30)
        workbench.delete_sessions([session.pk])
    assert (Output.objects.count(), budget.calls_used(researcher)) == (0, 0)
