from datetime import timedelta

from django.utils import timezone

from librarian.models import Conversation, Spend

GUEST_MEMORY = timedelta(days=7)
MAX_GUEST_CONVERSATIONS = 10_000
SPEND_MEMORY = timedelta(days=400)


def tidy() -> None:
    now = timezone.now()
    guests = Conversation.objects.filter(user=None)
    guests.filter(updated_at__lt=now - GUEST_MEMORY).delete()
    guests.filter(pk__in=guests.values("pk")[MAX_GUEST_CONVERSATIONS:]).delete()
    Spend.objects.filter(day__lt=timezone.localdate()).exclude(payer="").update(payer="")
    Spend.objects.filter(day__lt=now - SPEND_MEMORY, batch=None).delete()
