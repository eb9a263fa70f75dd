import stat

import pytest
from django.core import serializers
from django.forms import model_to_dict
from django.urls import reverse

from evaluations.models import Criterion, LanguageModel, Output, Prompt, Provider, Rating, User
from tests.factories import SIMPLE, finished_session, make_criterion, make_model
from tests.scripted import body, fails, says

KEY = "sk-very-secret"


def admin_url(instance, view="change"):
    return reverse(f"admin:evaluations_{instance._meta.model_name}_{view}", args=[instance.pk])


def save_provider(client, provider, **changes):
    inline = {"language_models-TOTAL_FORMS": 0, "language_models-INITIAL_FORMS": 0}
    form = model_to_dict(provider) | inline | {"headers": "{}"} | changes
    assert client.post(admin_url(provider), form).status_code == 302
    provider.refresh_from_db()


@pytest.mark.parametrize(
    ("name", "is_open"),
    [
        ("prompt", True),
        ("languagemodel", True),
        ("criterion", True),
        ("provider", False),
        ("user", False),
    ],
)
def test_researchers_manage_the_catalogue_but_not_providers_or_users(
    as_user, researcher, administrator, name, is_open
):
    for view in ["changelist", "add"]:
        address = reverse(f"admin:evaluations_{name}_{view}")
        assert as_user(researcher).get(address).status_code == (200 if is_open else 403)
        assert as_user(administrator).get(address).status_code == 200


def test_a_model_is_added_by_typing_its_id(own):
    form = {"provider": Provider.objects.get(name="Ollama").pk, "model_id": "qwen3:4b"}
    own.post(
        reverse("admin:evaluations_languagemodel_add"),
        form | {"max_tokens": 99, "is_enabled": "on"},
    )
    assert str(LanguageModel.objects.available()[0]) == "qwen3:4b"


def test_an_administrator_adds_a_user(as_user, administrator):
    form = {
        "username": "new",
        "role": "researcher",
        "password1": "blue-otter-7",
        "password2": "blue-otter-7",
    }
    as_user(administrator).post(reverse("admin:evaluations_user_add"), form)
    user = User.objects.get(username="new")
    assert user.check_password("blue-otter-7")
    assert as_user(administrator).get(admin_url(user)).status_code == 200


def test_a_key_is_kept_in_an_owner_only_file_and_never_shown(as_user, administrator, settings):
    client, provider = as_user(administrator), Provider.objects.get(name="OpenAI")
    save_provider(client, provider, new_key=KEY)
    save_provider(client, provider, concurrency=3)
    assert provider.key == KEY
    assert stat.S_IMODE((settings.DATA_DIR / "provider-keys.json").stat().st_mode) == 0o600
    assert KEY not in client.get(admin_url(provider)).text
    assert (
        KEY
        not in client.post(
            admin_url(provider), {"new_key": KEY, "language_models-TOTAL_FORMS": 0}
        ).text
    )
    assert KEY not in serializers.serialize("json", Provider.objects.all())


def test_no_key_follows_a_changed_base_url(as_user, administrator, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "from-the-environment")
    client, provider = as_user(administrator), Provider.objects.get(name="OpenAI")
    save_provider(client, provider, new_key=KEY)
    save_provider(client, provider, base_url="http://127.0.0.1:9/v1/")
    assert (provider.base_url, provider.key) == ("http://127.0.0.1:9/v1", "")


def test_the_connection_test_lists_models_or_falls_back_on_a_chat(as_user, administrator, scripted):
    provider = make_model(url=scripted.url).provider

    def report():
        form = {"action": "test_connection", "_selected_action": provider.pk}
        address = reverse("admin:evaluations_provider_changelist")
        return as_user(administrator).post(address, form, follow=True).text

    scripted.listing = body({"data": [{"id": "listed-model"}]})
    assert "listed-model" in report()
    scripted.listing = fails(401)
    scripted.script("alpha", says("OK"), fails(401))
    assert "alpha answers" in report()
    assert "did not accept the API key" in report()


def test_editing_and_deleting_the_catalogue_leaves_outputs_as_they_were(as_user, administrator):
    session, client = finished_session(administrator), as_user(administrator)
    prompt = Prompt.objects.get(name="A2")
    client.post(admin_url(prompt), {"name": "Renamed", "instruction": "Other."})
    for instance in [prompt, Provider.objects.get(name="Scripted")]:
        assert client.post(admin_url(instance, "delete"), {"post": "yes"}).status_code == 302
    output = Output.objects.get()
    assert (str(output), output.text) == ("A2 · model-0", SIMPLE)
    assert "CEFR level" in output.system.instruction
    assert "Local fishermen" in client.get(session.get_absolute_url()).text


def test_a_rated_criterion_keeps_its_scale_and_cannot_be_deleted(
    as_user, researcher, administrator
):
    criterion, output = make_criterion(), finished_session(researcher).outputs.get()
    as_user(researcher).post(
        reverse("rate", args=[output.pk, criterion.pk]), {"value": 5, "revision": 1}
    )
    client = as_user(administrator)
    client.post(
        admin_url(criterion), {"name": "Sense", "maximum": 9, "minimum": 0, "step": 1, "weight": 2}
    )
    for instance in [criterion, researcher]:
        assert "instead" in client.post(admin_url(instance, "delete"), {"post": "yes"}).text
    assert Criterion.objects.values_list("name", "maximum", "weight").get() == ("Sense", 5, 2)
    assert Rating.objects.get().value == 5
