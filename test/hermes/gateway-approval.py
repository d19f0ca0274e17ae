"""Takes one command through Hermes's approval gate as a chat session, and denies it from the chat's callback."""

import os

from tools import approval

SESSION_KEY = "agent:main:telegram:dm:1"


def deny_in_chat(request: dict) -> None:
    print("\nchat prompt:", request["command"], flush=True)
    approval.resolve_gateway_approval(SESSION_KEY, "deny")


os.environ["HERMES_GATEWAY_SESSION"] = "1"
approval.set_current_session_key(SESSION_KEY)
approval.register_gateway_notify(SESSION_KEY, deny_in_chat)
print("approved:", approval.check_all_command_guards("rm -r build", "local")["approved"])
print("transport loaded:", approval.get_plugin_manager().get_approval_transport("plainsight") is not None)
