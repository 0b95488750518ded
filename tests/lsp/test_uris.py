import pytest

from abl_lsp.lsp.uris import to_path, to_uri


@pytest.mark.parametrize(
    ("path", "uris"),
    [
        ("c:\\shop\\a.abl", ["file:///c:/shop/a.abl", "file:///c%3A/shop/a.abl", "FILE:///C%3a/shop/./a.abl"]),
        ("d:\\my café\\#1.abl", ["file:///d:/my%20caf%C3%A9/%231.abl", "file://localhost/D:/my caf%c3%a9/%231.abl"]),
        ("\\\\host\\share\\a.abl", ["file://host/share/a.abl", "file://HOST/share/a.abl", "file:////host/share/a.abl"]),
        ("c:\\", ["file:///c:/", "file:///C%3A", "file://C:/"]),
        ("/my café/100%.abl", ["file:///my%20caf%C3%A9/100%25.abl", "file:/my caf%c3%a9//x/../100%25.abl"]),
        ("/latin-\udce9.abl", ["file:///latin-%E9.abl"]),
    ],
)
def test_every_spelling_names_one_file(path, uris):
    windows = "\\" in path
    assert {to_path(uri, windows=windows) for uri in uris} == {path}
    assert to_uri(path, windows=windows) == uris[0]


@pytest.mark.parametrize("windows", [False, True])
@pytest.mark.parametrize("uri", ["untitled:Untitled-1", "git:/shop/a.abl?%7B%7D", "file:///%00", "file://[", "file:"])
def test_what_is_no_file_keeps_its_uri(uri, windows):
    assert to_path(uri, windows=windows) == to_uri(uri, windows=windows) == uri
