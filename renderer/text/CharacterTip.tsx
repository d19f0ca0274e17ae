import { type ReactNode, useEffect, useState } from "react";
import { useAppStore } from "../state.ts";

/** A tooltip with the Unicode name of the hovered or focused escape or confusable. */
export function CharacterTip(): ReactNode {
  const view = useAppStore((state) => state.openedRequest ?? state.page);
  const [tip, setTip] = useState<{ name: string; box: DOMRect; view: unknown }>();
  useEffect(() => {
    const updateTip = (target: EventTarget | null): void => {
      const element = target instanceof Element ? target.closest<HTMLElement>("[data-name]") : null;
      setTip(
        element ? { name: element.dataset.name!, box: element.getBoundingClientRect(), view } : undefined,
      );
    };
    const abortController = new AbortController();
    const options = { signal: abortController.signal, capture: true, passive: true };
    document.addEventListener("mouseover", ({ target }) => updateTip(target), options);
    document.addEventListener("focusin", ({ target }) => updateTip(target), options);
    document.addEventListener("scroll", () => updateTip(document.activeElement), options);
    return () => abortController.abort();
  }, [view]);

  if (tip?.view !== view) return null;
  const { left, right, bottom } = tip.box;
  // Percentages are independent of `--page-scale`.
  const side =
    left < innerWidth / 2
      ? { left: `${(100 * left) / innerWidth}%` }
      : { right: `${100 - (100 * right) / innerWidth}%` };
  return (
    <div
      className="tip"
      role="tooltip"
      style={{ top: `calc(${(100 * bottom) / innerHeight}% + 6px)`, ...side }}
    >
      {tip.name}
    </div>
  );
}
