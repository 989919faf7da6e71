import json
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from aiosmtpd.smtp import AuthResult

from agent.desk import Desk, Memory
from agent.errors import AccessError, InputError
from agent.insights.exports import export_runs, read_log
from agent.records import now
from agent.request import Request
from agent.settings import load_settings
from agent.store import inbox_store
from agent.viewer import Viewer
from tests.support.databases import everything_in
from tests.support.desks import at
from tests.support.mail_server import MailServer
from tests.support.waiting import until

ANN, BEN, HR = Viewer("ann@example.com"), Viewer("ben@example.com"), Viewer("hr@example.com", is_hr=True)
PETS, HARM = "Do we offer pet insurance for my iguana?", "My manager keeps harassing me and I don't know what to do."
NOTE, REPLY = "It has a sore tail.", "We have no cover for lizards."


@pytest.fixture
def desk(database_url):
    desk = Desk(load_settings(database_url=database_url))
    yield desk
    desk.store.close()


def mailing(server, wait=True, **settings):
    settings = {"smtp_url": server.url, "hr_emails": HR.id, "public_url": "https://hr.example.com/"} | settings
    return Desk(load_settings(**settings), wait=wait)


def sent(desk, question=PETS, note=NOTE):
    return at(desk, ANN).inbox.send(at(desk, ANN).ask(Request(question)).id, note)


def kept(desk):
    return str(everything_in(desk.store.database))


def test_a_reply_reaches_the_askers_conversation_and_is_new_until_seen(desk):
    item, ann, hr = sent(desk), at(desk, ANN), at(desk, HR)
    assert [(each.question, each.note, each.owner) for each in hr.inbox.page("open")] == [(PETS, NOTE, ANN.id)]
    hr.inbox.reply(item.id, REPLY)
    (run,) = ann.runs.conversation(item.conversation_id)
    assert [reply["text"] for reply in run.to_json()["replies"]] == [REPLY] and run.new_replies == 1
    assert (hr.inbox.count("open"), hr.inbox.count("answered"), hr.inbox.unseen()) == (0, 1, [])
    hr.inbox.mark_seen(run)
    assert [each.id for each in ann.inbox.unseen()] == [item.id]
    ann.inbox.mark_seen(run)
    assert ann.inbox.unseen() == []


def test_asking_alone_sends_nothing(desk):
    for question in (PETS, HARM):
        at(desk, ANN).ask(Request(question))
    assert at(desk, HR).inbox.page("open") == []


def test_each_side_may_do_only_its_own_part(desk):
    item, unsent = sent(desk), at(desk, ANN).ask(Request(HARM))
    for other in (BEN, HR):
        with pytest.raises(InputError, match="Only whoever asked"):
            at(desk, other).inbox.send(unsent.id)
        with pytest.raises(InputError, match="nothing to withdraw"):
            at(desk, other).inbox.withdraw(item.run_id)
    inbox = at(desk, BEN).inbox
    for forbidden in (lambda: inbox.page("open"), lambda: inbox.open(item.id), lambda: inbox.reply(item.id, "No.")):
        with pytest.raises(AccessError):
            forbidden()
    assert inbox.item(item.id) is None and at(desk, HR).inbox.count("open") == 1


def test_a_double_click_counts_once_and_two_replies_at_once_are_both_kept(desk):
    item, inbox = sent(desk), at(desk, HR).inbox
    assert at(desk, ANN).inbox.send(item.run_id, NOTE).id == item.id
    with pytest.raises(InputError, match="sent to HR already"):
        at(desk, ANN).inbox.send(item.run_id, "A note that would be lost.")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(inbox.reply, [item.id] * 4, "ABCD"))
    inbox.reply(item.id, inbox.item(item.id).replies[-1].text)
    assert sorted(reply.text for reply in inbox.item(item.id).replies) == list("ABCD")


@pytest.mark.parametrize(("text", "cause"), [(" \u200b", "empty"), ("x" * 8001, "too long")])
def test_a_bad_reply_is_refused(desk, text, cause):
    with pytest.raises(InputError, match=cause):
        at(desk, HR).inbox.reply(sent(desk).id, text)
    assert at(desk, HR).inbox.count("open") == 1


def test_it_can_be_withdrawn_until_it_is_answered(desk):
    item = sent(desk)
    at(desk, ANN).inbox.withdraw(item.run_id)
    assert NOTE not in kept(desk) and not at(desk, ANN).runs.get(item.run_id).sent_to_hr
    with pytest.raises(InputError, match="withdrawn"):
        at(desk, HR).inbox.reply(item.id, REPLY)
    at(desk, HR).inbox.reply(at(desk, ANN).inbox.send(item.run_id).id, REPLY)
    with pytest.raises(InputError, match="replied"):
        at(desk, ANN).inbox.withdraw(item.run_id)


@pytest.mark.parametrize("with_earlier", [False, True])
def test_of_an_unsaved_conversation_only_what_was_shown_is_saved(desk, with_earlier):
    unsaved = at(desk, ANN).off_the_record(Memory())
    *_, run = [unsaved.ask(Request(each, "chat")) for each in (HARM, "Is there a budget for zumba?", PETS)]
    item = unsaved.inbox.send(run.id, NOTE, with_earlier)
    assert len(at(desk, HR).inbox.open(item.id)[1]) == 1 + with_earlier
    assert "harassing" not in kept(desk) and ("zumba" in kept(desk)) == with_earlier
    assert unsaved.inbox.with_replies(run).sent_to_hr
    unsaved.inbox.withdraw(run.id)
    assert "iguana" not in kept(desk) and "zumba" not in kept(desk) and unsaved.runs.get(run.id)
    at(desk, HR).inbox.reply(unsaved.inbox.send(run.id).id, REPLY)
    assert unsaved.inbox.with_replies(run).replies[0].text == REPLY


