import asyncio
import json
import time
from email.utils import formatdate

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaluations.providers import http
from evaluations.providers.chat import ProviderError, Reply, Request, split_reasoning
from evaluations.providers.http_errors import MAX_WAIT_SECONDS, error_from_response
from tests.processes import free_port
from tests.scripted import DONE, Response, body, delta, fails, says, usage

NOW = {"retry-after-ms": "0"}


@pytest.fixture
def call(scripted):
    def complete(*responses, message="Simplify.", options=None, **endpoint_fields):
        scripted.script("m", *responses)
        endpoint = http.Endpoint(**{"base_url": scripted.url} | endpoint_fields)
        reply = Reply()

        async def run():
            async with http.open_client() as client:
                await http.complete(
                    client, endpoint, Request("m", message, 99, options or {}), reply
                )

        asyncio.run(run())
        return reply

    return complete


@pytest.fixture
def two_tries(monkeypatch):
    monkeypatch.setattr(http, "TRIES", 2)


def test_only_what_the_user_set_is_sent(call, scripted):
    call(says("Hi."))
    call(says("Hi."), key="k", cap_field="max_completion_tokens", options={"temperature": 0})
    plain, tuned = scripted.received
    assert plain.json == {
        "model": "m",
        "messages": [{"role": "user", "content": "Simplify."}],
        "max_tokens": 99,
        "stream": True,
        "stream_options": {"include_usage": True},
    }
    assert "Authorization" not in plain.headers
    assert tuned.json.keys() - plain.json.keys() == {"max_completion_tokens", "temperature"}
    assert "max_tokens" not in tuned.json
    assert tuned.headers["Authorization"] == "Bearer k"


def test_comments_empty_events_and_unicode_line_separators_do_no_harm(call):
    raw = json.dumps(delta("a\u2028b\u0085c"), ensure_ascii=False)
    steps = [": PROCESSING\n\n", {"choices": [{}]}, {"choices": [{"delta": None}]}, delta()]
    steps += [f"data: {raw}\r\n\r\n", delta("\ud83d"), delta("\ude00", finish="eos"), usage(), DONE]
    reply = call(Response(steps))
    assert (reply.answer, reply.fault) == ("a\u2028b\u0085c😀", "")
    assert (reply.prompt_tokens, reply.completion_tokens) == (11, 7)


def test_a_server_that_does_not_stream_is_understood(call):
    choice = {"message": {"content": "Hi."}, "finish_reason": "stop"}
    assert call(body({"choices": [choice]})).answer == "Hi."


@pytest.mark.parametrize(
    "steps",
    [
        [delta(reasoning="Hmm."), "Hi."],
        [delta(reasoning_content="Hmm."), "Hi."],
        ["\n<thi", "nk>Hmm.</th", "ink>\n\nHi."],
        ["Hmm.</think>Hi."],
        [delta(reasoning_content="Hmm."), "<think>Hmm.</think>Hi."],
    ],
)
def test_reasoning_is_kept_apart(call, steps):
    reply = call(says(*steps))
    assert (reply.reasoning, reply.answer, reply.fault) == ("Hmm.", "Hi.", "")


@given(st.text(), st.text())
def test_the_answer_is_whatever_follows_the_thinking(thought, answer):
    assert split_reasoning(f"<think>{thought}</think>{answer}") == (thought.strip(), answer.strip())
    assert split_reasoning(f"Use <think></think>{answer}")[0] == ""


@pytest.mark.parametrize(
    ("response", "fault"),
    [
        (says("Half a", finish="length"), "token limit before the end"),
        (says(delta(reasoning="Hmm."), finish="length"), "token limit before it began"),
        (says("<think>Never closed"), "reasoning but no answer"),
        (says(" \n"), "empty answer"),
        (says("Some", finish="content_filter"), "blocked"),
        (body({"choices": [{"finish_reason": "content_filter: PROHIBITED_CONTENT"}]}), "blocked"),
        (says(delta(refusal="I cannot.")), "refused: I cannot."),
        *[
            (says("Some", finish=why), why)
            for why in ["tool_calls", "abort", "error", "repetition"]
        ],
    ],
)
def test_an_incomplete_reply_says_why(call, response, fault):
    assert fault in call(response).fault


