"""Raters and their personal links."""

import uuid

from django.core.signing import BadSignature, Signer
from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from campaigns.models import Campaign, Rater, link_expiry, new_secret
from evaluations.models import User

_signer = Signer(salt="mutse.invitation", sep=".")


def enrol(campaign: Campaign, name: str) -> Rater:
    """A name that is a user's own enrols that account; any other gets a link and no password."""
    pseudonym = f"R{campaign.raters.count() + 1}"
    user = User.objects.filter(username=name, is_active=True, alias="").first()
    user = user or User.objects.create_user(
        f"rater-{uuid.uuid4().hex[:10]}", alias=pseudonym, role=User.Role.RATER
    )
    campaign.round.pseudonyms[str(user.pk)] = pseudonym
    campaign.round.save(update_fields=["pseudonyms"])
    return campaign.raters.create(user=user, name=name, pseudonym=pseudonym)


def has_link(rater: Rater) -> bool:
    """A link must never open an account that has more in it than this campaign."""
    return bool(rater.user.alias) and rater.user.role == User.Role.RATER


def link_path(rater: Rater) -> str:
    return reverse("join", args=[_signer.sign(rater.link_nonce)])


def rater_for(token: str) -> Rater | None:
    try:
        nonce = _signer.unsign(token)
    except BadSignature:
        return None
    valid = Rater.objects.filter(
        is_revoked=False, link_expires__gt=timezone.now(), user__is_active=True
    )
    rater = valid.filter(link_nonce=nonce).first()
    return rater if rater and has_link(rater) else None


@transaction.atomic
def revoke(rater: Rater) -> None:
    rater.is_revoked, rater.link_nonce = True, new_secret()
    rater.save()
    if has_link(rater):
        rater.user.set_unusable_password()  # A new one ends every login made with the old link.
        rater.user.save()


def renew(rater: Rater) -> None:
    rater.is_revoked = rater.has_left = False
    rater.link_expires = link_expiry()
    rater.save()


def anonymise(rater: Rater) -> None:
    """Forget the name and end the access; the ratings stay under the pseudonym."""
    rater.name = rater.pseudonym
    revoke(rater)
