import { type RefObject, useCallback, useEffect, useLayoutEffect, useState } from "react";
import type { Card } from "../../app/protocol/bridge.ts";
import { useObstruction } from "./obstruction.ts";

interface ReadProgress {
  isReadToEnd: boolean;
  /** For `EndSentinel`, which observes again whenever this function changes. */
  onEndSeen: () => void;
}

/** Tracks whether the end of `card` has been in view in `scroller`, unobstructed and at the window's current size. */
export function useReadProgress(card: Card, scroller: RefObject<HTMLElement | null>): ReadProgress {
  const isObstructed = useObstruction() !== undefined;
  // Revealing masked values replaces `card`, and the new card must also be scrolled to its end.
  const [fullyReadCard, setFullyReadCard] = useState<Card>();
  const isReadToEnd = fullyReadCard === card;
  const onEndSeen = useCallback(() => {
    if (!isObstructed && !isReadToEnd) setFullyReadCard(card);
  }, [card, isObstructed, isReadToEnd]);

  // A tiling compositor resizes a window after its first paint, so an earlier layout may never have been seen.
  useEffect(() => {
    const handleResize = (): void => {
      if (!hasReachedEnd(scroller.current!)) setFullyReadCard(undefined);
    };
    window.addEventListener("resize", handleResize);
    return () => window.removeEventListener("resize", handleResize);
  }, [scroller]);

  // Rows that scroll past during an obstruction are not seen, so its end scrolls back to them.
  useLayoutEffect(() => {
    if (!isObstructed || isReadToEnd) return undefined;
    const element = scroller.current!;
    const { scrollTop } = element;
    return () => {
      element.scrollTop = Math.min(element.scrollTop, scrollTop);
    };
  }, [scroller, isObstructed, isReadToEnd]);

  return { isReadToEnd, onEndSeen };
}

function hasReachedEnd(scroller: HTMLElement): boolean {
  const sentinel = scroller.querySelector(".end-sentinel");
  return sentinel !== null && sentinel.getBoundingClientRect().top <= scroller.getBoundingClientRect().bottom;
}
