"""A scripted model on 127.0.0.1 that speaks four wire formats.

Anthropic Messages, OpenAI Responses, OpenAI Chat Completions and Gemini generateContent. A test sets `server.script`
to a list of Steps, and reads `server.requests` afterwards. The calls in `server.forced` are made first, one an answer,
whether or not their tools are offered.
"""

import itertools
import json
import re
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

SUMMARY = "The user and the assistant talked."  # it keeps nothing, so whatever survives came through worklore
ASKS_FOR_SUMMARY = re.compile(
    r"detailed summary of|CHECKPOINT COMPACTION|context checkpoint|state_snapshot|anchored summary"
    r"|<conversation>|conversation to summarize",
    re.I,
)
TOOL_RESULT = re.compile(r'"tool_result"|"\w+_call_output"|"role": "tool"|"functionResponse"')
ids = itertools.count(1)


def offered_tools(body):
    """Yield (name, namespace) for each tool in a request."""
    tools = list(body.get("tools") or [])
    for item in body.get("input") or []:
        if isinstance(item, dict):
            tools += item.get("tools") or []
    for tool in tools:
        if tool.get("type") == "namespace":
            yield from ((t["name"], tool["name"]) for t in tool["tools"])
        elif "functionDeclarations" in tool:
            yield from ((t["name"], None) for t in tool["functionDeclarations"])
        else:
            yield tool.get("function", tool).get("name") or tool.get("type"), None


@dataclass
class Step:
    """When the latest prompt holds `cue`: call the first of `tools` that is offered, then say `say`."""

    cue: str
    say: object = "OK."  # a text, or a function of the prompt
    tools: object = ()  # (name, arguments) pairs, or a function of the prompt that gives them
    tokens: int = 0  # the context size to report
    early: bool = False  # report it with the tool call too


class Forced(NamedTuple):
    name: str
    args: object
    namespace: str | None = None


class Sender(NamedTuple):
    """Of a request: where it went, and what it was paid with."""

    path: str
    credential: str | None


def decide(body, script):
    """Return (text, tool call or None, prompt tokens to report)."""
    history = [json.dumps(m) for m in body.get("messages") or body.get("input") or body.get("contents") or []]
    tokens = 1000 + 100 * len(history)
    for index, message in reversed(list(enumerate(history))):
        if not re.search(r'"role": "(user|developer)"', message) or (
            TOOL_RESULT.search(message) and index < len(history) - 1
        ):
            continue
        first = next((step for step in script if callable(step.say) and step.cue in message), None)
        if not first and ASKS_FOR_SUMMARY.search(message):
            return f"<summary>{SUMMARY}</summary>" if "<summary>" in message else SUMMARY, None, tokens
        step = first or max(script, key=lambda step: message.rfind(step.cue), default=None)
        if step is None or step.cue not in message:
            continue
        if not any(TOOL_RESULT.search(later) for later in history[index + 1 :]):
            for suffix, args in step.tools(message) if callable(step.tools) else step.tools:
                for name, namespace in offered_tools(body):
                    if name == suffix or name.endswith((f"_{suffix}", f"-{suffix}")):
                        return (
                            "",
                            {"id": f"call_{next(ids)}", "name": name, "namespace": namespace, "args": args},
                            step.tokens if step.early else tokens,
                        )
        return step.say(message) if callable(step.say) else step.say, None, step.tokens or tokens
    return "OK.", None, tokens


def anthropic(body, text, call, tokens):
    usage = {
        "input_tokens": 100,
        "cache_read_input_tokens": tokens - 300,
        "cache_creation_input_tokens": 200,
        "output_tokens": 20,
    }
    message = {
        "id": f"msg_{next(ids)}",
        "type": "message",
        "role": "assistant",
        "model": body["model"],
        "content": [],
        "stop_reason": None,
        "usage": usage,
    }
    if call:
        block = {"type": "tool_use", "id": call["id"], "name": call["name"], "input": call["args"]}
        empty = {**block, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call["args"])}
    else:
        block = {"type": "text", "text": text}
        empty = {**block, "text": ""}
        delta = {"type": "text_delta", "text": text}
    stop = "tool_use" if call else "end_turn"
    if not body.get("stream"):
        return {**message, "content": [block], "stop_reason": stop}
    return [
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": empty},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
        {"type": "message_stop"},
    ]


