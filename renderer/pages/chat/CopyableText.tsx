import { type ReactNode, useRef, useState } from "react";

export function CopyableText({ label, text }: { label: string; text: string }): ReactNode {
  const field = useRef<HTMLTextAreaElement>(null);
  const [isCopied, setIsCopied] = useState(false);
  const copyText = (): void => {
    field.current!.select();
    // `navigator.clipboard` needs a permission, and the window is granted none.
    setIsCopied(document.execCommand("copy"));
  };
  return (
    <div className="copyable">
      <textarea ref={field} aria-label={label} readOnly rows={2} value={text} />
      <button onClick={copyText}>{isCopied ? "Copied" : "Copy"}</button>
    </div>
  );
}
