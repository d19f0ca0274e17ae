import { openSync } from "node:fs";
import { homedir } from "node:os";
import { createInterface } from "node:readline";
import { ReadStream, WriteStream } from "node:tty";
import { setTimeout } from "node:timers/promises";
import { assessRequest } from "../../assessment/assess-request.ts";
import { openRequestWorkspace } from "../../assessment/request-workspace.ts";
import { getDataDirectory } from "../../platform/locations.ts";
import { ALLOW_DELAY_MS } from "../../protocol/limits.ts";
import type { Outcome } from "../../protocol/request.ts";
import type { ApprovalBody } from "../../protocol/socket-api.ts";
import { hasErrorCode, isSystemError } from "../../text/errors.ts";
import { getAllowRequirements } from "../../view/allow-requirements.ts";
import { renderCard, type RequestView } from "../../view/request-view.ts";
import { createTextSubject } from "../../view/text-subject.ts";
import { EXIT_NO_ANSWER, ExitError } from "../exit.ts";
import { formatRequestScreen } from "./request-screen.ts";

type Context = Omit<ApprovalBody, "command" | "commandBase64">;

/** Asks on the controlling terminal, even if standard input and output are redirected. */
export async function promptOnTerminal(
  command: Uint8Array,
  { language, ...context }: Context,
): Promise<Outcome> {
  const request = { ...context, subject: createTextSubject(command, language) };
  const pathContext = { home: homedir(), protectedPaths: [getDataDirectory()] };
  const buildView = (reveal: boolean): RequestView => {
    const workspace = openRequestWorkspace(request, pathContext.home, []);
    const masked = renderCard(assessRequest(request, { pathContext }, workspace));
    if (!reveal) return masked;
    // The digest is that of the masked view, so that showing the masked values is not taken for a change.
    return {
      ...renderCard(assessRequest(request, { pathContext, reveal }, workspace)),
      contextDigest: masked.contextDigest,
    };
  };
  const { input, output } = openTerminal();
  const signal = context.timeoutMs ? AbortSignal.timeout(context.timeoutMs) : undefined;
  try {
    let reveal = false;
    for (let view = buildView(reveal); ;) {
      const { question, allowAnswers, canReveal } = buildQuestion(view);
      output.write(formatRequestScreen(view, output));
      const answer = await readAnswer(input, output, question, signal);
      if (signal?.aborted) return { decision: "deny", by: "timeout", reason: "Nobody answered in time." };
      if (answer === undefined) return { decision: "pass", by: "app", reason: "The prompt was closed." };
      const isAllow = allowAnswers.includes(answer);
      if (!isAllow && !(canReveal && /^s(?:how)?$/.test(answer))) return { decision: "deny", by: "user" };
      reveal ||= !isAllow;
      const displayedDigest = view.contextDigest;
      view = buildView(reveal);
      if (isAllow && view.contextDigest === displayedDigest) return { decision: "allow", by: "user" };
      if (isAllow) output.write("\nA file changed while this waited. Read it again.\n");
    }
  } finally {
    input.destroy();
  }
}

function openTerminal(): { input: ReadStream; output: WriteStream } {
  const isWindows = process.platform === "win32";
  const inputPath = isWindows ? "\\\\.\\CONIN$" : "/dev/tty";
  const outputPath = isWindows ? "\\\\.\\CONOUT$" : "/dev/tty";
  try {
    return {
      input: new ReadStream(openSync(inputPath, "r+")),
      output: new WriteStream(openSync(outputPath, "r+")),
    };
  } catch (error) {
    if (!(isSystemError(error) || hasErrorCode(error, "ERR_TTY_INIT_FAILED"))) throw error;
    throw new ExitError(
      EXIT_NO_ANSWER,
      "Not allowed: --tty needs a controlling terminal, and there is none.",
    );
  }
}

function buildQuestion(view: RequestView): { question: string; allowAnswers: string[]; canReveal: boolean } {
  const { needsAcknowledgement, needsReveal } = getAllowRequirements(view);
  const canReveal = view.card.hasMasks && !view.card.revealed;
  const revealHint = canReveal ? ", s to show masked values" : "";
  if (needsReveal)
    return {
      canReveal,
      allowAnswers: [],
      question: "Type s to show the masked values first, or Enter to deny: ",
    };
  return needsAcknowledgement
    ? {
        canReveal,
        allowAnswers: ["yes"],
        question: `Type yes in full to allow${revealHint}, or Enter to deny: `,
      }
    : { canReveal, allowAnswers: ["y", "yes"], question: `Allow? [y/N${revealHint}] ` };
}

/** `undefined` if the prompt is closed. */
async function readAnswer(
  input: ReadStream,
  output: WriteStream,
  question: string,
  signal?: AbortSignal,
): Promise<string | undefined> {
  // Discard input that arrives during the allow delay.
  input.setRawMode(true).resume();
  await setTimeout(ALLOW_DELAY_MS);
  if (input.readableEnded) return undefined;
  const lines = createInterface({ input, output, signal, historySize: 0 });
  const answer = await new Promise<string | undefined>((resolve) => {
    lines.once("close", () => resolve(undefined)).question(question, resolve);
  });
  lines.close();
  if (answer === undefined) output.write("\n");
  return answer?.trim().toLowerCase();
}