def responses(body, text, call, tokens):
    n = next(ids)
    if call:
        item = {
            "type": "function_call",
            "id": f"fc_{n}",
            "call_id": call["id"],
            "name": call["name"],
            "arguments": json.dumps(call["args"]),
        }
        if isinstance(call["args"], str):
            del item["arguments"]
            item.update(type="custom_tool_call", input=call["args"])
        if call["namespace"]:
            item["namespace"] = call["namespace"]
    else:
        item = {
            "type": "message",
            "id": f"msg_{n}",
            "role": "assistant",
            "content": [{"type": "output_text", "text": text}],
        }
    usage = {"input_tokens": tokens, "output_tokens": 20, "total_tokens": tokens + 20}
    return [
        {"type": "response.created", "response": {"id": f"resp_{n}"}},
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed", "response": {"id": f"resp_{n}", "status": "completed", "usage": usage}},
    ]


def chat(body, text, call, tokens):
    message = {"role": "assistant", "content": text}
    if call:
        function = {"name": call["name"], "arguments": json.dumps(call["args"])}
        message["tool_calls"] = [{"index": 0, "id": call["id"], "type": "function", "function": function}]
    head = {"id": f"chat_{next(ids)}", "object": "chat.completion.chunk", "created": 0, "model": body["model"]}
    usage = {"prompt_tokens": tokens, "completion_tokens": 20, "total_tokens": tokens + 20}
    stop = "tool_calls" if call else "stop"
    if not body.get("stream"):
        head["object"] = "chat.completion"
        return {**head, "choices": [{"index": 0, "message": message, "finish_reason": stop}], "usage": usage}
    return [
        {**head, "choices": [{"index": 0, "delta": message}]},
        {**head, "choices": [{"index": 0, "delta": {}, "finish_reason": stop}], "usage": usage},
        "[DONE]",
    ]


def gemini(body, text, call, tokens):
    part = {"functionCall": {"name": call["name"], "args": call["args"]}} if call else {"text": text}
    return {
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP", "index": 0}],
        "usageMetadata": {"promptTokenCount": tokens, "candidatesTokenCount": 20, "totalTokenCount": tokens + 20},
    }


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def do_GET(self):
        self.reply({"error": "not scripted"}, 404)

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "{}")
        path = self.path.split("?")[0]
        if path.endswith(("count_tokens", "countTokens")):
            self.reply({"input_tokens": 1000, "totalTokens": 1000})
            return
        formats = {"/messages": anthropic, "/responses": responses, "/completions": chat, "enerateContent": gemini}
        render = next((f for end, f in formats.items() if path.endswith(end)), None)
        if not render:
            self.do_GET()
            return
        text, call, tokens = decide(body, self.server.script)
        if self.server.forced:
            name, args, namespace = self.server.forced.pop(0)
            text = ""
            call = {"id": f"call_{next(ids)}", "name": name, "namespace": namespace, "args": args}
        self.server.requests.append(body)
        self.server.senders.append(Sender(path, self.headers.get("x-api-key") or self.headers.get("authorization")))
        answer = render(body, text, call, tokens)
        self.reply([answer] if path.endswith("streamGenerateContent") else answer)

    def reply(self, answer, status=200):
        """A list goes out as server-sent events, anything else as JSON."""
        if isinstance(answer, list):
            kind = "text/event-stream"
            data = ""
            for event in answer:
                if isinstance(event, dict) and "type" in event:
                    data += f"event: {event['type']}\n"
                data += f"data: {event if isinstance(event, str) else json.dumps(event)}\n\n"
        else:
            kind = "application/json"
            data = json.dumps(answer)
        self.send_response(status)
        self.send_header("content-type", kind)
        self.send_header("content-length", str(len(data.encode())))
        self.end_headers()
        self.wfile.write(data.encode())


def start():
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.requests = []
    server.senders = []
    server.script = []
    server.forced = []
    server.url = f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server