@pytest.mark.parametrize(
    "destroy",
    [
        lambda desk, item: at(desk, ANN).runs.erase(ANN.id),
        lambda desk, item: at(desk, ANN).runs.delete([item.run_id]),
        lambda desk, item: at(desk, ANN).runs.unsave(item.conversation_id, Memory()),
        lambda desk, item: desk.store.personal.erase_before(now() + timedelta(1)),
    ],
)
def test_the_note_and_replies_go_with_the_run(desk, destroy):
    at(desk, HR).inbox.reply((item := sent(desk)).id, REPLY)
    assert NOTE in kept(desk) and REPLY in kept(desk)
    destroy(desk, item)
    assert NOTE not in kept(desk) and REPLY not in kept(desk)


@pytest.mark.parametrize("format", ["md", "json", "csv"])
def test_a_persons_export_has_them_and_the_audit_list_has_no_text(desk, format):
    at(desk, HR).inbox.reply(sent(desk).id, REPLY)
    exported = "".join(at(desk, ANN).runs.export_person(ANN.id, format))
    assert NOTE in exported and REPLY in exported
    entries = at(desk, HR).runs.audit_entries()
    assert [each.action for each in entries] == ["replied to a question", "sent a question to HR"]
    assert "iguana" not in str(entries) and NOTE not in str(entries)


def test_replies_survive_the_markdown_log(desk):
    at(desk, HR).inbox.reply((item := sent(desk)).id, f"# {REPLY}\n\nSorry.")
    run = at(desk, ANN).runs.get(item.run_id)
    assert read_log("".join(export_runs([run], "md")).encode(), "log.md")[0].replies == run.replies


def test_each_side_gets_a_link_and_never_the_text():
    with MailServer() as server:
        desk = mailing(server, mail_from="Policy Desk <desk@example.com>")
        at(desk, HR).inbox.reply((item := sent(desk)).id, REPLY)
    to_hr, to_ann = server.mails
    assert server.recipients == [HR.id, ANN.id] and to_hr["From"] == "Policy Desk <desk@example.com>"
    assert f"https://hr.example.com/inbox?item={item.run_id}" in to_hr.get_content()
    assert f"https://hr.example.com/?chat={item.conversation_id}" in to_ann.get_content()
    assert not any(word in f"{to_hr}{to_ann}" for word in ("iguana", "tail", "lizards")) and ANN.id not in str(to_hr)


def test_a_mail_that_fails_waits_and_is_sent_once():
    desk = mailing(server := MailServer(), hr_emails=f"{HR.id}, away@example.com")
    sent(desk)
    inbox = at(desk, HR).inbox
    assert inbox.count("open") == 1 and "POLICYDESK_SMTP_URL" in inbox.mail_trouble()
    with server:
        server.refused = {"away@example.com"}
        at(mailing(server), HR).inbox.retry_mail()  # as after a restart
        assert server.recipients == [HR.id] and "refused" in inbox.mail_trouble()
        server.refused = set()
        with ThreadPoolExecutor(3) as pool:
            list(pool.map(lambda _: inbox.retry_mail(), range(3)))
    assert server.recipients == [HR.id, "away@example.com"] and inbox.mail_trouble() == ""


def test_the_app_tries_again_by_itself(monkeypatch):
    monkeypatch.setattr(inbox_store, "FIRST_PAUSE", timedelta(seconds=0.05))
    monkeypatch.setattr("agent.desk.mail.ROUND_SECONDS", 0.05)
    desk = mailing(server := MailServer(), wait=False)
    sent(desk)
    assert until(at(desk, HR).inbox.mail_trouble)
    with server:
        assert until(lambda: server.mails)


def test_a_withdrawn_question_is_not_mailed_later():
    desk = mailing(server := MailServer())
    at(desk, ANN).inbox.withdraw(sent(desk).run_id)
    with server:
        at(desk, HR).inbox.retry_mail()
    assert server.mails == []


@pytest.mark.parametrize(("password", "taken"), [("p%40ss-word", 1), ("wrong-word", 0)])
def test_a_password_is_used_and_never_repeated(password, taken):
    def check(server, session, envelope, mechanism, given):
        return AuthResult(success=given.password == b"p@ss-word", handled=False)

    with MailServer(authenticator=check, auth_require_tls=False) as server:
        desk = mailing(server, smtp_url=f"smtp://desk:{password}@127.0.0.1:{server.port}")
        sent(desk)
    trouble = at(desk, HR).inbox.mail_trouble()
    assert len(server.mails) == taken and ("name or password" in trouble) != taken
    assert "-word" not in json.dumps([trouble, repr(desk.settings), kept(desk)])


def test_with_only_a_group_for_hr_the_contacts_address_is_used():
    with MailServer() as server:
        assert "no address" in at(mailing(server, hr_emails=""), HR).inbox.mail_trouble()
        sent(mailing(server, hr_emails="", hr_contact="Nok, People team <people@example.com>, ext. 12"))
    assert server.recipients == ["people@example.com"]
