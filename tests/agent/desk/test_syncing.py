import os
import threading
from datetime import timedelta

import pytest

from agent import clock
from agent.desk import Desk
from agent.errors import AccessError, PolicyDeskError
from agent.request import Request
from agent.settings import load_settings
from agent.viewer import LOCAL_USER, Viewer
from cli.main import main
from tests.support.desks import at
from tests.support.mail_server import MailServer
from tests.support.waiting import until
from tests.support.webdav import WebDav, needs_rclone

pytestmark = needs_rclone
EMPLOYEE = Viewer("nok@example.com", is_hr=False)
LEAVE = "How many days of annual leave do I get?"
PAY = "# Pay\n\nA director's salary is 90,000 baht a month.\n"


def leave(days):
    return f"# Leave\n\n## Annual leave\n\nEmployees get {days} days of annual leave a year.\n"


@pytest.fixture
def source(tmp_path):
    (folder := tmp_path / "drive").mkdir()
    (folder / "leave.md").write_text(leave(15))
    (folder / "pay.md").write_text(PAY)
    return folder


@pytest.fixture
def server(source):
    with WebDav(source) as server:
        yield server


def synced_from(source, wait=True, **environment):
    return Desk(load_settings(os.environ | {"POLICYDESK_SYNC_FROM": str(source)} | environment), wait=wait)


def sync(desk, **options):
    status = at(desk).sync.run(**options)
    assert not status.error
    return {change.name: change.kind for change in status.changes}


def answer(desk, **more):
    return at(desk, EMPLOYEE).ask(Request(LEAVE, **more)).answer


def open_to_employees(desk):
    return sorted(file.name for file in at(desk, EMPLOYEE).documents.shelf().files)


def mark(desk, name, **options):
    shelf = at(desk).documents.shelf()
    at(desk).documents.change(shelf, shelf.file(name), **options)


def test_the_copy_follows_the_source(server, source, database_url):
    desk = synced_from(server.source, POLICYDESK_DATABASE_URL=database_url)
    assert sync(desk) == {"leave.md": "added", "pay.md": "added"}
    assert "15 days" in answer(desk)
    before = (source / "leave.md").stat()
    (source / "leave.md").write_text(leave(18))
    os.utime(source / "leave.md", ns=(before.st_atime_ns, before.st_mtime_ns))  # the same size and time
    (source / "pay.md").unlink()
    (source / "ไทย").mkdir()
    (source / "ไทย" / "Meals, v2.MD").write_text("# Meals\n\nLunch is free.\n")
    (source / ".#leave.md").symlink_to("an editor's lock")
    (source / "party.jpg").write_bytes(b"not a document")
    assert sync(desk) == {"leave.md": "changed", "pay.md": "removed", "ไทย/Meals, v2.MD": "added"}
    assert "18 days" in answer(desk)
    changed_at = at(desk).sync.status().changed_at
    assert at(desk).sync.run().changed_at == changed_at


def test_a_changed_file_keeps_its_earlier_version_and_marks(server, source):
    desk = synced_from(server.source)
    sync(desk)
    mark(desk, "pay.md", hr_only=True, label="Bangkok")
    old = at(desk).ask(Request(LEAVE))
    coming = clock.today() + timedelta(days=30)
    (source / "leave.md").write_text(f"---\neffective: {clock.today()}\n---\n{leave(18)}")
    (source / "pay.md").write_text(PAY.replace("90", "95"))
    sync(desk)
    pay = at(desk).documents.shelf().file("pay.md")
    assert (pay.options.hr_only, pay.options.label, len(pay.earlier)) == (True, "Bangkok", 1)
    assert open_to_employees(desk) == ["leave.md"]
    assert "18 days" in answer(desk, as_of=coming).splitlines()[0]
    assert "15 days" in answer(desk, as_of=clock.today() - timedelta(days=1)).splitlines()[0]
    stale = at(desk).insights.find_stale(at(desk).documents.shelf())
    assert [each.run_ids for each in stale.get(wait=True)] == [[old.id]]


