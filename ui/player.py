"""A saved run, a moment at a time. It reads only the record, so it needs no model and no network."""

import time
from dataclasses import dataclass

import streamlit as st

from agent.records import Run
from ui import tab
from ui.replay import as_it_stood, caption, diagram, moments
from ui.run.answer import show_answer
from ui.run.trace import show_trace
from ui.text import Markup, show_html, show_text

TICK_SECONDS = 0.5
PACES = {"Slow": 7.0, "Normal": 4.0, "Fast": 1.0}  # seconds a moment


@dataclass
class Player:
    last: int
    at: int
    playing: bool = False
    moved: float = 0.0

    def go(self, to: int, playing: bool = False) -> None:
        self.at = max(0, min(to, self.last))
        self.playing, self.moved = playing and self.at < self.last, time.monotonic()

    def move(self, by: int) -> None:
        """From the position when it is pressed, so two quick presses move two moments."""
        self.go(self.at + by)

    def play_or_pause(self) -> None:
        self.go(0 if self.at == self.last else self.at, playing=not self.playing)

    def tick(self, pace: float) -> None:
        if self.playing and time.monotonic() - self.moved >= pace:
            self.go(self.at + 1, playing=True)


def show_replay(run: Run, from_the_end: bool = False) -> None:
    last = len(moments(run)) - 1
    player = st.session_state.setdefault(f"player-{run.id}", Player(last, last if from_the_end else 0))
    st.fragment(_show_moment, run_every=TICK_SECONDS if player.playing else None)(run, player, player.playing)


def _show_moment(run: Run, player: Player, ticking: bool) -> None:
    tab.viewer().require_still_signed_in()
    player.tick(PACES[st.session_state.get("pace", "Normal")])
    if player.playing != ticking:
        st.rerun()  # only a whole rerun starts or stops a fragment's timer
    path = moments(run)[: player.at + 1]
    with st.container(border=True, key="stage"):
        said = Markup('<p class="pd-caption" aria-live="polite">{}</p>').format(caption(run, path[-1]))
        show_html(diagram(run, path) + said)
        _show_controls(player)
    then = as_it_stood(run, path[-1])
    show_text(then.question, "pd-question")
    show_trace(then, live=False)
    show_answer(then)


def _show_controls(player: Player) -> None:
    at, last = player.at, player.last
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        label, icon = ("Pause", ":material/pause:") if player.playing else ("Play", ":material/play_arrow:")
        st.button(label, "play", on_click=player.play_or_pause, type="primary", icon=icon)
        for label, icon, move, disabled in (
            ("Start", "first_page", -last, at == 0),
            ("Back", "chevron_left", -1, at == 0),
            ("Forward", "chevron_right", 1, at == last),
            ("End", "last_page", last, at == last),
        ):
            st.button(label, icon=f":material/{icon}:", disabled=disabled, on_click=player.move, args=[move])
        st.selectbox("Pace", PACES, 1, key="pace", label_visibility="collapsed", width=110, persist_state="session")
        st.caption(f"{at + 1} of {last + 1}", width="content")
