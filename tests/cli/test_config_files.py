import json
import re
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scratchpad import ConflictError
from scratchpad.cli.clients import jsonc
from scratchpad.cli.clients.files import ConfigFile

words = st.text('ab/*",]} \\é', max_size=4)
values = st.recursive(
    st.none() | st.integers() | words,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=3),
    max_leaves=6,
)
gaps = st.sampled_from(["", " ", "\n\t", "\r\n", '// note ", }\n', "/* note // ,] */"])


def written(draw, value):
    if isinstance(value, dict):
        ends = "{}"
        parts = [f"{draw(gaps)}{json.dumps(k)}{draw(gaps)}:{written(draw, v)}" for k, v in value.items()]
    elif isinstance(value, list):
        ends, parts = "[]", [written(draw, item) for item in value]
    else:
        return draw(gaps) + json.dumps(value) + draw(gaps)
    comma = "," if parts and draw(st.booleans()) else ""
    return draw(gaps) + ends[0] + ",".join(parts) + comma + draw(gaps) + ends[1] + draw(gaps)


@given(st.dictionaries(words, values, max_size=4), values, st.data())
def test_json_edits_change_one_value_and_keep_the_comments(servers, new, data):
    text = written(data.draw, {"servers": servers})
    assert jsonc.loads(text) == {"servers": servers}
    added = jsonc.put(text, ["servers", "new", 0], new)
    assert jsonc.loads(added) == {"servers": {**servers, "new": [new]}}
    removed = jsonc.remove(added, ["servers", "new"])
    assert jsonc.loads(removed) == {"servers": servers}
    assert re.sub(r"\s", "", removed) == re.sub(r"\s", "", text)
    for name in servers:
        others = {key: value for key, value in servers.items() if key != name}
        assert jsonc.loads(jsonc.remove(text, ["servers", name])) == {"servers": others}
        assert jsonc.loads(jsonc.put(text, ["servers", name], new)) == {"servers": {**others, name: new}}


@pytest.mark.parametrize("text", ["{,}", '{"a": [1,,]}', '{"a": 1 /* open', '{"a": "open}', "{} {}"])
def test_broken_json_is_not_mended(text):
    with pytest.raises(ValueError, match="line 1"):
        jsonc.loads(text)


@pytest.mark.parametrize(
    "text",
    [
        'servers = { other = { command = "o" } } # note\n',
        'servers.other.command = "o" # note\n[ui]\n',
        '[servers]\nother = { command = "o" } # note',
        '[servers.other]\ncommand = "o"\n[servers.ours]\nargs = []\n# note\n[u]\n[servers.ours.env]\nB = "c"',
        '[servers]\nours.args = []\nother.command = "o"\n# note\n[ui]\n',
        '[servers]\nours = { args = [] }\nother.command = "o"\n# note\n[ui]\n',
    ],
)
def test_toml_is_edited_however_its_tables_are_written(tmp_path, text):
    (path := tmp_path / "config.toml").write_text(text)
    file, entry = ConfigFile(path), {"args": ["serve"], "env": {"A": 'C:\\"b"'}}
    file.update(["servers", "ours"], entry)
    assert tomllib.loads(file.text)["servers"] == {"other": {"command": "o"}, "ours": entry}
    file.remove(["servers", "ours"])
    assert tomllib.loads(file.text) == {**tomllib.loads(text), "servers": {"other": {"command": "o"}}}
    assert file.text.count("# note") == 1


def test_a_change_made_meanwhile_is_not_overwritten(tmp_path):
    file = ConfigFile(path := tmp_path / "folder/mcp.json")
    file.put(["a"], 1)
    path.parent.mkdir()
    path.write_text('{"b": 2}')
    with pytest.raises(ConflictError):
        file.save()
    assert [each.read_text() for each in path.parent.iterdir()] == ['{"b": 2}']
