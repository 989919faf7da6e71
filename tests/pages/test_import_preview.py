from streamlit.testing.v1 import AppTest


def dialog():
    import streamlit as st

    from agent.language.columns import Column, ImportPreview
    from ui.importing import show_columns

    file_id, headers = st.session_state["file"]

    def preview_with(roles):
        st.session_state.setdefault("built", []).append(roles)
        return ImportPreview(file_id, [Column(header, roles.get(header, ""), "") for header in headers])

    show_columns("list", file_id, {"ignore": "Nothing"}, preview_with)


def test_a_corrected_file_is_read_once_and_another_file_without_the_columns_that_it_lacks():
    app = AppTest.from_function(dialog, default_timeout=60)

    def built_for(*file):
        app.session_state["file"], app.session_state["built"] = file, []
        assert not app.run().exception
        return app.session_state["built"]

    built_for("first", ["Notes"])
    app.selectbox[0].select("ignore").run()
    assert built_for("corrected", ["Notes"]) == [{"Notes": "ignore"}]
    assert built_for("another", ["Remarks"])[-1] == {}
