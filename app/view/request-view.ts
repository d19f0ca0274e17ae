import { createHash } from "node:crypto";
import type { Assessment } from "../assessment/assessment.ts";
import { createRepeatMasker } from "../display/secrets/repeats.ts";
import type { Card } from "../protocol/bridge.ts";
import { describeConsequences } from "./consequences.ts";
import { summarizeEffects } from "./effects.ts";
import { formatLabel } from "./labels.ts";
import { layOutRequest } from "./request-rows.ts";
import type { PackedBlock } from "./row-buffer.ts";
import type { SharedText } from "./shared-transcript.ts";
import { renderTranscript, type RequestTranscript } from "./transcript.ts";

/** A request as every front end displays it. */
export interface RequestView extends RequestTranscript {
  card: Card;
  laterBlocks: PackedBlock[];
  foldedBlocks: PackedBlock[];
  sharedText: SharedText;
  /** Set if the view includes the disk. It changes whenever the card, or a file that the card rests on, does. */
  contextDigest?: string;
  /** The disk could not be read. */
  isUnchecked?: boolean;
}

export function renderCard(assessment: Assessment): RequestView {
  const { request, options, facts, disk } = assessment;
  const { subject, hook } = request;
  const { writer, ...fields } = layOutRequest(assessment);
  const { rows, findings, foldedBlocks } = writer;
  const card: Card = {
    ...fields,
    language: subject.kind === "code" ? formatLabel(subject.language, 40) : undefined,
    effects: summarizeEffects(assessment),
    consequences: describeConsequences(assessment),
    findings,
    blocks: rows.blocks,
    firstBlock: rows.firstBlock,
    hasMasks: facts.hasMasks,
    mustReveal: facts.findings.some(({ code }) => code === "masked-value-runs"),
    revealed: options.reveal === true,
    hook: hook && {
      handBack: hook.passBehavior,
      allow: hook.allowBehavior,
      isInEditor: hook.isInEditor,
      canStop: hook.canStop,
      dropsReason: hook.dropsReason,
    },
  };
  return {
    ...renderTranscript(assessment, disk ? undefined : writer),
    card,
    laterBlocks: rows.laterBlocks,
    foldedBlocks,
    sharedText: writer.sharedTranscript.toSharedText(createRepeatMasker(assessment.secrets)),
    contextDigest: disk && computeDigest(disk.digest, card, rows.laterBlocks),
    isUnchecked: facts.isUnchecked,
  };
}

function computeDigest(diskDigest: string, card: Card, laterBlocks: PackedBlock[]): string {
  const hash = createHash("sha256").update(diskDigest).update(JSON.stringify(card));
  for (const block of laterBlocks) hash.update(block);
  return hash.digest("hex");
}
