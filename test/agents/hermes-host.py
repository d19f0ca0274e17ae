"""Stands in for Hermes Agent 0.20.4: loads a plugin and takes one tool call through its approval transport.

The interface follows hermes_cli/approval_transport.py, tools/approval.py and tools/terminal_tool.py.
Usage: python3 hermes-host.py PLUGIN_DIRECTORY SCENARIO_JSON. A line on standard input interrupts the wait.
Prints "blocked: REASON" if `pre_tool_call` blocks the call. Otherwise prints the choice, or "builtin" where
Hermes would fall back to its own prompt.
"""

from __future__ import annotations

import contextlib
import importlib.util
import json
import os
import queue
import sys
import threading
import time
import uuid
from collections import namedtuple
from types import SimpleNamespace
from typing import Callable

Decision = namedtuple("Decision", "request_id request_digest choice")
TransportResult = namedtuple("TransportResult", "choice failure", defaults=[None])
FIELDS = "request_id digest command description pattern_keys surface timeout_seconds allowed_choices"
SESSION_KEY = "key"


class Request(namedtuple("Request", FIELDS)):
    def respond(self, choice: str) -> Decision:
        return Decision(self.request_id, self.digest, choice)


class Context:
    def __init__(self) -> None:
        self.hooks: dict[str, Callable] = {}
        self.transports: dict[str, Callable] = {}

    def register_hook(self, name: str, callback: Callable) -> None:
        self.hooks[name] = callback

    def register_approval_transport(self, name: str, present: Callable) -> None:
        self.transports[name] = present


def load_plugin(plugin_directory: str) -> Context:
    spec = importlib.util.spec_from_file_location("plugin", f"{plugin_directory}/__init__.py")
    plugin = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(plugin)
    context = Context()
    plugin.register(context)
    return context


def invoke_transport(
    present: Callable, request: Request, *, timeout_seconds: float, is_interrupted: Callable, poll_interval: float = 1
) -> TransportResult:
    """Runs `present` on its own thread. An error, a timeout, an interrupt or an invalid decision is a failure."""
    results: queue.Queue = queue.Queue()
    deadline = time.monotonic() + timeout_seconds

    def run_transport() -> None:
        try:
            results.put(present(request))
        except Exception:
            results.put(None)

    threading.Thread(target=run_transport, daemon=True).start()
    while not is_interrupted():
        remaining = deadline - time.monotonic()
        if remaining <= 0:
            return TransportResult("deny", "timeout")
        try:
            decision = results.get(timeout=min(poll_interval, remaining))
        except queue.Empty:
            continue
        is_valid = any(decision == request.respond(choice) for choice in request.allowed_choices)
        return TransportResult(decision.choice) if is_valid else TransportResult("deny", "error")
    return TransportResult("deny", "interrupted")


def install_modules(scenario: dict, is_interrupted: Callable) -> None:
    """Registers the Hermes modules that the plugin imports."""
    transport = SimpleNamespace(invoke_approval_transport=invoke_transport, ApprovalTransportResult=TransportResult)
    terminal_tool = SimpleNamespace(
        _get_env_config=lambda: {"env_type": scenario.get("backend", "local"), "cwd": os.getcwd()},
        get_session_cwd={SESSION_KEY: scenario.get("directory")}.get,
        resolve_task_overrides=lambda task_id: {},
        get_active_env=lambda task_id: SimpleNamespace(cwd=scenario.get("directory", os.getcwd())),
    )
    approval = SimpleNamespace(
        get_current_session_key=lambda default: SESSION_KEY,
        _is_gateway_approval_context=lambda: scenario.get("surface") == "gateway",
        _get_approval_timeout=lambda: scenario.get("timeout", 300),
        human_wait_window=contextlib.nullcontext,
    )
    interrupt = SimpleNamespace(is_interrupted=is_interrupted)
    sys.modules["hermes_cli"] = SimpleNamespace(approval_transport=transport)
    sys.modules["tools"] = SimpleNamespace(approval=approval, interrupt=interrupt, terminal_tool=terminal_tool)


def main(plugin_directory: str, scenario: dict) -> None:
    interrupted = threading.Event()
    install_modules(scenario, interrupted.is_set)
    context = load_plugin(plugin_directory)
    threading.Thread(target=lambda: sys.stdin.buffer.raw.read(1) and interrupted.set(), daemon=True).start()
    ids = {"session_id": "session", "turn_id": "turn", "tool_call_id": "call"}
    block = context.hooks["pre_tool_call"](tool_name=scenario["tool"], args=scenario["args"], task_id="task", **ids)
    if block:
        print(f"blocked: {block['message']}", flush=True)
        return

    request = Request(
        request_id=uuid.uuid4().hex,
        digest=uuid.uuid4().hex,
        command=scenario["masked"],
        description="recursive delete",
        pattern_keys=("delete",),
        surface=scenario.get("surface", "cli"),
        timeout_seconds=scenario.get("timeout", 300),
        allowed_choices=("once", "session", "always", "deny"),
    )
    if scenario.get("nested"):
        ids["tool_call_id"] = ""
    details = {"command": request.command, "request_id": request.request_id, "session_key": SESSION_KEY, **ids}
    context.hooks["pre_approval_request"](**details)
    result = sys.modules["hermes_cli"].approval_transport.invoke_approval_transport(
        context.transports["plainsight"],
        request,
        timeout_seconds=request.timeout_seconds,
        is_interrupted=interrupted.is_set,
    )
    hook_choice = f"transport_{result.failure}" if result.failure else result.choice
    context.hooks["post_approval_response"](**details, choice=hook_choice)
    print("builtin" if result.failure else result.choice, flush=True)


main(sys.argv[1], json.loads(sys.argv[2]))
# Keep the process alive, so that only the plugin can have removed a pending request.
threading.Event().wait()
