import pytest

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize("address", ["/r/a/b{}", "/saved{}?page=2", "/about{}"])
def test_a_final_slash_is_dropped(client, address):
    assert client.get(address.format("/")).url == address.format("")


def test_an_address_that_is_wrong_either_way_is_not_found(client):
    assert [client.get(path).status_code for path in ("/nothing/", "/r/a/b")] == [404, 404]


@pytest.mark.parametrize("path", ["/search", "/r/a/b", "/about"])
def test_no_page_is_stored_for_the_back_button_to_show_stale(client, path):
    assert "no-store" in client.get(path)["Cache-Control"]
