from django import template

from unstarred_site.checklist import steps

register = template.Library()
register.simple_tag(steps, name="checklist")
