from datetime import date

from agent.desk import Desk
from agent.settings import load_settings
from agent.store import ChosenDates
from rag.documents import Document
from tests.support.desks import at
from tests.support.office import zip_file
from tests.support.pages import button, open_app
from ui.frame import DOCUMENTS_PAGE

GYM = b"# Gym\n\nThe gym subsidy is $20 a month."


def upload(app, name, content):
    app.file_uploader[0].set_value([(name, content, "application/octet-stream")]).run()
    return app


def test_a_receipt_counts_the_unchanged_files_and_points_to_what_waits(monkeypatch):
    monkeypatch.setattr("ui.documents.uploads.QUICK_UPLOAD_SECONDS", 60)
    files = {"gym.md": GYM, "hours.md": "Work starts at nine."}
    app = upload(open_app(DOCUMENTS_PAGE), "all.zip", zip_file(files))
    upload(app, "all.zip", zip_file(files | {"ferry.md": "Effective 03/04/2020\n\nThe ferry is free."}))
    assert "2 files were already here" in app.info[0].value
    assert "1 thing for you to decide" in app.warning[0].value


def test_dates_that_a_colleague_has_set_meanwhile_are_kept_and_the_press_is_answered():
    documents = at(Desk(load_settings())).documents
    documents.upload([Document("gym.md", GYM)]).result()
    app, theirs = open_app(DOCUMENTS_PAGE, file="gym.md"), (ChosenDates(effective=date(2021, 1, 1)),)
    documents.change(shelf := documents.shelf(), shelf.files[0], dates=theirs)
    next(each for each in app.date_input if each.label == "Effective from").set_value(date(2022, 2, 2))
    button(app, "Save dates").click().run()
    assert "has changed" in app.error[0].value and documents.shelf().files[0].options.dates == theirs
