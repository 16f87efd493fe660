from django import template

from unstarred_site.doctor import examination
from unstarred_site.http import checklist

register = template.Library()
register.simple_tag(examination.latest, name="latest_findings")


@register.simple_tag(takes_context=True, name="checklist")
def steps(context: template.Context) -> list[checklist.Step]:
    return checklist.steps(proxied="X-Forwarded-For" in context["request"].headers)
