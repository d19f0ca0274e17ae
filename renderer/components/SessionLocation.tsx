import { GitBranch } from "lucide-react";
import type { ReactNode } from "react";
import type { SessionName } from "../../app/protocol/bridge.ts";
import { PlainText } from "../text/TextRuns.tsx";

/** Renders the repository, branch and ordinal of a session. */
export function SessionLocation({
  project,
  branch,
  ordinal,
}: Omit<SessionName, "agent" | "remote">): ReactNode {
  return (
    <span className="session-location">
      <PlainText text={project} />
      {branch && (
        <>
          {" "}
          <GitBranch role="img" aria-label="on branch" />
          <PlainText text={branch} />
        </>
      )}
      {ordinal && ` #${ordinal}`}
    </span>
  );
}
