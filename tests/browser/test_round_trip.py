import re
import shutil

from playwright.sync_api import expect

from agent.handbook.sources import SAMPLE
from rag.models.catalogue import ENGLISH, READER, RERANKER
from tests.support.browser import ask, click, open_steps, panels, press, settle, sign_in, visit
from tests.support.mail_server import MailServer
from tests.support.models import real_models
from tests.support.servers import free_port
from tests.support.sign_in import provider, write_secrets
from tests.support.waiting import until

ANN, HR = "ann@example.com", "hr@example.com"
QUESTION, PARAPHRASE = "Can I get time off to renew my passport?", "Could I have time off for renewing my passport?"
REPLY = "You get 3 days of paid personal leave a year for business that cannot wait. Use one of those."


def link_in(mail):
    return re.search(r"http\S+", mail.get_content())[0]


def test_a_question_is_got_wrong_only_once(serve, new_page, tmp_path):
    real_models(ENGLISH, RERANKER, READER)
    leave = shutil.copytree(SAMPLE, tmp_path / "docs") / "leave.md"
    with provider({"email": ANN}, {"email": HR}) as provider_url, MailServer() as mail:
        write_secrets(port := free_port(), provider_url)
        settings = {"DOCS": leave.parent, "HR_EMAILS": HR, "LOCAL_MODELS": "small", "SMTP_URL": mail.url}
        settings["PUBLIC_URL"] = f"http://127.0.0.1:{port}"
        app = serve(port=port, **{f"POLICYDESK_{name}": value for name, value in settings.items()})

        ann = sign_in(new_page(), app.url, ANN)
        expect(ask(ann, QUESTION)).to_contain_text("No answer found")
        expect(panels(ann, "Thought")).to_have_count(0)
        open_steps(ann)
        expect(panels(ann, "Thought").first).to_be_visible()
        press(ann, "Ask HR")
        dialog = ann.get_by_role("dialog")
        expect(dialog).to_contain_text("HR will see this, from ann@")
        expect(dialog.locator(".pd-question")).to_have_text(QUESTION)
        dialog.get_by_label("A note for HR").fill("It runs out in March.")
        assert mail.mails == []
        press(dialog, "Send to HR")
        expect(ann.get_by_text("Sent to HR.")).to_be_visible()

        hr = sign_in(new_page(), app.url, HR)
        expect(hr.get_by_role("link", name="Inbox 1")).to_be_visible()
        visit(hr, link_in(until(lambda: mail.mails)[0]))
        expect(hr.get_by_text("It runs out in March.")).to_be_visible()
        press(hr, "Send the reply")
        expect(hr.get_by_text("The reply is empty.")).to_be_visible()
        hr.get_by_label("Your reply").fill(REPLY)
        press(hr, "Check the draft")
        expect(hr.locator(".pd-claim").first).to_contain_text("Supported")
        press(hr, "Send the reply")
        expect(hr.locator(".pd-from-hr")).to_contain_text(REPLY)
        settle(hr)
        press(hr, "Approve an answer")
        dialog = hr.get_by_role("dialog")
        dialog.get_by_label("Question", exact=True).fill("")
        press(dialog, "Approve")
        expect(dialog).to_contain_text("The question is empty.")
        expect(dialog.get_by_label("Answer", exact=True)).to_have_value(REPLY)
        dialog.get_by_label("Question", exact=True).fill(QUESTION)
        press(dialog, "Approve")
        expect(hr.get_by_text("Approved. It is given from now on.")).to_be_visible()

        press(ann, "New chat")
        press(ann, "HR has replied")
        expect(ann.locator(".pd-from-hr")).to_contain_text(REPLY)
        expect(ann.locator(".pd-from-hr .pd-tag")).to_have_text("New")
        until(lambda: mail.recipients == [HR, ANN])
        visit(ann, link_in(mail.mails[1]))
        expect(ann.locator(".pd-from-hr")).to_contain_text(REPLY)
        expect(ann.locator(".pd-from-hr .pd-tag")).to_have_count(0)

        press(ann, "New chat")
        ann.locator(".pd-welcome").wait_for()
        answer = ask(ann, PARAPHRASE)
        expect(answer).to_contain_text("Approved by HR")
        expect(answer).to_contain_text("Use one of those.")

        leave.write_text(
            leave.read_text("utf-8").replace("3 days of paid personal", "1 day of unpaid personal"), "utf-8"
        )
        expect(ask(ann, PARAPHRASE)).not_to_contain_text("Use one of those.")
        click(hr.get_by_role("link", name="Insights"))
        expect(hr.get_by_text("1 approved answer is withheld")).to_be_visible()
        press(hr, "Review")
        expect(hr.locator(".pd-approved")).to_contain_text("“Personal leave” in leave.md has changed")
