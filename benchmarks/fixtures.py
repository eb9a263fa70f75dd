"""Studies, campaigns and logged-in visitors, made from real texts."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django.conf import settings

from benchmarks.common import Rows
from benchmarks.load import Visitor
from campaigns import launching
from campaigns.models import Campaign
from evaluations.exchange.corpus import read_corpus
from evaluations.exchange.files import File
from evaluations.exchange.mapping import guess_roles
from evaluations.exchange.tables import read_table
from evaluations.models import Criterion, Study, User
from evaluations.presets import CRITERION_TEMPLATES, add_criterion_templates
from evaluations.studies.filling import add_texts
from tests.visiting import log_in, login_cookie


def lead() -> User:
    return User.objects.filter(username="lead").first() or User.objects.create_superuser("lead")


def by_text(rows: Rows) -> list[Rows]:
    texts = defaultdict(list)
    for row in rows:
        texts[row["text_id"]].append(row)
    return list(texts.values())


def joined(texts: Sequence[Rows]) -> tuple[str, list[str]]:
    """Several texts as one source, with each system's outputs joined likewise."""
    source = "\n\n".join(text[0]["source"] for text in texts)
    return source, ["\n\n".join(row["output"] for row in own) for own in zip(*texts, strict=True)]


def unseen(text: str, copy: int) -> str:
    """Every sentence made a little different, so that no cache has met it."""
    return re.sub(r"(?=[.!?](\s|$))", f" (part {copy})", text)


def import_study(rows: Rows) -> Study:
    table = read_table([File("study.json", json.dumps(rows).encode())])
    study = Study(owner=lead(), title="Benchmark")
    add_texts(study, read_corpus(table, guess_roles(table)))
    return study


def launch_campaign(study: Study, raters: int, per_text: int | None = None) -> Campaign:
    add_criterion_templates(CRITERION_TEMPLATES)
    campaign = Campaign(study=study, title="Benchmark", raters_per_text=per_text or raters)
    outputs = launching.rateable_outputs(study, list(study.systems.all()))
    plan = launching.plan(outputs, raters, campaign.raters_per_text, 0, "seed")
    names = [f"Rater {number}" for number in range(raters)]
    launching.launch(campaign, plan, names, list(Criterion.objects.of_workbench()))
    return campaign


def visitor_for(user: User, port: int) -> Visitor:
    visitor = Visitor(port)
    visitor.cookies = login_cookie(user)
    visitor.request("/rate/")
    return visitor


def post(visitor: Visitor, path: str, body: str) -> bytes:
    return visitor.request(path, body, {"X-CSRFToken": visitor.cookies[settings.CSRF_COOKIE_NAME]})


def open_page(browser: Any, user: User, url: str) -> Any:
    context = browser.new_context(base_url=url, viewport={"width": 1440, "height": 900})
    log_in(context, user, url)
    context.set_default_timeout(300_000)
    return context.new_page()
