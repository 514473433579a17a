from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.core.validators import RegexValidator
from django.db import models


class Role(models.TextChoices):
    ADMIN = "admin"
    MEMBER = "member"
    WORKER = "worker"


class UserManager(BaseUserManager["User"]):
    def get_by_natural_key(self, username: str | None) -> "User":
        return self.get(key=User.key_of(username or ""))


class User(AbstractBaseUser):
    name = models.CharField(
        max_length=60,
        unique=True,
        validators=[RegexValidator(r"\A\w[\w.@+' -]*\Z", "A name has letters, digits, spaces and . @ + ' - _ only.")],
    )
    # Names match in any letter case. SQLite folds ASCII only, so the folded name is stored.
    key = models.CharField(max_length=200, unique=True, editable=False)
    role = models.CharField(max_length=10, choices=Role)
    is_active = models.BooleanField(default=True)

    USERNAME_FIELD = "name"
    objects = UserManager()

    @classmethod
    def key_of(cls, name: str) -> str:
        return " ".join(cls.normalize_username(name).casefold().split())

    @property
    def is_admin(self) -> bool:
        return self.role == Role.ADMIN

    @property
    def is_member(self) -> bool:
        """Admins are members too."""
        return self.role != Role.WORKER


class Token(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=60)
    digest = models.CharField(max_length=64, unique=True)
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name


class Invitation(models.Model):
    """A one-time link that makes an account or, if it has a `user`, sets that user's password."""

    digest = models.CharField(max_length=64, unique=True)
    role = models.CharField(max_length=10, choices=Role)
    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    inviter = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    expires = models.DateTimeField()

    def __str__(self) -> str:
        return f"invitation as {self.role}"
