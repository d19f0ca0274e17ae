import { ArchiveRestore, ArchiveX } from "lucide-react";
import type { ReactNode } from "react";
import type { CopyNotice } from "../../app/protocol/bridge.ts";

export function CopyStatus({ text, isPromised, isSaving }: CopyNotice & { isSaving: boolean }): ReactNode {
  return (
    <p className={isPromised ? "copy-status" : "copy-status unsaved"} role="status">
      {isPromised ? <ArchiveRestore aria-hidden /> : <ArchiveX aria-hidden />}
      {isSaving && isPromised ? "Saving the copy…" : text}
    </p>
  );
}
