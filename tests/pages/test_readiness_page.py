from agent.viewer import LOCAL_USER
from tests.support.insights import desk_on
from tests.support.pages import button, open_app, settled, shown
from ui import frame

RULE = "Bikes go in the shed behind the office, where 20 racks are kept."


def opened(monkeypatch, step, **files):
    desk = desk_on(**files)
    monkeypatch.setenv("POLICYDESK_DOCS", str(desk.settings.docs))
    return desk, settled(open_app(frame.READINESS_PAGE, step=step))


def test_each_item_goes_with_its_button(monkeypatch):
    files = {
        "a_md": f"# Bikes\n\n{RULE}",
        "ab_md": f"# Bikes\n\n{RULE}",
        "c_md": "# Pay in Canada\n\nIt comes on the 25th.",
    }
    desk, app = opened(monkeypatch, "Checklist", **files, d_md="# Bonus\n\nTo be written \\<b>")
    assert "5 things to put right" in shown(app) and "Every file was read in full" in shown(app)
    assert "To be written <b>" in shown(app)
    for label in ("Leave this one out", "Save the label", "Dismiss"):
        settled(button(app, label).click().run())
    assert "2 things to put right" in shown(app)
    shelf = desk.library.shelf(LOCAL_USER)
    assert (shelf.file("ab.md").options.searched, shelf.file("c.md").options.label) == (False, "Canada")
    assert "No HR contact is set" in shown(app.toggle[0].set_value(True).run())
    assert "3 things to put right" in shown(button(app, "Restore").click().run())
    assert button(app, "Open the file").click().run().query_params["file"] in ("d.md", ["d.md"])


def test_a_common_question_is_approved_corrected_or_dismissed(monkeypatch):
    rules = "# Dress code\n\nThe dress code is smart casual.\n\n# Pay day\n\nPay day is the 25th."
    desk, app = opened(monkeypatch, "Common questions", rules_md=rules)
    assert "Pay day is the 25th." in shown(app)
    waiting = sum(each.label == "Approve" for each in app.button)
    settled(button(app, "Approve").click().run())
    settled(button(app, "Dismiss").click().run())
    assert len(desk.store.approved.all()) == 1
    assert app.segmented_control[0].options[::2] == [f"To approve ({waiting - 2})", "Approved (1)"]
    app.segmented_control[0].set_value("not_found").run()
    button(app, "Write an answer").click().run()
    assert app.text_input[0].value.endswith("?")
