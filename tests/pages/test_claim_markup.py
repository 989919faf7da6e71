from agent.records import Claim, Input, Run
from ui.run.markup import claim_list


def test_each_input_names_where_it_comes_from():
    inputs = [Input(figure="12"), Input(figure="185.50", source=0, quote="ACME: 185.50")]
    html = claim_list([Claim(text="They are worth 2,226.", inputs=inputs)], Run(question="?"))
    assert "12 comes from the question" in html and "185.50 comes from a tool’s result" in html
