from django import template

from unstarred_site.http.checklist import steps

register = template.Library()
register.simple_tag(steps, name="checklist")
