"""Who a program is: the holder of a token, with the token's role."""

from functools import partial

from agent.desk.desk import Desk
from agent.errors import SignInEnded
from agent.store.token_store import OF_A_TOKEN, ApiToken, TokenStore
from agent.viewer import Viewer

NO_TOKEN = "This needs a valid token, sent as “Authorization: Bearer TOKEN”. HR makes one on the Settings page."


def token_holder(desk: Desk, secret: str) -> Viewer:
    """Raises SignInEnded for a token that is unknown, and from any later call once it is revoked."""

    def valid() -> ApiToken:
        if token := desk.store.tokens.find(secret):
            return token
        raise SignInEnded(NO_TOKEN)

    token = valid()
    is_hr = token.role == "hr"  # and in its name, or an employee's token that took the name would get HR's answers
    return Viewer(f"{OF_A_TOKEN}{token.name}{' (hr)' * is_hr}", is_hr, check=valid)


class Tokens:
    def __init__(self, store: TokenStore, viewer: Viewer) -> None:
        self.create = partial(store.create, viewer)
        self.all = partial(store.all, viewer)
        self.revoke = partial(store.revoke, viewer)
