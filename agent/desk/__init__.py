"""The one door: a session for a named viewer, and the wiring behind it."""

from agent.answering.route import RouteKind
from agent.approved.grounds import Listed, Revision, as_clause
from agent.desk.access import SignIn, claims_to_show, how_long_signed_in, token_holder, trouble_with_groups
from agent.desk.approvals import ROLES, ProposedAnswer
from agent.desk.cards import Card, CardLine
from agent.desk.company import FIELDS, logo_of, with_company
from agent.desk.courier import Courier, Undelivered
from agent.desk.desk import Desk, Memory, shared_desk
from agent.desk.insights import Checklist
from agent.desk.model_trial import TRIAL, TrialResult, trial_result
from agent.desk.people import PEOPLE_ROLES, PeopleFile
from agent.desk.policies import OutOfForce, Policies, SectionHit
from agent.desk.privacy import (
    GEMINI_NOT_NAMED,
    GEMINI_NOTICE,
    destination_in_doubt,
    forwarding_notice,
    how_long_kept,
    where_text_goes,
    where_traces_go,
    who_can_read,
)
from agent.desk.session import Session, open_session
from agent.desk.timer import Timer
from agent.desk.tour import STOPS, Stop
from agent.insights.readiness import CommonQuestion, Shortcoming, ShortcomingKind, own_words
from agent.insights.use import DAYS_POOLED, SAMPLE_SIZE, Accuracy, ToDo, Week, WeeklySample
from agent.language.columns import ImportPreview
from agent.language.day_asked import day_asked
from agent.language.wording import count, shortened, storable
from agent.store.backup import back_up, copy_to_postgres
