"""Django's two lookups of who is asking, in plain SQL: the ORM's took half of a rating's time."""

from typing import TypeVar

from django.contrib.auth.backends import ModelBackend
from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.db.models import Model
from django.utils import timezone

from evaluations.models import User

M = TypeVar("M", bound=Model)


def _by_key(model: type[M], key: object) -> M | None:
    query = f"SELECT * FROM {model._meta.db_table} WHERE {model._meta.pk.column} = %s"
    return next(iter(model._default_manager.raw(query, [key])), None)


class SessionStore(db.SessionStore):
    def _get_session_from_db(self) -> Session | None:
        session = _by_key(Session, self.session_key)
        if session and session.expire_date > timezone.now():
            return session
        self._session_key = None
        return None


class PasswordBackend(ModelBackend):
    def get_user(self, user_id: int) -> User | None:
        user = _by_key(User, user_id)
        return user if user and self.user_can_authenticate(user) else None