@pytest.mark.parametrize("edited", [False, True])
def test_an_hr_only_file_stays_closed_when_it_is_renamed(source, edited):
    desk = synced_from(source)
    sync(desk)
    mark(desk, "pay.md", hr_only=True)
    (source / "pay.md").unlink()
    (source / "pay 2.md").write_text(PAY.replace("90", "95") if edited else PAY)
    assert sync(desk)["pay 2.md"] == ("held" if edited else "renamed")
    assert open_to_employees(desk) == ["leave.md"]


def test_new_files_can_be_held_for_review(source):
    desk = synced_from(source)
    sync(desk)
    at(desk).sync.hold_new_files(True)
    (source / "layoffs.md").write_text("# Layoffs\n\nTen posts go in May.\n")
    (source / "leave.md").write_text(leave(18))
    assert sync(desk) == {"layoffs.md": "held", "leave.md": "changed"}
    (source / "layoffs.md").write_text("# Layoffs\n\nNine posts go in May.\n")
    sync(desk)
    assert open_to_employees(desk) == ["leave.md", "pay.md"]
    shelf = at(desk).documents.shelf()
    at(desk).documents.release(shelf, shelf.held, hr_only=False)
    assert len(at(desk, EMPLOYEE).documents.shelf().file("layoffs.md").versions) == 2


def test_a_server_killed_in_the_middle_changes_nothing_and_hr_gets_one_mail(server, source):
    with MailServer() as mail:
        desk = synced_from(server.source, POLICYDESK_SMTP_URL=mail.url, POLICYDESK_HR_EMAILS="hr@example.com")
        sync(desk)
        (source / "leave.md").write_text(leave(18))
        (source / "long.txt").write_text("A rule.\n" * 3_000_000)
        server.kill()
        server.log.unlink()
        server.start("--bwlimit=1M")
        syncing = at(desk).sync.start()
        until(lambda: "leave.md: GET" in server.log.read_text())
        assert syncing.is_alive()
        server.kill()
        syncing.join()
        assert "rclone says" in at(desk).sync.status().error
        assert "15 days" in answer(desk)
        assert at(desk).sync.run().error
        assert mail.recipients == ["hr@example.com"]
    (source / "long.txt").unlink()
    server.start()
    assert sync(desk) == {"leave.md": "changed"}


def test_a_source_that_is_suddenly_empty_changes_nothing(server, source):
    desk = synced_from(server.source)
    sync(desk)
    for file in list(source.iterdir()):
        file.unlink()
    assert "no documents" in at(desk).sync.run(accept_removals=True).error
    assert "15 days" in answer(desk)


def test_most_files_go_only_if_hr_agrees(source):
    for n in range(6):
        (source / f"rule {n}.md").write_text(f"# Rule {n}\n\nDesk {n} is shared.\n")
    desk = synced_from(source)
    sync(desk)
    for file in list(source.glob("rule*")):
        file.unlink()
    assert at(desk).sync.run().many_gone
    assert len(open_to_employees(desk)) == 8
    assert list(sync(desk, accept_removals=True).values()) == ["removed"] * 6


def test_a_version_that_cannot_be_read_leaves_the_earlier_one_in_use(source):
    desk = synced_from(source)
    sync(desk)
    (source / "leave.md").write_bytes(b"")
    assert "earlier version" in at(desk).sync.run().not_taken["leave.md"]
    assert "15 days" in answer(desk)


def test_the_same_text_in_other_bytes_is_no_new_version(source):
    desk = synced_from(source)
    sync(desk)
    (source / "leave.md").write_text(leave(15), encoding="utf-16")
    sync(desk)
    assert not at(desk).documents.shelf().file("leave.md").earlier


def test_a_failure_is_mailed_to_the_contact_on_the_settings_page(tmp_path):
    with MailServer() as mail:
        desk = synced_from(tmp_path / "gone", POLICYDESK_SMTP_URL=mail.url)
        at(desk).company.save(hr_contact="people@example.com")
        assert at(desk).sync.run().error
        assert mail.recipients == ["people@example.com"]


def test_two_processes_that_sync_at_once_add_each_file_once(source, database_url):
    desks = [synced_from(source, POLICYDESK_DATABASE_URL=database_url) for _ in range(2)]
    threads = [at(desk).sync.start() for desk in desks]
    for thread in threads:
        thread.join()
    assert [(file.name, *file.earlier) for file in at(desks[0]).documents.shelf().files] == [("leave.md",), ("pay.md",)]


