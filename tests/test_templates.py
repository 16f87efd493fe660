import pytest
from django.template import Context, Template


@pytest.mark.parametrize(
    ("source", "fails"),
    [
        ("{{ absent }}", True),
        ("{{ number.absent }}", True),
        ("{% if number.absent %}{% endif %}", True),
        ("{% if absent.part %}{% endif %}", True),
        ("{% if 1 not in absent %}{% endif %}", True),
        ("{% for each in absent %}{% endfor %}", True),
        ("{% if number and not absent %}{% endif %}", False),
        ("{{ nothing.absent }}{{ table.absent }}", False),
    ],
)
def test_an_undefined_variable_is_a_fault_unless_the_template_only_asks_for_it(undefined_variables, source, fails):
    Template(source).render(Context({"number": 1, "nothing": None, "table": {}}))

    assert bool(undefined_variables) == fails
    undefined_variables.clear()
