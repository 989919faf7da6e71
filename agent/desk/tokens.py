"""Who a program is: the holder of a token, with the token's role."""

from functools import partial

from agent.desk.desk import Desk
from agent.errors import SignInEnded
from agent.store.token_store import ApiToken, TokenStore
from agent.viewer import Viewer

NO_TOKEN = "This needs a valid token, sent as “Authorization: Bearer TOKEN”. HR makes one on the Settings page."


def token_holder(desk: Desk, secret: str) -> Viewer:
    """Raises SignInEnded for a token that is unknown, and from any later call once it is revoked or expired."""

    def valid() -> ApiToken:
        if not (token := desk.store.tokens.find(secret)):
            raise SignInEnded(NO_TOKEN)
        if token.has_expired:
            raise SignInEnded("This token has expired. HR can renew it on the Settings page.")
        return token

    token = valid()
    return Viewer(token.owner, token.role == "hr", check=valid)


class Tokens:
    def __init__(self, store: TokenStore, viewer: Viewer) -> None:
        self.create = partial(store.create, viewer)
        self.all = partial(store.all, viewer)
        self.renew = partial(store.renew, viewer)
        self.revoke = partial(store.revoke, viewer)
