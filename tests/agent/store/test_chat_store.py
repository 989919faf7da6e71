from datetime import timedelta

from sqlalchemy import update

from agent.records import Run
from agent.store.chat_store import TRIES_IN_LINE, ChatEvent, ChatStore
from agent.store.rows import shared_time
from agent.store.tables import chat_table
from agent.viewer import Viewer
from tests.support.databases import everything_in

ANN, HR = Viewer("ann@example.com"), Viewer("hr@example.com", True)


def taken(chats):
    return list(chats.take("Slack", ()))


def test_a_persons_questions_are_taken_once_and_in_order(store):
    chats = ChatStore(store.database)
    first, second = (ChatEvent("Slack", "U1", name, "ask", "ลา?", origin={"a": "b"}) for name in "12")
    others = [ChatEvent("Slack", "U1", "3", "up"), ChatEvent("Slack", "U2", "1", "ask")]
    for event in (first, first, second, *others, ChatEvent("Teams", "U3", "1", "ask", "\0\ud800")):
        chats.add(event)
    assert (taken(chats), taken(chats)) == ([first, *others], [])
    chats.put_off(first, 60)
    assert taken(chats) == []
    chats.save(first, tries=TRIES_IN_LINE)
    assert taken(chats) == [second]


def test_an_event_stays_its_process_only_while_that_lives(store):
    chats = ChatStore(store.database)
    for account in ("alive", "killed"):
        chats.add(ChatEvent("Slack", account, "1", "ask"))
    alive, killed = taken(chats)
    store.database.write(update(chat_table).values(due_at=shared_time()))
    chats.keep({alive.id})
    assert taken(chats) == [killed]


def test_a_reply_that_comes_while_the_answer_is_delivered_stays_owed(store):
    chats, run = ChatStore(store.database), Run(question="Leave?", outcome="answered")
    store.add(ANN, run)
    chats.add(ChatEvent("Slack", "U1", "1", "ask"))
    [event] = taken(chats)
    chats.save(event, run_id=run.id, owner=ANN.id)
    assert (
        chats.asked_all_of(event) and chats.conversation_of(ChatEvent("Slack", "U1", "2", "ask")) == run.conversation_id
    )
    store.inbox.add(ANN, run.id, "", [], False, [])
    store.inbox.reply(HR, store.inbox.get(HR, run.id), "Ten days.", [])
    chats.finish(event)
    [again] = taken(chats)
    chats.finish(again)
    assert again.is_answered and taken(chats) == []

    chats.add(ChatEvent("Slack", "guest", "1", "ask", "May I?"))
    store.database.write(update(chat_table).values(received_at=shared_time(ago=timedelta(hours=25))))
    chats.erase_old()
    assert len(everything_in(store.database)["chat_events"]) == 1
    store.delete(ANN, [run.id])
    assert not everything_in(store.database)["chat_events"]