def test_the_app_syncs_on_a_timer(source):
    desk = synced_from(source, wait=False, POLICYDESK_SYNC_MINUTES="0.005")
    until(lambda: at(desk).sync.status().synced_at)
    (source / "leave.md").write_text(leave(18))
    until(lambda: at(desk).sync.status().changes[0].kind == "changed")
    stopped = threading.Event()  # the timer has no end of its own
    desk.store.sync.status = lambda: stopped.set() or threading.Event().wait()
    assert stopped.wait(60)
    assert "18 days" in answer(desk)


def test_before_the_first_sync_the_sample_does_not_answer(source):
    with pytest.raises(PolicyDeskError, match="Sync now"):
        at(synced_from(source)).ask(Request(LEAVE))


def test_only_hr_syncs(source):
    with pytest.raises(AccessError):
        at(synced_from(source), EMPLOYEE).sync.run()


def test_a_failure_does_not_repeat_the_sources_secrets(server):
    server.kill()
    desk = synced_from(f":webdav,url='http://127.0.0.1:{server.port}',bearer_token=s3cret:")
    assert "s3cret" not in (said := at(desk).sync.run().error + at(desk).sync.source)
    assert "refused" in said


def test_the_command(source, monkeypatch, capsys):
    monkeypatch.setenv("POLICYDESK_SYNC_FROM", str(source))
    assert main(["sync"]) == 0
    assert capsys.readouterr().out.split() == ["added", "leave.md", "added", "pay.md"]
    source.rename(source.with_name("moved"))
    assert main(["sync"]) != 0
    assert "nothing was changed" in capsys.readouterr().err
    monkeypatch.setenv("PATH", "")
    assert main(["sync"]) != 0
    assert "rclone is not installed" in capsys.readouterr().err


@pytest.mark.parametrize("way", ["archived", "put over an open file", "back after a while"])
def test_hr_only_text_is_held_under_any_other_name(source, way):
    (source / "meals.md").write_text("# Meals\n\nLunch is free.\n")
    desk = synced_from(source)
    sync(desk)
    mark(desk, "pay.md", hr_only=True)
    (source / "pay.md").unlink()
    if way == "archived":
        (source / "pay.md").write_text(PAY.replace("90", "95"))
    elif way == "back after a while":
        sync(desk)
    (source / (name := "meals.md" if way == "put over an open file" else "old.md")).write_text(PAY)
    assert sync(desk)[name] == "held"
    assert "90,000" not in str(at(desk, EMPLOYEE).search("director salary", 5))


def test_an_upload_for_hr_only_is_held_when_it_is_synced_from_a_subfolder(source):
    Desk(load_settings()).library.store.add(LOCAL_USER, "pay.md", PAY.encode(), hr_only=True)
    (source / "Policies").mkdir()
    (source / "pay.md").rename(source / "Policies" / "pay.md")
    assert sync(synced_from(source)) == {"leave.md": "added", "Policies/pay.md": "held"}


def test_an_offices_file_that_is_renamed_and_edited_does_not_become_everyones(source):
    desk = synced_from(source)
    sync(desk)
    mark(desk, "leave.md", label="Leeds")
    (source / "leave.md").unlink()
    (source / "leave 2.md").write_text(leave(26))
    assert sync(desk)["leave 2.md"] == "held"


def test_a_source_with_nothing_readable_changes_nothing(source):
    desk = synced_from(source)
    sync(desk)
    for file in list(source.iterdir()):
        file.unlink()
    (source / "moved.txt").touch()
    assert "can be read" in at(desk).sync.run().error
    assert "15 days" in answer(desk)


@pytest.mark.parametrize(("days_kept", "versions"), [(30, 2), (0, 1)])
def test_a_file_that_comes_back_in_time_has_its_history(source, monkeypatch, days_kept, versions):
    monkeypatch.setattr("agent.store.sync_store.DAYS_KEPT", days_kept)
    desk = synced_from(source)
    sync(desk)
    (source / "leave.md").write_text(leave(18))
    sync(desk)
    (source / "leave.md").unlink()
    sync(desk), sync(desk)
    assert open_to_employees(desk) == ["pay.md"]
    (source / "leave.md").write_text(leave(18))
    sync(desk)
    assert len(at(desk).documents.shelf().file("leave.md").versions) == versions
