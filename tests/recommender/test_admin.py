import pytest
from django.contrib.auth.models import Permission, User
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from catalog.models import JobRequest
from recommender.admin import charts
from recommender.models import ModelVersion
from recommender.versions import figures
from tests.fixtures.people import cards, measured_version


def test_a_versions_page_draws_its_test_and_the_list_puts_it_beside_trending(admin_client):
    version = measured_version()

    page = admin_client.get(f"/admin/recommender/modelversion/{version.pk}/change/").text

    assert "<title>Trending here</title>" in page
    assert "<title>Perfectly calibrated</title>" in page
    assert "co-stars</th>" in page
    listed = admin_client.get("/admin/recommender/modelversion/").text
    assert "20.0%" in listed
    assert "10.0%" in listed


def test_the_about_page_puts_the_served_version_beside_trending(client, served):
    ModelVersion.objects.update(sample=False, metrics=measured_version().metrics)

    page = client.get("/about").text

    assert page.index("shelf</th>") < page.index("20.0%") < page.index("Trending here</th>") < page.rindex("10.0%")
    assert "This is a sample" not in page


def test_serving_and_retiring_keep_a_note_and_need_permission(admin_client, client):
    version = measured_version()
    path = f"/admin/recommender/modelversion/{version.pk}/change/"
    onlooker = User.objects.create_user("test-onlooker", is_staff=True)
    onlooker.user_permissions.add(Permission.objects.get(codename="view_modelversion"))
    client.force_login(onlooker, backend="django.contrib.auth.backends.ModelBackend")
    assert (client.get(path).status_code, client.post(path, {"decision": "serve"}).status_code) == (200, 403)

    admin_client.post(path, {"decision": "serve", "note": "Better on newcomers"})
    assert JobRequest.objects.get().line == ["refresh", "--serve", str(version.pk), "--note=Better on newcomers"]

    admin_client.post(path, {"decision": "retire", "note": "Too narrow"})
    version.refresh_from_db()
    assert (version.status, version.note) == ("retired", f"{timezone.localdate()}: Too narrow")
    assert "Retire it with this note" in admin_client.get(path).text


def test_a_sample_that_real_data_has_replaced_is_not_offered_for_serving(admin_client):
    path = f"/admin/recommender/modelversion/{ModelVersion.objects.create(sample=True).pk}/change/"

    page = admin_client.post(path, {"decision": "serve"}, follow=True).text

    assert "which real data has replaced" in page
    assert not ("switching" in page or "Serve this version" in page or JobRequest.objects.exists())


def test_live_rates_count_only_feedback_on_what_was_shown_to_that_person(somebody, outsider):
    shown = cards(somebody.client.get("/"))
    for entry in [f"saved:{shown[0]}", f"dismissed:{shown[1]}", f"dismissed:{shown[2]}", "saved:django/django"]:
        somebody.client.post("/feedback", {"do": entry})
    outsider.client.post("/feedback", {"do": f"saved:{shown[3]}"})
    somebody.impressions.update(probability=0.03)
    version = ModelVersion.objects.served()
    version.metrics = {"mean_probability": 0.02}

    (week,) = figures.live(version)

    assert (week.shown, week.saved, week.liked, week.dismissed) == (24, 1 / 24, 0, 2 / 24)
    assert week.drift == pytest.approx(1.5)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 100), st.just(0) | st.floats(1e-9, 1)), min_size=1))
def test_a_chart_keeps_every_point_inside_its_axes(points):
    ((_, line),) = charts.chart("", "", {"line": points}).lines

    for x, y in (map(float, point.split(",")) for point in line.split()):
        assert charts.LEFT <= x <= charts.RIGHT
        assert charts.TOP <= y <= charts.BOTTOM
