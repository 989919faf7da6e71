"""The dialog's "Test": a few real questions about the sample, with settings that are not saved yet."""

from dataclasses import dataclass, field

import streamlit as st

from agent.desk import TRIAL, Memory, Session, TrialResult, trial_result
from agent.records import Run
from agent.request import Request
from ui import tab
from ui.run.answer import show_answer
from ui.run.trace import show_trace
from ui.text import plain
from ui.words import model_name

POLL_SECONDS = 0.5
TRUST_HELP = (
    "Trusted, it decides what the handbook covers, writes the reply and judges its own claims. "
    "Otherwise quote mode finds the clause, and the model only puts it in its own words."
)


@dataclass
class _Trial:
    connection: dict[str, str]
    session: Session
    run_ids: list[str] = field(default_factory=list)
    result: TrialResult | None = None
    is_drawn: bool = False

    def runs(self) -> list[Run]:
        return [run for run in map(self.session.runs.get, self.run_ids) if run]

    def ask_next(self) -> None:
        """One at a time, as a laptop's server would make the others wait."""
        self.run_ids.append(self.session.start(Request(TRIAL[len(self.run_ids)].text)).run_id)

    def stop(self) -> None:
        self.session.stop(self.run_ids[-1])
        self.result = self.result or TrialResult("stopped", "The test was stopped.")

    @property
    def trust_key(self) -> str:
        return f"trust-{self.run_ids[0]}"


def start(connection: dict[str, str]) -> None:
    end()
    trial = _Trial(connection, tab.session().trying(Memory(), **connection))
    with st.spinner("Reading the sample handbook…"):
        trial.ask_next()
    st.session_state["trial"] = trial


def end() -> None:
    if trial := st.session_state.pop("trial", None):
        trial.stop()


def show_buttons(name: str, connection: dict[str, str]) -> tuple[bool, bool]:
    """Return whether Test and Save were pressed. The test leads until it has a verdict."""
    trial = _of(connection)
    is_tested = bool(trial and trial.result and trial.result.trusted is not None)
    test = st.button("Test", f"test-{name}", type="secondary" if is_tested else "primary")
    return test, st.button("Save and use", f"save-{name}", type="primary" if is_tested else "secondary")


def keep_verdict(connection: dict[str, str]) -> None:
    """Call it when the connection is saved. Without a verdict, the model is trusted as it was."""
    if (trial := _of(connection)) and trial.trust_key in st.session_state:
        tab.session().trust(st.session_state[trial.trust_key], **connection)
    end()


def start_using(model: str) -> None:
    tab.choose(model=model)
    st.session_state["just-connected"] = model
    st.rerun()


def tell_of_connection() -> None:
    """On whichever page the dialog was opened."""
    if model := st.session_state.pop("just-connected", ""):
        st.toast(plain(f"Saved. Questions now go to {model_name(model)}."), icon=":material/link:")


def _of(connection: dict[str, str]) -> _Trial | None:
    """Only a test of just these settings, so that its verdict is never taken for another model's."""
    trial = st.session_state.get("trial")
    return trial if trial and trial.connection == connection else None


def show(connection: dict[str, str]) -> None:
    if not (trial := _of(connection)):
        st.caption(
            f"The test asks {len(TRIAL)} questions about the made-up sample handbook, some of which it does not "
            "answer, and says whether this model can be trusted. None of your documents is sent."
        )
        return
    trial.is_drawn, runs = True, trial.runs()
    with st.container(border=True, gap="xsmall"):
        if trial.result:
            _show_verdict(trial, trial.result)
        else:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.progress((len(runs) - 1) / len(TRIAL), f"Question {len(runs)} of {len(TRIAL)}")
                st.button("Stop", "stop-trial", icon=":material/stop_circle:", on_click=trial.stop)
        for question, run in zip(TRIAL, runs, strict=False):
            if run.outcome == "running":
                st.caption(plain(f"Asked of the sample handbook: “{run.question}”"))
                show_trace(run)
            elif run.answer:
                is_wrong = bool(question.fault(run))
                mark = "Wrong" if is_wrong else "Right" if question.fact else "Rightly declined"
                label = f":{'red' if is_wrong else 'green'}-badge[{mark}] {plain(run.question)}"
                with st.expander(label, is_wrong, type="compact", key=f"trial-{run.id}"):
                    show_answer(run)


def _show_verdict(trial: _Trial, result: TrialResult) -> None:
    boxes = {"good": st.success, "poor": st.warning, "failed": st.error, "stopped": st.info}
    boxes[result.tone](plain(result.text))
    if result.trusted is None:
        return
    settings = tab.session().settings
    if outside := settings.set_outside.get("trust_model"):
        st.caption(plain(f"Whether it is trusted is set by {outside}."))
    elif settings.local_models == "off":
        st.caption("With the local models off, nothing else can judge an answer, so any model that you use is trusted.")
    else:
        st.checkbox("Trust this model", result.trusted, trial.trust_key)
        st.caption(TRUST_HELP)


def keep_following() -> None:
    """Draws the dialog again while its test runs. The chat's way of following ends in a rerun, which would close it."""
    if not (trial := st.session_state.get("trial")) or trial.result:
        return
    if not trial.is_drawn:  # its settings were changed, so nobody can see it
        trial.stop()
        return
    trial.is_drawn = False
    trial.session.wait(trial.run_ids[-1], POLL_SECONDS)
    runs = trial.runs()
    trial.result = trial_result(runs)
    if not trial.result and runs[-1].outcome != "running":
        trial.ask_next()
    st.rerun(scope="fragment")
