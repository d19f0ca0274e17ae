import { Eye, EyeOff } from "lucide-react";
import type { ReactNode } from "react";
import type { EffectSummary } from "../../app/protocol/bridge.ts";
import { ConsequenceText } from "../components/ConsequenceText.tsx";
import { getAriaKeyShortcuts, formatKeyLabel, SHORTCUTS, useShortcut } from "../keys.ts";
import { type OpenedRequest, selectRequest } from "../state.ts";
import { PlainText, TextRuns } from "../text/TextRuns.tsx";

/** Renders the request's effects, working directory and caller-supplied description. */
export function Details({ request, card }: OpenedRequest): ReactNode {
  const { effects, consequences, directory, description, hasMasks, revealed } = card;
  const toggleMasks = (): void => void (hasMasks && selectRequest(request.id, !revealed));
  useShortcut("reveal", toggleMasks);
  return (
    <>
      {hasMasks && (
        <button
          className="link"
          aria-keyshortcuts={getAriaKeyShortcuts("reveal")}
          title={formatKeyLabel(SHORTCUTS.reveal.keys)}
          onClick={toggleMasks}
        >
          {revealed ? <EyeOff aria-hidden /> : <Eye aria-hidden />}
          {revealed ? "Hide masked values" : "Show masked values"}
        </button>
      )}
      <dl className="details">
        {effects.length > 0 && (
          <>
            <dt>This will</dt>
            <dd>
              <ul className="effects">{effects.map(renderEffect)}</ul>
            </dd>
          </>
        )}
        {consequences.length > 0 && (
          <>
            <dt>Consequences</dt>
            <dd>
              <ul className="consequences" aria-label="Consequences">
                {consequences.map((parts, index) => (
                  <li key={index}>
                    <ConsequenceText parts={parts} />
                  </li>
                ))}
              </ul>
            </dd>
          </>
        )}
        {directory && (
          <>
            <dt>In folder</dt>
            <dd>
              <code>
                <TextRuns runs={directory} />
              </code>
            </dd>
          </>
        )}
        {description && (
          <>
            <dt>Caller’s claim</dt>
            <dd className="claim">
              <TextRuns runs={description} />
            </dd>
          </>
        )}
      </dl>
    </>
  );
}

function renderEffect({ verb, names, more }: EffectSummary): ReactNode {
  return (
    <li key={verb}>
      {verb.toLowerCase()}{" "}
      {names.map((name, index) => (
        <code key={index}>
          <PlainText text={name} />
        </code>
      ))}
      {more > 0 && `and ${more} more`}
    </li>
  );
}
