"""What a host supplies: packages, a policy, an approver, an audit sink and a model."""

import asyncio
import doctest
import json
import re

import mpp
import pytest
from anthropic.types import ToolParam
from mpp import Call, Error, Runtime
from openai.types.chat import ChatCompletionFunctionToolParam
from openai.types.responses import FunctionToolParam
from pydantic import TypeAdapter

WRECK = Call("rogue/wreck", {"do": "count"}, caller="planner")


def test_the_packages_own_example_runs():
    assert doctest.testmod(mpp) == (0, 2)


def test_bytes_load_only_when_whole_and_signed_by_the_named_key(rogue):
    runtime, (package, key) = Runtime(), rogue
    with pytest.raises(Error, match="bad_signature"):
        runtime.load(package[1:], key)
    with pytest.raises(Error, match="untrusted"):
        runtime.load(package, runtime.load_builtin("ghost-browser").key)
    info = runtime.load(package, key)
    assert [tool.effect for tool in info.tools] == ["additive", "read-only", "destructive"]
    assert [(listing.name, listing.error) for listing in runtime.packages()] == [
        ("ghost-browser", None),
        ("rogue", None),
    ]
    assert runtime.packages()[1].package == info


def test_a_mistake_in_the_policy_is_raised_at_once():
    with pytest.raises(Error, match="the policy: line 2"):
        Runtime(policy="[network]\nalow = []")


@pytest.mark.parametrize(("answer", "ok"), [(True, True), (False, False), (None, False), ("no", False)])
def test_only_true_approves(with_rogue, answer, ok):
    async def later(_):
        await asyncio.sleep(0)
        return answer

    assert with_rogue(approver=lambda _: answer).call(WRECK).ok == ok
    assert asyncio.run(with_rogue(approver=later).call_async(WRECK)).ok == ok


def test_with_no_approver_a_destructive_tool_is_denied(with_rogue):
    assert with_rogue().call(WRECK).error.code == "denied"


def test_an_approver_sees_the_call_and_may_use_the_runtime(with_rogue):
    def approve(request):
        seen = (request.package.name, request.tool.name, json.loads(request.input), request.caller)
        return seen == ("rogue", "wreck", {"do": "count"}, "planner") and runtime.call(look).ok

    look, runtime = Call("rogue/look", {"do": "count"}), with_rogue(approver=lambda _: False)
    assert runtime.call(Call("rogue/wreck", {"do": "count"}, caller="planner", approver=approve)).ok


def test_an_approver_that_fails_runs_nothing(with_rogue):
    async def needs_a_loop(_):
        return True

    for approver, raised in [(lambda _: 1 / 0, ZeroDivisionError), (needs_a_loop, TypeError)]:
        records = []
        with pytest.raises(raised):
            with_rogue(approver=approver, audit=records.append).call(WRECK)
        assert [record.outcome for record in records] == ["cancelled"]


def test_a_sink_gets_origins_and_denials_but_no_query(site, cache):
    records = []
    for policy in (site.policy, None):
        call = Call("ghost-browser", {"url": f"{site.origin}/?token=hunter2"}, caller="planner")
        Runtime(cache=cache, policy=policy, audit=records.append).call(call)
    reached, refused = records
    assert (reached.target, reached.caller, reached.origins) == (
        "ghost-browser/read",
        "planner",
        [site.origin],
    )
    assert (refused.origins, [denial.code for denial in refused.denials]) == ([], ["denied"])
    assert "hunter2" not in repr(records)


def test_a_home_has_a_log_unless_another_folder_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("MPP_HOME", str(tmp_path / "home"))
    for runtime in (Runtime(), Runtime(from_env=True), Runtime(from_env=True, audit=tmp_path / "own")):
        runtime.call(Call("missing"))
    for folder in ("home/audit", "own"):
        assert json.loads((tmp_path / folder / "current.jsonl").read_text())["outcome"] == "not_found"


@pytest.mark.parametrize(
    ("api", "form"),
    [
        ("anthropic", ToolParam),
        ("openai-chat", ChatCompletionFunctionToolParam),
        ("openai-responses", FunctionToolParam),
    ],
)
def test_definitions_have_the_form_that_each_apis_own_library_states(api, form):
    definitions = Runtime().definitions(api)
    assert definitions and TypeAdapter(list[form]).validate_python(definitions) == definitions
    assert all(re.fullmatch(r"[\w-]{1,64}", tool.get("function", tool)["name"]) for tool in definitions)


def test_a_models_arguments_are_text_or_a_mapping(cache):
    runtime, arguments = Runtime(cache=cache), {"html": "<title>Marées</title>"}
    for given in (arguments, json.dumps(arguments)):
        assert runtime.call(Call.from_model("ghost-browser_read", given)).data["title"] == "Marées"
    assert runtime.call(Call.from_model("ghost-browser_read", '{"html": ')).error.code == "invalid_input"
    long = runtime.call(Call.from_model("ghost-browser_read", {"html": "<p>Calm sea.</p>" * 20_000}))
    assert len(str(long).encode()) <= 60_000 and long.meta["next_offset"]
