"""ui/run/polling.py uses private parts of Streamlit: no public call refuses a late poll, or draws its holder alone."""

from streamlit.testing.v1 import AppTest


def page():
    import streamlit as st
    from streamlit.runtime.scriptrunner import get_script_run_ctx

    from ui.run import polling

    @st.fragment(run_every=1)
    def follow():
        if st.button("Poll"):
            st.session_state["polling"] = list(get_script_run_ctx().fragment_ids_this_run)
            polling.stop_polling()

    if "polling" in st.session_state:
        # Read while the page is being drawn: at its end Streamlit drops the fragment itself, which is too late.
        storage = get_script_run_ctx().fragment_storage
        st.session_state["kept"] = [storage.contains(each) for each in st.session_state["polling"]]
    else:
        follow()


def test_streamlits_private_fragment_storage_drops_the_fragment_that_stops_polling():
    app = AppTest.from_function(page, default_timeout=60).run().button[0].click().run()
    assert not app.exception
    assert app.session_state["kept"] == [False]


def page_with_a_holder():
    import streamlit as st

    from ui.run import polling

    @st.fragment(run_every=1)
    def follow():
        st.session_state["drawn"].append(("follow", polling.is_drawn_alone()))
        if st.button("Poll"):
            st.session_state["has_ended"] = True
            polling.stop_polling(["holder"])

    @st.fragment(key="holder")
    def holder():
        st.session_state["drawn"].append(("holder", polling.is_drawn_alone()))
        if "has_ended" in st.session_state:
            st.text("Answer")
        else:
            follow()

    st.session_state.setdefault("drawn", []).append("page")
    holder()


def test_a_poll_that_stops_draws_its_holder_alone():
    app = AppTest.from_function(page_with_a_holder, default_timeout=60).run().button[0].click().run()
    assert not app.exception and app.text[0].value == "Answer"
    assert app.session_state["drawn"] == [
        "page",
        ("holder", False),
        ("follow", False),
        ("follow", True),
        ("holder", True),
    ]
