"""Written by `plainsight connect hermes`; `plainsight disconnect hermes` removes it.

Forwards approval requests to the app. Without an answer the transport raises, and Hermes shows its own prompt.
With a `WATCH_HOOK`, it also sends each command and edit before Hermes decides whether to ask.
"""

from __future__ import annotations

import json
import os
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

from hermes_cli import approval_transport

HOOK = ["plainsight", "hook", "hermes"]
SESSION_HOOK = ["plainsight", "hook", "hermes?event"]
WATCH_HOOK = ["plainsight", "hook", "hermes?watch"]
FILE_TOOLS = ("write_file", "patch")
WATCHED_TOOLS = ("terminal", "execute_code", *FILE_TOOLS)
MAX_CACHE_SIZE = 256
INTERRUPT_POLL_SECONDS = 0.1
HOOK_GRACE_SECONDS = 10  # The card's countdown starts after the screening.

_lock = threading.Lock()
_calls: dict[str, dict] = {}  # A request's text is masked; only its tool call has the raw arguments.
_requests: dict[str, dict] = {}
_tasks: dict[str, dict] = {}  # A call from inside execute_code names only its task.
_subagents: dict[str, dict] = {}
_processes: dict[str, subprocess.Popen] = {}


def _cache_entry(cache: dict[str, dict], key: str, value: dict) -> None:
    with _lock:
        cache.pop(key, None)
        cache[key] = value
        if len(cache) > MAX_CACHE_SIZE:
            del cache[next(iter(cache))]


