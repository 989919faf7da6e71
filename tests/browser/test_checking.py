from playwright.sync_api import expect

from tests.support.browser import ask, click, open_steps, panels, press, visit
from tests.support.model_server import ModelServer
from tests.support.scripted import decision

LEAVE = "How many days of annual leave do I get?"
SENTENCE = "Full-time employees get {} days of paid annual leave a year"


def drafting(*days):
    """A model that answers with each of these figures in turn, and then keeps to the last."""
    return [decision("final_answer", f"{SENTENCE.format(each)} [1].") for each in days]


def test_a_corrected_answer_and_an_unverified_one(serve, page):
    with ModelServer(*drafting(25, 15, 25)) as model:
        visit(page, serve(**model.environ()).url)
        card = ask(page, LEAVE)
        expect(card).not_to_contain_text("25")
        open_steps(page)
        expect(panels(page, "Correction")).to_have_count(1)
        click(card.get_by_text("Checked"))
        expect(card.get_by_text("Supported")).to_be_visible()
        expect(card.locator(".pd-claim mark")).to_contain_text("15 days")

        card = ask(page, LEAVE)
        expect(card.get_by_text("Not verified")).to_be_in_viewport()
        expect(card).to_contain_text("15 days")
        click(page.locator(".pd-draft .pd-failed"))
        expect(page.locator(".pd-draft .pd-claim mark")).to_be_visible()


def test_a_pasted_draft_is_checked_only_if_nothing_was_skipped(serve, page):
    def check(text):
        page.get_by_label("Your draft").fill(text)
        press(page, "Check")

    visit(page, serve().url)
    click(page.get_by_role("link", name="Check a draft"))
    card = page.locator(".pd-answer")
    check(f"Dear colleague,\n\n{SENTENCE.format(25)}.\n\nKind regards,")
    expect(card).to_contain_text("Do not send this yet")
    expect(card.locator("mark")).to_contain_text(SENTENCE.format(15))
    expect(page.locator(".pd-skipped li")).to_have_text(["Dear colleague,", "Kind regards,"])

    check(f"{SENTENCE.format(15)}. Kind regards,")
    expect(card).to_contain_text("parts were skipped")
    check(f"{SENTENCE.format(15)}.")
    expect(card.get_by_text("Checked", exact=True)).to_be_visible()
    expect(page.locator(".pd-skipped")).to_have_count(0)