@pytest.mark.parametrize(
    "response",
    [
        *[fails(status, headers=NOW) for status in [408, 409, 429, 500, 502, 503, 529]],
        fails(429, code="rate_limit_exceeded", headers=NOW),
        fails(402, headers={"retry-after": "0"}),
        body("<html>Bad gateway</html>", 502, **NOW),
        Response([delta("Lost"), delta()]),
        Response([delta("Lost"), DONE]),
        Response([delta("Lost"), {"error": {"code": 502, "message": "down"}}, DONE]),
        Response([delta("Lost")], headers={"Content-Length": "9999"}),
    ],
)
def test_a_passing_fault_is_tried_again_from_the_start(call, scripted, response):
    assert call(response, says("Whole.")).raw == "Whole."
    assert len(scripted.received) == 2


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        (fails(400, "unknown field"), "unknown field"),
        (fails(400, type="exceed_context_size_error"), "too long"),
        (fails(401), "API key"),
        (fails(402), "out of credit"),
        (fails(403), "too long for the model"),
        (fails(404), "does not know this model"),
        (fails(413), "too long"),
        (fails(422), "settings"),
        (fails(501), "does not support"),
        (fails(429, type="insufficient_quota"), "out of credit"),
        (fails(429, code="credit_balance_exhausted"), "out of credit"),
        (fails(429, code="project_spend_limit_exceeded"), "out of credit"),
        (fails(429, code="organization_usage_limit_exceeded"), "out of credit"),
        (fails(429, details={"error_code": "enforced_spend_limit_reached"}), "out of credit"),
        (fails(429, details=[{"quotaId": "GenerateRequestsPerDayPerProject"}]), "quota"),
        (body([{"error": {"message": "from an array"}}], 400), "400: from an array"),
        (body({"error": {"code": 403, "message": "flagged"}}), "flagged"),
        (says("Some", {"error": {"code": 400, "message": "mid-stream"}}), "mid-stream"),
        (body("<html>A web page</html>"), "not in the OpenAI chat format"),
        (Response([{"choices": [{"delta": {"content": 5}}]}]), "not in the OpenAI chat format"),
        (body("", 307, location="http://127.0.0.1:9/"), "redirects"),
        (says(*["x" * 100_000] * 11), "passed 1,000,000 characters"),
    ],
)
def test_a_lasting_fault_is_named_and_not_tried_again(call, scripted, response, cause):
    with pytest.raises(ProviderError, match=cause):
        call(response)
    assert len(scripted.received) == 1


def test_tries_are_few(call, scripted):
    with pytest.raises(ProviderError, match="overloaded"):
        call(fails(503, headers=NOW))
    assert len(scripted.received) == 4


def test_the_client_waits_as_told(call, scripted):
    call(fails(429, headers={"retry-after": "1"}), says("Hi."))
    assert scripted.received[1].at - scripted.received[0].at >= 1


def test_waits_are_read_in_order_of_precision_and_capped():
    def wait(headers):
        return error_from_response(429, headers, "").wait

    assert wait({"retry-after-ms": "1500", "retry-after": "9"}) == 1.5
    assert wait({"retry-after": "9", "x-ratelimit-reset": "3"}) == 9
    assert wait({"retry-after": "soon", "x-ratelimit-reset": "3"}) == 3
    assert 20 < wait({"retry-after": formatdate(time.time() + 30, usegmt=True)}) <= 30
    assert wait({"retry-after": "86400"}) == MAX_WAIT_SECONDS
    assert wait({"retry-after": "nan"}) is None


def test_silence_is_tried_again(call):
    assert call(says(2), says("Hi."), silence_seconds=0.3).answer == "Hi."


def test_keep_alive_comments_do_not_outlast_the_deadline(call):
    with pytest.raises(ProviderError, match="time limit"):
        call(Response([": ping\n\n", 0.05] * 100), silence_seconds=1, total_seconds=0.4)


@pytest.mark.usefixtures("two_tries")
def test_an_unreachable_or_malformed_address_is_named(call):
    with pytest.raises(ProviderError, match="could not be reached"):
        call(base_url=f"http://127.0.0.1:{free_port()}")
    with pytest.raises(ProviderError, match="not valid"):
        call(base_url="http://127.0.0.1:port")


def test_a_prompt_that_the_provider_cut_silently_is_refused(call):
    def read(tokens):
        return call(Response([delta("Hi.", "stop"), usage(tokens), DONE]), message="word " * 3500)

    assert read(3600).answer == "Hi."
    with pytest.raises(ProviderError, match="read only 2,048 tokens"):
        read(2048)


def test_a_key_that_the_provider_echoes_is_not_repeated(call):
    with pytest.raises(ProviderError, match=r"Bad key \[key\]"):
        call(fails(401, "Bad key sk-secret"), key="sk-secret")


@pytest.mark.parametrize(
    "listing",
    [
        {"data": [{"id": "models/b"}, {"id": "a"}]},
        [{"id": "a", "type": "chat"}, {"id": "b", "type": "chat"}, {"id": "c", "type": "image"}],
    ],
)
def test_models_are_listed_from_either_shape(scripted, listing):
    scripted.listing = body(listing)

    async def run():
        async with http.open_client() as client:
            return await http.list_models(client, http.Endpoint(scripted.url))

    assert asyncio.run(run()) == ["a", "b"]
