from playwright.sync_api import expect

from tests.support.browser import ask, panels
from tests.support.model_server import ModelServer
from tests.support.scripted import decision

LEAVE = "How many days of annual leave do I get?"
SENTENCE = "Full-time employees get {} days of paid annual leave a year"


def test_a_corrected_answer_an_unverified_one_and_a_pasted_draft(serve, page):
    with ModelServer(*(decision("final_answer", f"{SENTENCE.format(days)} [1].") for days in (25, 15, 25))) as model:
        page.goto(serve(**model.environ()).url)
        card = ask(page, LEAVE)
        expect(card).not_to_contain_text("25")
        expect(panels(page, "Correction")).to_have_count(1)
        card.get_by_text("Checked").click()
        expect(card.get_by_text("Supported")).to_be_visible()
        expect(card.locator(".pd-claim mark")).to_contain_text("15 days")

        expect(ask(page, LEAVE)).to_contain_text("The chat model's draft failed its check")
        page.get_by_role("button", name="New chat").click()
        page.locator(".pd-welcome").wait_for()
        card = ask(page, "Is there annual leave for astronauts and pilots?")  # of which the local judge is not sure
        expect(card).to_contain_text("Not verified")
        expect(card).to_contain_text("15 days")
        page.locator(".pd-draft .pd-failed").click()
        expect(page.locator(".pd-draft .pd-claim mark")).to_be_visible()

        page.get_by_role("link", name="Check a draft").click()
        page.get_by_label("Your draft").fill(f"Dear colleague,\n\n{SENTENCE.format(25)}.\n\nKind regards,\nHR")
        page.get_by_role("button", name="Check").click()
        expect(page.locator(".pd-answer")).to_contain_text("1 claim: 1 contradicted")
        expect(page.get_by_test_id("stCode")).to_contain_text(SENTENCE.format(15))
