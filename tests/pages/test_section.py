from ui.section import section_html

BARRED = "Allowances are:\n| Kind | Baht |\n| --- | --- |\n| Travel | 1,500 |\n| Phone | 500 |\nThey are paid monthly."


def test_lists_keep_their_own_numbers_and_sentences_are_marked():
    html = section_html(
        "To apply:\n3. Ask. Then wait.\n4. Go.\n- Bring a note.", "3. Ask.", "Then wait.", "- Bring a note."
    )
    assert '<li class="pd-numbered"><span>3.</span> <div><mark>Ask. Then wait.</mark></div></li>' in html
    assert "<div>Go.</div>" in html and "<li><mark>Bring a note.</mark></li>" in html


def test_a_row_is_marked_however_it_is_spelt():
    labelled = "Allowances are:\nKind: Travel; Baht: 1,500\nKind: Phone; Baht: 500\nThey are paid monthly."
    for text in (BARRED, labelled):
        for row in ("| Phone | 500 |", "Kind: Phone; Baht: 500"):
            html = section_html(text, row)
            assert html.count("pd-marked") == 1 and '<tr class="pd-marked"><td dir="auto">Phone</td>' in html
            assert '<p dir="auto">They are paid monthly.</p>' in html


def test_nothing_is_fetched_and_no_tag_is_made():
    html = section_html('![x](https://example.org/a.png) <img src="x"> [y](javascript:go) 2*3*4', "<img")
    assert "<img" not in html and 'href="javascript' not in html and "2*3*4" in html
    assert html.count("<a ") == 1


def test_a_link_shows_its_host_and_is_never_cut_by_a_mark():
    html = section_html("Use the form (https://forms.example.org/leave).", "form", "leave")
    assert "<mark>form</mark> (<a " in html and ">forms.example.org</a>" in html and html.count("<mark>") == 1
