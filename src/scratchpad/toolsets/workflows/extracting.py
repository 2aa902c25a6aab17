"""The tool that has a model read a workflow."""

from scratchpad.core import checks
from scratchpad.errors import InvalidInputError
from scratchpad.llm.models import Answer, Effort, Model
from scratchpad.text.wording import counted
from scratchpad.toolsets.asking import ask, fitting_reply, json_reply
from scratchpad.toolsets.kit import Call, Effect, tool
from scratchpad.toolsets.workflows.records import workflow_named


@tool(Effect.READS, "extract-workflow-info", open_world=True)
async def extract_workflow_info(
    call: Call,
    workflow_id: str,
    extraction_prompt: str,
    model: str = "gpt-5-nano",
    reasoning_effort: Effort = "medium",
) -> str:
    """Have an OpenAI model read all of a workflow's scratchpads and answer extraction_prompt."""
    if not extraction_prompt.strip():
        raise InvalidInputError("extraction_prompt is empty. Say what to extract.")
    if not (name := checks.label(model.strip(), "model", call.pads.caller.limits.name_chars)):
        raise InvalidInputError("model is empty. Name an OpenAI model, or leave it out.")
    pads = await call.run(
        lambda store: store.snapshot(lambda view: view.spaces.pads(workflow_named(view, workflow_id)))
    )
    answer, cached, message = Answer("", complete=True), False, "The workflow has no scratchpads"
    if pads:
        chosen = Model.named(f"openai:{name}", reasoning_effort)
        answer, cached = await ask(call, chosen, pads[::-1], extraction_prompt)
        message = f"Read {counted(len(pads), 'scratchpad')}"

    def render(text: str, complete: bool) -> str:
        reply = {
            "workflow_id": workflow_id,
            "extraction_result": text,
            "model_used": name,
            "scratchpads_processed": len(pads),
            "message": message,
            "cached": cached,
        }
        return json_reply(reply, complete)

    return fitting_reply(call.budget(), answer, render)
