from tests.support.browser import ask, click, press, visit
from tests.support.insights import QUESTION


def test_a_download_leaves_no_warning_in_the_log(serve, page):
    def downloaded(*buttons):
        with page.expect_download() as download:
            for name in buttons:
                press(page, name)
        page.keyboard.press("Escape")
        return download.value.path().read_text("utf-8-sig")

    visit(page, (app := serve()).url)
    ask(page, QUESTION)
    assert QUESTION in downloaded("More", "Download as a web page")
    for name, words in (("Run history", "newest first"), ("Privacy", "Audit list")):
        click(page.get_by_role("link", name=name))
        page.get_by_text(words).first.wait_for()
        assert QUESTION in downloaded("Export", "CSV" if name == "Run history" else "JSON")
    assert "ScriptRunContext" not in app.log()