def _post_payload(payload: dict, timeout: float) -> bytes:
    data = json.dumps(payload, default=repr).encode()
    with subprocess.Popen(HOOK, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        _processes[payload["request_id"]] = process
        try:
            return process.communicate(data, timeout)[0]
        finally:
            _processes.pop(payload["request_id"], None)
            process.kill()


def _get_location(call: dict, task_id: str) -> dict:
    """Returns the terminal `backend`, the `session_directory`, and the `directory` that `workdir` or a path is relative to.

    Mirrors tools/terminal_tool.py, and must run on the tool thread, whose context holds the session key.
    """
    from tools import approval, terminal_tool

    config = terminal_tool._get_env_config()
    location = {"backend": config["env_type"]}
    if config["env_type"] != "local" or call["tool"] not in ("terminal", *FILE_TOOLS):
        return location
    location["session_directory"] = terminal_tool.resolve_task_overrides(task_id).get("cwd") or config["cwd"]
    if call["tool"] in FILE_TOOLS:
        from tools import file_tools

        return {**location, "directory": str(file_tools._resolve_base_dir(task_id))}
    if not call["args"].get("workdir"):
        directory = (
            terminal_tool.get_session_cwd(approval.get_current_session_key(default="") or task_id)
            or terminal_tool.resolve_task_overrides(task_id).get("cwd")
            or terminal_tool.get_session_cwd(task_id)
            or config["cwd"]
        )
        return {**location, "directory": directory}
    if call["args"].get("background"):
        return location
    # The shell starts where the previous command ended, even if that was another call's `workdir`.
    environment = terminal_tool.get_active_env(task_id)
    directory = environment.cwd if environment else location["session_directory"]
    return {**location, "directory": os.path.realpath(directory)} if os.path.isdir(directory) else location


def _get_call_key(tool_call_id: str) -> str:
    """A call from inside execute_code has no id, but its approval is requested on the same thread."""
    return tool_call_id or f"thread {threading.get_ident()}"


def _add_location(call_context: dict) -> dict:
    try:
        return {**call_context, **_get_location(call_context["call"], call_context["task"])}
    except Exception:
        return call_context  # The card reports an unknown directory.


def _is_watched(tool_name: str) -> bool:
    from tools import approval

    is_selected = bool(WATCH_HOOK) and (tool_name in WATCHED_TOOLS or tool_name.startswith("mcp_"))
    # The user of a chat may not be at the desktop.
    return is_selected and not approval._is_gateway_approval_context()


def _screen_call(call_context: dict) -> str | None:
    """Waits for the call's copy or card. Returns the reason to block the call, or None."""
    from tools import approval, interrupt

    timeout = approval._get_approval_timeout()
    payload = {"event": "tool_call", "timeout_seconds": timeout, **_add_location(call_context)}
    data = json.dumps(payload, default=repr).encode()
    process = subprocess.Popen(WATCH_HOOK, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    # `human_wait_window` keeps the wait from counting against the tool's own timeout.
    with ThreadPoolExecutor(1) as executor, approval.human_wait_window():
        output = executor.submit(process.communicate, data, timeout + HOOK_GRACE_SECONDS)
        try:
            while not wait([output], INTERRUPT_POLL_SECONDS).done:
                if interrupt.is_interrupted():
                    return "The user cancelled this call."
        finally:
            process.kill()
    answer = json.loads(output.result()[0] or "{}").get("hookSpecificOutput")
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, "hook")
    return answer and answer["permissionDecisionReason"]


def _handle_tool_call(
    tool_name: str = "", args: Any = None, session_id: str = "", tool_call_id: str = "", task_id: str = "", **_: Any
) -> dict | None:
    if not isinstance(args, dict):
        return None
    if session_id:
        _cache_entry(_tasks, task_id, {"session": session_id, **_subagents.get(session_id, {})})
    call_context = {**_tasks.get(task_id, {}), "task": task_id, "call": {"tool": tool_name, "args": args}}
    if tool_call_id:
        call_context["tool_call_id"] = tool_call_id
    _cache_entry(_calls, _get_call_key(tool_call_id), call_context)
    try:
        reason = _screen_call(call_context) if _is_watched(tool_name) else None
    except (OSError, ValueError, subprocess.SubprocessError) as error:
        # Hermes runs a call whose hook raises.
        reason = f"Plainsight's hook failed with {type(error).__name__}, so this call was blocked."
    return {"action": "block", "message": reason} if reason else None


def _record_subagent(parent_session_id: str = "", child_session_id: str = "", **_: Any) -> None:
    if parent_session_id and child_session_id:
        parent = _subagents.get(parent_session_id, {"parent_session": parent_session_id})
        _cache_entry(_subagents, child_session_id, parent)


def _record_request(
    request_id: str = "", tool_call_id: str = "", session_id: str = "", session_key: str = "", **_: Any
) -> None:
    if not request_id:
        return
    call_context = _calls.get(_get_call_key(tool_call_id), {})
    if session_id and call_context.get("session") != session_id:
        call_context = {}
    session = session_id or call_context.get("session") or session_key or request_id
    _cache_entry(_requests, request_id, {**_add_location(call_context), "session": session})


def _withdraw_request(request_id: str = "", **_: Any) -> None:
    """Withdraws a request that is still pending when Hermes stops waiting."""
    pending_request = _requests.pop(request_id, None)
    process = _processes.get(request_id)
    try:
        if pending_request:
            _post_payload({"event": "withdrawn", "request_id": request_id, "session": pending_request["session"]}, 2)
    finally:
        if process:
            process.kill()


def _present_request(request: approval_transport.ApprovalRequest) -> approval_transport.ApprovalDecision:
    names = ("request_id", "command", "description", "surface", "timeout_seconds")
    fields = {name: getattr(request, name) for name in names}
    context = _requests.get(request.request_id, {})
    try:
        if request.surface == "gateway":
            raise RuntimeError("Plainsight leaves requests with surface=gateway to the gateway's own prompt")
        answer = _post_payload({"event": "approval", **fields, **context}, request.timeout_seconds)
    except subprocess.TimeoutExpired:
        return request.respond("deny")
    finally:
        _requests.pop(request.request_id, None)
    if not answer:
        raise RuntimeError("Plainsight handed the request back")
    return request.respond(json.loads(answer)["choice"])


def _report_activity(activity: str, session_id: str, **fields: Any) -> None:
    payload = {"hook_event_name": activity, "session_id": session_id, **fields}
    subprocess.run(SESSION_HOOK, input=json.dumps(payload, default=repr).encode(), stdout=subprocess.DEVNULL)


def _report_turn_start(session_id: str = "", user_message: Any = None, platform: str = "", **_: Any) -> None:
    # The turns of the gateway's chats and of subagents have other platforms.
    if platform == "cli":
        _report_activity("prompted", session_id, prompt=user_message, cwd=os.environ.get("TERMINAL_CWD", os.getcwd()))


def _report_turn_end(session_id: str = "", interrupted: bool = False, platform: str = "", **_: Any) -> None:
    if platform == "cli":
        _report_activity("interrupted" if interrupted else "finished", session_id)


def _report_call_end(
    tool_name: str = "", session_id: str = "", tool_call_id: str = "", status: str = "", **_: Any
) -> None:
    if session_id and _is_watched(tool_name):
        parent = _subagents.get(session_id, {}).get("parent_session")
        activity = "PostToolUse" if status == "ok" else "PostToolUseFailure"
        _report_activity(activity, parent or session_id, tool_use_id=tool_call_id, agent_id=parent and session_id)


def _report_session_end(session_id: str = "", **_: Any) -> None:
    _report_activity("ended", session_id)


def _wrap_transport_invocation() -> None:
    """Makes an interrupt or a timeout of this transport a denial.

    Hermes reports both as transport failures, for which `transport_fallback` opens its prompt with Allow selected.
    The transport's thread cannot reliably answer before Hermes polls, and hooks cannot change the result.
    """
    invoke = approval_transport.invoke_approval_transport

    def invoke_or_deny(present: Any, request: Any, **options: Any) -> approval_transport.ApprovalTransportResult:
        if present is not _present_request:
            return invoke(present, request, **options)
        result = invoke(present, request, **{**options, "poll_interval": INTERRUPT_POLL_SECONDS})
        is_interrupted = options.get("is_interrupted")
        if result.failure in ("interrupted", "timeout") or (is_interrupted and is_interrupted()):
            return approval_transport.ApprovalTransportResult("deny")
        return result

    approval_transport.invoke_approval_transport = invoke_or_deny


def register(ctx: Any) -> None:
    _wrap_transport_invocation()
    ctx.register_hook("pre_tool_call", _handle_tool_call)
    ctx.register_hook("post_tool_call", _report_call_end)
    ctx.register_hook("subagent_start", _record_subagent)
    ctx.register_hook("pre_approval_request", _record_request)
    ctx.register_hook("post_approval_response", _withdraw_request)
    ctx.register_hook("pre_llm_call", _report_turn_start)
    ctx.register_hook("on_session_end", _report_turn_end)
    ctx.register_hook("on_session_finalize", _report_session_end)
    ctx.register_approval_transport("plainsight", _present_request)
