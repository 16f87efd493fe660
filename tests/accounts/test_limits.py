from accounts.limits import pseudonym


def test_ipv4_visitors_of_an_ipv6_socket_are_told_apart():
    assert pseudonym("192.0.2.1") == pseudonym("::ffff:192.0.2.1") != pseudonym("::ffff:192.0.2.2")
