"""A real tab, used in the same way as one without a browser."""

from playwright.async_api import Browser, Error

from bench.load.tab import EMAIL_HEADER

BOX = '[data-testid="stChatInputTextArea"]:enabled'
ANSWERED = """question => {
    const last = [...document.querySelectorAll('[class*="st-key-run-"]')].pop();
    const isReady = document.querySelector('#pd-ready');
    return isReady && last?.textContent.includes(question) && last.querySelector('.pd-answer');
}"""


class ChromiumTab:
    def __init__(self, browser: Browser, port: int, person: str) -> None:
        self.person = person
        self._browser, self._port = browser, port

    async def open(self) -> None:
        self._page = await self._browser.new_page(extra_http_headers={EMAIL_HEADER: self.person})
        self._page.set_default_timeout(0)  # the caller sets the limit
        await self._page.goto(f"http://127.0.0.1:{self._port}")
        await self._page.wait_for_selector(BOX)

    async def close(self) -> None:
        await self._page.close()

    async def ask(self, question: str) -> None:
        try:
            await self._page.fill(BOX, question)
            await self._page.press(BOX, "Enter")
            await self._page.wait_for_function(ANSWERED, arg=question, polling=50)
            if await self._page.locator('[data-testid="stException"], [data-testid="stAlertContentError"]').count():
                raise ConnectionError("The page shows an error.")
        except Error as error:
            raise ConnectionError(error.message) from error

    async def content(self) -> str:
        return await self._page.content()
