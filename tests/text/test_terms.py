import re

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from scratchpad.text.question import Question
from scratchpad.text.terms import count_terms


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("Retries were LIMITED", "retry limit"),
        ("the agent's plan", "agents"),
        ("won’t", "won't"),
        ("see /repo/src/io.py:42,", "src/io.py"),
        ("getUserName()", "user"),
        ("getUserName()", "getusername"),
        ("HTTPServer", "server"),
        ("user_id", "id"),
        ("ERC20", "ERC-20"),
        ("**C++**", "c++"),
        ("Café", "cafe"),
        ("cafe\u0301", "café"),
        ("STRASSE", "straße"),
        ("ＡＰＩ", "api"),
        ("hy\u00adphen", "hyphen"),
        ("книгами", "книга"),
        ("किताबें", "किताब"),
        ("重啟nginx服務", "nginx 啟"),
        ("ﾒﾓ帳", "メモ"),
        ("한국어로", "한국어"),
        ("ภาษาไทยง่าย", "ไทย"),
        ("ship🚀now ⚠️", "🚀 ⚠ ship"),
    ],
)
def test_a_text_has_every_term_of_a_query_that_should_find_it(text, query):
    wanted = Question(query).weights.keys()
    assert wanted
    assert wanted <= count_terms(text).keys()


@given(st.text() | st.text("aB1_-.+#'· \u0301İᎠß快ก🚀"))
@example("x" * 500 + "++ " + "ß" * 64 + "_" + "ß" * 64)
def test_terms_are_such_as_every_store_can_hold(text):
    for term in count_terms(text):
        assert re.fullmatch(r"(?:[a-z0-9_+#]|[^\x00-\x7f\s·]){1,64}", term)
        assert term == term.lower()


@given(st.text("ab_B 快取ก🚀\n", max_size=30), st.text("ab_B 快取ก🚀", max_size=8))
def test_a_question_counts_its_terms_as_the_index_does(text, query):
    question = Question(query)
    indexed = {term: count for term, count in count_terms(text).items() if term in question.weights}
    assert question.counts(text) == indexed


@pytest.mark.parametrize(
    ("query", "text", "found"),
    [
        ("OPS-417", "(ops-417)", True),
        ("OPS-417", "OPS-4170", False),
        ("OPS-417", "DEVOPS-417", False),
        ("retry limit?", "Retry\r\n  limit", True),
        ("快取設定", "a快取設定b", True),
        ('why "retry limit" though', "the retry limit", True),
    ],
)
def test_a_phrase_is_found_whole_and_at_word_edges(query, text, found):
    assert bool(Question(query).phrases_in(text)) == found
