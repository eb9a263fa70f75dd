from typing import Any, ClassVar

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.db import models
from django.dispatch import Signal
from django.utils import timezone
from django.utils.crypto import get_random_string, salted_hmac

user_anonymised = Signal()  # for apps that know more of a user

RESEARCHERS_MANAGE = {"prompt", "languagemodel", "criterion"}


class UserManager(BaseUserManager["User"]):
    def create_user(self, username: str, password: str | None = None, **fields: Any) -> "User":
        user = self.model(username=username, **fields)
        user.set_password(password)
        user.save()
        return user

    def create_superuser(self, username: str, password: str | None = None) -> "User":
        return self.create_user(username, password, role=User.Role.ADMINISTRATOR, call_cap=None)

    def has_administrator(self) -> bool:
        return self.filter(role=User.Role.ADMINISTRATOR).exists()


class User(AbstractBaseUser):
    """The role alone decides what someone may do; Django's groups and permissions are unused."""

    class Role(models.TextChoices):
        ADMINISTRATOR = "administrator"
        RESEARCHER = "researcher"
        RATER = "rater"

    username = models.CharField(
        max_length=150, unique=True, validators=[UnicodeUsernameValidator()]
    )
    role = models.CharField(
        max_length=20,
        choices=Role,
        default=Role.RESEARCHER,
        help_text="Researchers run texts and manage prompts, models and criteria. Administrators "
        "also manage providers and users. Raters see only what is assigned to them.",
    )
    is_active = models.BooleanField(
        "active", default=True, help_text="Untick to lock someone out and keep their work."
    )

    call_cap = models.PositiveIntegerField(
        "model calls in 30 days",
        null=True,
        blank=True,
        default=20_000,
        help_text="Empty for no cap.",
    )
    # Stands for the user name in exports.
    alias = models.CharField(max_length=150, blank=True, editable=False)
    # The λ that this person last chose; none for the auto method.
    linearity = models.FloatField(null=True, editable=False)

    objects: ClassVar[UserManager] = UserManager()

    USERNAME_FIELD = "username"

    @property
    def public_name(self) -> str:
        return self.alias or self.username

    @property
    def is_administrator(self) -> bool:
        return self.is_active and self.role == self.Role.ADMINISTRATOR

    @property
    def is_staff(self) -> bool:
        """In the lab. Django's admin asks for it under this name."""
        return self.is_active and self.role != self.Role.RATER

    @property
    def browser_key(self) -> str:
        """Names this user's data in a browser that other users or installations may share."""
        return salted_hmac("mutse.browser", str(self.pk)).hexdigest()[:16]

    def anonymise(self) -> None:
        self.username, self.is_active = f"anonymous-{get_random_string(8).lower()}", False
        self.set_unusable_password()
        self.save()
        user_anonymised.send(User, user=self)

    def has_module_perms(self, app_label: str) -> bool:
        return self.is_staff

    def has_perm(self, perm: str, obj: object = None) -> bool:
        model_name = perm.rpartition("_")[2]
        return self.is_administrator or (self.is_staff and model_name in RESEARCHERS_MANAGE)


class Charge(models.Model):
    """Model calls that a user queued. It outlives their outputs, so deleting frees no budget."""

    user = models.ForeignKey(User, models.CASCADE, related_name="charges")
    calls = models.IntegerField()
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.calls} calls"
