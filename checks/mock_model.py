"""A scripted model on the loopback interface, which speaks just enough of three providers' APIs.

A prompt that holds `TASK:name` gets the calls of `scripts[name]`, one a turn, and then "Done."
"""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from uuid import uuid4


class Turn(NamedTuple):
    task: str
    request: str
    results: list[str]


class MockModel(ThreadingHTTPServer):
    def __init__(self, scripts):
        super().__init__(("127.0.0.1", 0), Handler)
        self.scripts = scripts
        self.turns = []
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def next_call(self, request, messages, results):
        task = re.search(r"TASK:(\w+)", json.dumps(messages))
        if not task:
            return None
        self.turns.append(Turn(task[1], json.dumps(request), [json.dumps(result) for result in results]))
        script = self.scripts[task[1]]
        return script[len(results)] if request.get("tools") and len(results) < len(script) else None


def anthropic_events(model, request):
    blocks = [b for m in request["messages"] if isinstance(m["content"], list) for b in m["content"]]
    results = [block for block in blocks if block["type"] == "tool_result"]
    if call := model.next_call(request, request["messages"], results):
        block = {"type": "tool_use", "id": f"toolu_{uuid4().hex}", "name": call[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{uuid4().hex}", "type": "message", "role": "assistant", "model": request["model"]}
    return [
        {"type": "message_start", "message": {**message, "content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {
            "type": "message_delta",
            "delta": {"stop_reason": "tool_use" if call else "end_turn"},
            "usage": usage,
        },
        {"type": "message_stop"},
    ]


def openai_events(model, request):
    results = [item for item in request["input"] if item.get("type") == "function_call_output"]
    if call := model.next_call(request, request["input"], results):
        namespace, _, name = call[0].rpartition("__")
        item = {"type": "function_call", "call_id": uuid4().hex, "namespace": namespace, "name": name}
        item["arguments"] = json.dumps(call[1])
    else:
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}
    response = {"id": uuid4().hex}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": response},
    ]


def gemini_events(model, request):
    parts = [part for content in request["contents"] for part in content["parts"]]
    call = model.next_call(request, parts, [part for part in parts if "functionResponse" in part])
    part = {"functionCall": {"name": call[0], "args": call[1]}} if call else {"text": "Done."}
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


APIS = {"/messages": anthropic_events, "/responses": openai_events, ":streamGenerateContent": gemini_events}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        api = next((api for end, api in APIS.items() if self.path.partition("?")[0].endswith(end)), None)
        if not api:
            self.send_error(404)
            return
        events = api(self.server, json.loads(body))
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in events:
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *arguments):
        pass
